"""Shows a window and answers, from the toolkit itself, which controls are visible and what a point hits.

The windows are the file, font and colour dialogs that GTK 3 and Qt ship.
It reads a JSON list of screen points from points.json in its working folder, and writes truth.json.
"""

import json
import os
import sys


def answer(controls, hit):
    if os.path.exists("points.json"):
        with open("points.json", encoding="utf-8") as file:
            points = json.load(file)
        os.remove("points.json")
        wanted = controls()
        reached = [hit(x, y, wanted) for x, y in points]
        missed = [type(control).__name__ for control in wanted if control not in reached]
        with open("truth.part", "w", encoding="utf-8") as file:
            json.dump({"total": len(wanted), "missed": missed}, file)
        os.rename("truth.part", "truth.json")
    return True


def gtk():
    import gi

    gi.require_version("Gtk", "3.0")
    from gi.repository import GLib, Gtk

    kinds = (Gtk.Button, Gtk.Entry, Gtk.ComboBox, Gtk.Scale, Gtk.Switch, Gtk.TextView)
    window = {"files": Gtk.FileChooserDialog, "fonts": Gtk.FontChooserDialog, "colours": Gtk.ColorChooserDialog}[sys.argv[2]]()
    if sys.argv[2] == "files":
        window.set_action(Gtk.FileChooserAction.SAVE)
        window.set_current_folder("/usr")
        window.add_buttons("Cancel", 0, "Save", 1)
    if sys.argv[2] == "colours":
        window.set_property("show-editor", True)

    def box(widget):
        _, left, top = window.get_window().get_origin()
        x, y = widget.translate_coordinates(window, 0, 0)
        return left + x, top + y, widget.get_allocated_width(), widget.get_allocated_height()

    def controls(widget=window):
        if not widget.get_mapped() or widget.get_allocated_width() < 4 or widget.get_allocated_height() < 4:
            return []
        if isinstance(widget, kinds):
            return [widget] if widget.get_window().is_viewable() else []
        children = []
        if isinstance(widget, Gtk.Container):
            widget.forall(children.append)
        return [control for child in children for control in controls(child)]

    def hit(x, y, wanted):
        inside = lambda left, top, width, height: left <= x < left + width and top <= y < top + height
        return next((control for control in wanted if inside(*box(control))), None)

    window.show()
    GLib.timeout_add(50, answer, controls, hit)
    Gtk.main()


def qt():
    from PyQt5 import QtCore
    from PyQt5 import QtWidgets as Q

    app = Q.QApplication(sys.argv)
    kinds = (Q.QAbstractButton, Q.QLineEdit, Q.QComboBox, Q.QAbstractSpinBox, Q.QSlider, Q.QTextEdit)
    window = {"files": Q.QFileDialog, "fonts": Q.QFontDialog, "colours": Q.QColorDialog}[sys.argv[2]]()
    window.setOption(window.DontUseNativeDialog)

    def outermost(widget):
        found = None
        while widget:
            found = widget if isinstance(widget, kinds) else found
            widget = widget.parentWidget()
        return found

    def controls():
        return [one for one in window.findChildren(kinds) if outermost(one) is one and not one.visibleRegion().isEmpty()]

    timer = QtCore.QTimer(timeout=lambda: answer(controls, lambda x, y, _: outermost(app.widgetAt(x, y))))
    timer.start(50)
    window.show()
    app.exec()


{"gtk": gtk, "qt": qt}[sys.argv[1]]()
