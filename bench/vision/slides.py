"""Fills the screen with each picture in turn, one per key press. In place of "-" it shows text that is on no picture."""

import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk

slides = enumerate(sys.argv[1:])
window = Gtk.Window()


def show_next(*_):
    index, path = next(slides)
    if window.get_child():
        window.remove(window.get_child())
    lines = (f"Warm up round {index}, line {line}: five boxing wizards jump quickly" for line in range(12))
    window.add(Gtk.Label(label="\n\n".join(lines)) if path == "-" else Gtk.Image.new_from_file(path))
    window.show_all()


window.connect("key-press-event", show_next)
window.fullscreen()
show_next()
Gtk.main()
