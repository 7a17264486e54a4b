"""The GTK twin of ledger.html, which posts each input that it gets to a server: ledger.py URL"""
import sys
import time
from urllib.request import urlopen

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, Gtk

label = Gtk.Label()
record = Gtk.ListStore(str, str)
record.append(["line", "none"])
pressed = [None]


def note(entry):
    urlopen(sys.argv[1], entry.encode()).close()
    is_secret = entry.startswith("secret ")
    label.set_text(entry if is_secret else f"Got {len(entry)} characters at {time.time_ns()}")
    if is_secret:
        print(entry, flush=True)
    if entry.startswith("<"):
        record[0][1] = entry


def at(event):
    return f"{round(event.x_root)},{round(event.y_root)}"


def on_line(typed, prefix):
    note(prefix + typed.get_text())
    typed.set_text("")
    field.grab_focus()


def menu_item(name, *children):
    item = Gtk.MenuItem(label=name)
    if children:
        item.set_submenu(Gtk.Menu())
        for child in children:
            item.get_submenu().add(child)
    else:
        item.connect("activate", lambda _: note(f"menu {name}"))
    return item


def on_key(_, event):
    if Gdk.KEY_F1 <= event.keyval <= Gdk.KEY_F9:
        shift = "shift+" if event.state & Gdk.ModifierType.SHIFT_MASK else ""
        note(f"key {shift}{Gdk.keyval_name(event.keyval)}")


field = Gtk.Entry()
field.get_accessible().set_name("Entry")
field.connect("activate", on_line, "")
row = Gtk.Box()
row.add(field)
for name in ("Alpha", "Bravo", "Charlie"):
    button = Gtk.Button(label=name, can_focus=False)
    button.connect("clicked", lambda one: note(f"button {one.get_label()}"))
    row.add(button)
password = Gtk.Entry(visibility=False)
password.get_accessible().set_name("Password")
password.connect("activate", on_line, "secret ")
row.add(password)
bar = Gtk.MenuBar()
bar.add(menu_item("Tools", menu_item("Delta"), menu_item("More", menu_item("Echo"))))
row.add(bar)

table = Gtk.TreeView(model=record, can_focus=False)
table.get_accessible().set_name("Record")
for number, title in enumerate(("Kind", "Text")):
    table.append_column(Gtk.TreeViewColumn(title, Gtk.CellRendererText(), text=number))

pad = Gtk.EventBox(child=label, expand=True)
pad.add_events(Gdk.EventMask.SCROLL_MASK)
pad.connect("button-press-event", lambda _, event: pressed.__setitem__(0, at(event)))
pad.connect("button-release-event", lambda _, event: note(f"pointer {event.button} {pressed[0]} {at(event)}"))
pad.connect("scroll-event", lambda _, event: note(f"wheel {event.direction.value_nick} {at(event)}"))

column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
column.add(row)
column.add(table)
column.add(pad)
window = Gtk.Window(title="Ledger", child=column)
window.connect("key-press-event", on_key)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
