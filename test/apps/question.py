"""A modal question whose title stands only in the window manager's title bar: question.py TITLE TEXT"""
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk

title, text = sys.argv[1:]
dialog = Gtk.Dialog(title=title, modal=True, use_header_bar=False)
dialog.get_content_area().add(Gtk.Label(label=text))
dialog.add_buttons("No", Gtk.ResponseType.NO, "Yes", Gtk.ResponseType.YES)
dialog.show_all()
dialog.run()
