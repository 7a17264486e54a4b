"""A long table in GTK 3 or Qt, or a tree in Qt. It appends what it receives to events.jsonl, in its working folder."""

import json
import sys

TITLES = ["Order", "Customer", "State"]
ROWS = [[f"Order {n}", f"Customer {n * 7}", "Open" if n % 2 else "Paid"] for n in range(1, 301)]


def report(*event):
    with open("events.jsonl", "a", encoding="utf-8") as events:
        events.write(json.dumps(event) + "\n")


def gtk():
    import gi

    gi.require_version("Gtk", "3.0")
    from gi.repository import Gtk

    store = Gtk.ListStore(str, str, str)
    for row in ROWS:
        store.append(row)
    table = Gtk.TreeView(model=store)

    def edited(_, row, text, column):
        store[row][column] = text
        report("edited", int(row), column, text)

    def clicked(*_):
        path, column = table.get_cursor()
        report("clicked", path[0], table.get_columns().index(column))

    for at, title in enumerate(TITLES):
        renderer = Gtk.CellRendererText(editable=at == 1)
        renderer.connect("edited", edited, at)
        table.append_column(Gtk.TreeViewColumn(title, renderer, text=at))
    table.connect("button-release-event", clicked)
    pane = Gtk.ScrolledWindow()
    pane.add(table)
    window = Gtk.Window(title="Orders")
    window.add(pane)
    window.show_all()
    Gtk.main()


def qt(as_tree):
    from PyQt5 import QtGui, QtWidgets as Q

    app = Q.QApplication(sys.argv)
    model = QtGui.QStandardItemModel()
    model.setHorizontalHeaderLabels(TITLES)
    for row in ROWS:
        model.appendRow([QtGui.QStandardItem(text) for text in row])
    # Qt tells of a hidden column as of any other. The events count those that are shown.
    model.insertColumn(1, [QtGui.QStandardItem("Hidden") for _ in ROWS])
    shown = [0, 2, 3].index
    model.itemChanged.connect(lambda item: report("edited", item.row(), shown(item.column()), item.text()))
    view = Q.QTreeView() if as_tree else Q.QTableView()
    view.setModel(model)
    view.setColumnHidden(1, True)
    view.clicked.connect(lambda index: report("clicked", index.row(), shown(index.column())))
    window = Q.QMainWindow(windowTitle="Orders")
    window.setCentralWidget(view)
    window.show()
    app.exec()


gtk() if sys.argv[1] == "gtk3" else qt(sys.argv[1] == "qt-tree")
