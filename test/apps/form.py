"""One small form in GTK 3, GTK 4 or Qt. It appends what it receives to events.jsonl, in its working folder."""

import json
import sys


def report(name, value=True):
    with open("events.jsonl", "a", encoding="utf-8") as events:
        events.write(json.dumps([name, value]) + "\n")


COLOURS = ["Red", "Green", "Blue"]


def gtk(version):
    import gi

    gi.require_version("Gtk", version)
    from gi.repository import GLib, Gtk

    four = version == "4.0"

    def box(orientation, *children):
        parent = Gtk.Box(orientation=orientation, spacing=6)
        for child in children:
            parent.append(child) if four else parent.add(child)
        return parent

    def holding(parent, child):
        parent.set_child(child) if four else parent.add(child)
        return parent

    def row(text, widget):
        widget.set_hexpand(True)
        return box(Gtk.Orientation.HORIZONTAL, Gtk.Label(label=text), widget)

    def button(text, action, **more):
        made = Gtk.Button(label=text, **more)
        made.connect("clicked", lambda _: action())
        return made

    def show(window):
        window.present() if four else window.show_all()

    def ask():
        dialog = Gtk.Window(title="Question", transient_for=window, modal=True)
        show(holding(dialog, button("Confirm", lambda: (report("confirmed"), dialog.destroy()))))

    def save():
        chosen = COLOURS[colour.get_selected() if four else colour.get_active()]
        values = [name.get_text(), secret.get_text(), check.get_active(), chosen, level.get_value()]
        report("saved", values + [count.get_value()])

    name, secret = Gtk.Entry(text="old", max_length=20), Gtk.Entry(visibility=False)
    check = Gtk.CheckButton(label="Remember")
    if four:
        colour = Gtk.DropDown.new_from_strings(COLOURS)
    else:
        colour = Gtk.ComboBoxText()
        for option in COLOURS:
            colour.append_text(option)
        colour.set_active(0)
    level = Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1)
    count = Gtk.SpinButton.new_with_range(0, 99, 1)
    rows = [button(f"Row {n}", lambda n=n: report("row", n)) for n in range(40)]
    pane = holding(Gtk.ScrolledWindow(min_content_height=120), box(Gtk.Orientation.VERTICAL, *rows))
    stack = Gtk.Stack()
    stack.add_named(button("Turn", lambda: stack.set_visible_child_name("back")), "front")
    stack.add_named(Gtk.Label(label="Turned over"), "back")
    fields = [row("Name:", name), row("Password:", secret), row("Colour:", colour), row("Level:", level), row("Count:", count)]
    buttons = [button("Save", save), button("Ask", ask), button("Locked", save, sensitive=False)]
    window = holding(Gtk.Window(title="Form"), box(Gtk.Orientation.VERTICAL, *fields, check, *buttons, stack, pane))
    show(window)
    GLib.MainLoop().run()


def qt():
    from PyQt5 import QtCore
    from PyQt5 import QtWidgets as Q

    app = Q.QApplication(sys.argv)

    def button(text, action):
        made = Q.QPushButton(text)
        made.clicked.connect(lambda: action())
        return made

    def ask():
        dialog = Q.QDialog(window, windowTitle="Question", modal=True)
        Q.QVBoxLayout(dialog).addWidget(button("Confirm", lambda: (report("confirmed"), dialog.accept())))
        dialog.show()

    def save():
        report("saved", [name.text(), secret.text(), check.isChecked(), colour.currentText(), level.value(), count.value()])

    window = Q.QWidget(windowTitle="Form")
    form = Q.QFormLayout(window)
    name, secret = Q.QLineEdit("old", maxLength=20), Q.QLineEdit(echoMode=Q.QLineEdit.Password)
    check, colour, count = Q.QCheckBox("Remember"), Q.QComboBox(), Q.QSpinBox()
    colour.addItems(COLOURS)
    level = Q.QSlider(QtCore.Qt.Horizontal, maximum=100)
    for text, widget in [("Name:", name), ("Password:", secret), ("Colour:", colour), ("Level:", level), ("Count:", count)]:
        form.addRow(text, widget)
    rows, pane, stack = Q.QWidget(), Q.QScrollArea(maximumHeight=120), Q.QStackedWidget()
    column = Q.QVBoxLayout(rows)
    for n in range(40):
        column.addWidget(button(f"Row {n}", lambda n=n: report("row", n)))
    pane.setWidget(rows)
    stack.addWidget(button("Turn", lambda: stack.setCurrentIndex(1)))
    stack.addWidget(Q.QLabel("Turned over"))
    locked = button("Locked", save)
    locked.setEnabled(False)
    for widget in [check, button("Save", save), button("Ask", ask), locked, stack, pane]:
        form.addRow(widget)
    window.show()
    app.exec()


{"gtk3": lambda: gtk("3.0"), "gtk4": lambda: gtk("4.0"), "qt": qt}[sys.argv[1]]()
