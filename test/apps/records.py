"""Lists of customers in GTK 3 or Qt. It appends what it receives to events.jsonl, in its working folder."""

import json
import sys

NAMES = ["Acme Europe", "Omar", "Order 125"]


def report(*event):
    with open("events.jsonl", "a", encoding="utf-8") as events:
        events.write(json.dumps(event) + "\n")


def gtk():
    import gi

    gi.require_version("Gtk", "3.0")
    from gi.repository import Gtk

    column, rows, store = Gtk.VBox(), Gtk.ListBox(), Gtk.ListStore(str, str)
    combo = Gtk.ComboBoxText()
    for name in NAMES:
        row, remove = Gtk.HBox(), Gtk.Button(label="Remove")
        remove.connect("clicked", lambda _, name=name: report("remove", name))
        for child in (Gtk.Label(label=name), Gtk.CheckButton(label=f"Select {name}"), remove):
            row.add(child)
        rows.add(row)
        store.append([f"Mail from {name}", "Unread"])
        combo.append_text(name)
    table = Gtk.TreeView(model=store)
    for at, title in enumerate(["Subject", "State"]):
        table.append_column(Gtk.TreeViewColumn(title, Gtk.CellRendererText(), text=at))
    table.connect("button-release-event", lambda *_: report("row", table.get_cursor()[0][0]))
    owner = Gtk.HBox()
    owner.add(Gtk.Label(label="Owner:"))
    owner.add(combo)
    for child in (rows, table, owner):
        column.add(child)
    window = Gtk.Window(title="Customers")
    window.add(column)
    window.show_all()
    Gtk.main()


def qt():
    from PyQt5 import QtWidgets as Q

    app = Q.QApplication(sys.argv)
    window = Q.QWidget(windowTitle="Customers")
    form, table, combo = Q.QFormLayout(window), Q.QTableWidget(len(NAMES), 2), Q.QComboBox()
    for at, name in enumerate(NAMES):
        row, remove = Q.QWidget(), Q.QPushButton("Remove")
        remove.clicked.connect(lambda _, name=name: report("remove", name))
        line = Q.QHBoxLayout(row)
        for child in (Q.QLabel(name), Q.QCheckBox(f"Select {name}"), remove):
            line.addWidget(child)
        form.addRow(row)
        table.setItem(at, 0, Q.QTableWidgetItem(f"Mail from {name}"))
        table.setItem(at, 1, Q.QTableWidgetItem("Unread"))
    table.cellClicked.connect(lambda row, _: report("row", row))
    combo.addItems(NAMES)
    form.addRow(table)
    form.addRow("Owner:", combo)
    window.show()
    app.exec()


{"gtk3": gtk, "qt": qt}[sys.argv[1]]()
