"""The GTK twin of ledger.html, which adds a line to a file for each input that it gets: ledger.py FILE"""
import sys

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, Gtk

ledger = open(sys.argv[1], "ab", buffering=0)
label = Gtk.Label()
pressed = [None]


def note(entry):
    ledger.write(f"{entry}\n".encode())
    label.set_text(f"Entry of {len(entry)} characters, {ledger.tell()} bytes in all")


def at(event):
    return f"{round(event.x_root)},{round(event.y_root)}"


def on_line(field):
    note(field.get_text())
    field.set_text("")


def on_key(_, event):
    if Gdk.KEY_F1 <= event.keyval <= Gdk.KEY_F9:
        shift = "shift+" if event.state & Gdk.ModifierType.SHIFT_MASK else ""
        note(f"key {shift}{Gdk.keyval_name(event.keyval)}")


field = Gtk.Entry()
field.get_accessible().set_name("Entry")
field.connect("activate", on_line)
row = Gtk.Box()
row.add(field)
for name in ("Alpha", "Bravo", "Charlie"):
    button = Gtk.Button(label=name, can_focus=False)
    button.connect("clicked", lambda one: note(f"button {one.get_label()}"))
    row.add(button)

pad = Gtk.EventBox(child=label, expand=True)
pad.add_events(Gdk.EventMask.SCROLL_MASK)
pad.connect("button-press-event", lambda _, event: pressed.__setitem__(0, at(event)))
pad.connect("button-release-event", lambda _, event: note(f"pointer {event.button} {pressed[0]} {at(event)}"))
pad.connect("scroll-event", lambda _, event: note(f"wheel {event.direction.value_nick} {at(event)}"))

column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
column.add(row)
column.add(pad)
window = Gtk.Window(title="Ledger", child=column)
window.connect("key-press-event", on_key)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
