"""Prints, as JSON, the words and the icon-only controls that AT-SPI reports on the display."""

import json
import re

import gi

gi.require_version("Atspi", "2.0")
from gi.repository import Atspi

SCREEN = Atspi.CoordType.SCREEN
BUTTONS = {"push button", "toggle button"}
NAMED = BUTTONS | {"check box", "radio button", "menu", "menu item", "page tab", "label", "combo box"}
NAMED.add("table column header")
truth = {"words": [], "icons": [], "cut": []}


def children(node):
    return filter(None, map(node.get_child_at_index, range(node.get_child_count())))


def as_box(rect):
    return [rect.x, rect.y, rect.width, rect.height]


def common(a, b):
    x, y = max(a[0], b[0]), max(a[1], b[1])
    return [x, y, max(0, min(a[0] + a[2], b[0] + b[2]) - x), max(0, min(a[1] + a[3], b[1] + b[3]) - y)]


def add(text, box, clip):
    shown = common(box, clip)
    if shown[2] >= box[2] - 2 > 0 and shown[3] >= box[3] - 3 > 0:
        truth["words"].append({"text": text, "box": box})
    elif shown[2] and shown[3]:
        truth["cut"].append(shown)


def shows_only_a_picture(node, role, box):
    """A button with a picture has a name too, so it is told by its shape: about square."""
    named = bool(node.get_name())
    return (role in BUTTONS or role == "check box" and not named) and box[2] <= (1.2 if named else 1.5) * box[3]


def visit(node, clip):
    role = node.get_role_name()
    if not node.get_state_set().contains(Atspi.StateType.SHOWING):
        return
    box = as_box(node.get_extents(SCREEN))
    if role in {"scroll pane", "frame", "text"}:
        clip = common(box, clip)
    if role == "table cell" and node.get_parent().get_role_name() == role:
        box = [clip[0], box[1], clip[2], box[3]]  # GTK misplaces the parts of a cell.
    if shows_only_a_picture(node, role, box):
        if box[2] > 5 and common(box, clip)[3] >= box[3] - 2:
            truth["icons"].append(box)
        return
    if role == "combo box" and node.get_name().endswith("-symbolic"):
        truth["cut"].append(box)  # Named after its icon: the text that it shows is unknown.
        return
    has_text = "Text" in node.get_interfaces() and role not in {"password text", "slider"}
    content = Atspi.Text.get_text(node, 0, node.get_character_count()) if has_text else ""
    # Qt reports every character of an editor on its first line, so there the words get the editor's box.
    if content and role in {"text", "label"} and node.get_toolkit_name() == "gtk":
        for word in re.finditer(r"[^\s\ufffc]+", content):
            first, last = (as_box(node.get_character_extents(at, SCREEN)) for at in (word.start(), word.end() - 1))
            add(word[0], [first[0], first[1], last[0] + last[2] - first[0], first[3]], clip)
        return
    before = len(truth["words"])
    if not role.startswith("menu") or role == "menu bar":
        for child in children(node):
            visit(child, clip)
    if len(truth["words"]) == before or role == "page tab":
        name = node.get_name() if role in NAMED else node.get_attributes().get("placeholder-text", "")
        for word in (content or name).split():
            add(word, box, clip)


for app in children(Atspi.get_desktop(0)):
    for window in children(app):
        visit(window, [0, 0, 10000, 10000])
print(json.dumps(truth))
