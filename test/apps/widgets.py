"""Fields that are built from several parts, in GTK 3 or Qt. Save appends their values to events.jsonl."""

import json
import sys

CITIES = [f"City {n}" for n in range(300)]
SIZES = ["Small", "Medium", "Large"]


def report(value):
    with open("events.jsonl", "a", encoding="utf-8") as events:
        events.write(json.dumps(value) + "\n")


def gtk3():
    import gi

    gi.require_version("Gtk", "3.0")
    from gi.repository import Gtk

    def combo(made, options):
        for option in options:
            made.append_text(option)
        made.set_active(0)
        return made

    def row(*widgets):
        made = Gtk.HBox(spacing=6)
        for widget in widgets:
            made.add(widget)
        return made

    def button(action, **more):
        made = Gtk.Button(**more)
        made.connect("clicked", lambda _: report(action()))
        return made

    size, city = combo(Gtk.ComboBoxText.new_with_entry(), SIZES), combo(Gtk.ComboBoxText(), CITIES)
    path = Gtk.Entry(primary_icon_name="dialog-error", tooltip_text="Location")
    path.connect("focus-out-event", lambda *_: path.set_text(path.get_text().rstrip("/")))
    pane = Gtk.ScrolledWindow(vscrollbar_policy=Gtk.PolicyType.NEVER)
    pane.add(row(*[button(lambda n=n: n, label=f"Column {n}") for n in range(60)]))
    save = button(lambda: [size.get_active_text(), city.get_active_text(), path.get_text()], tooltip_text="Save")
    # It goes round as Qt's box with three states does.
    check = Gtk.CheckButton(label="All files", inconsistent=True)
    ticks = [1]

    def tick(_):
        ticks[0] = (ticks[0] + 1) % 3
        with check.handler_block(handler):
            check.set_inconsistent(ticks[0] == 1)
            check.set_active(ticks[0] == 2)
        report(ticks[0])

    handler = check.connect("clicked", tick)
    shapes = Gtk.ListStore(str)
    shapes.append(["Cone"])
    locked = Gtk.TreeView(model=shapes, sensitive=False, headers_visible=False)
    locked.append_column(Gtk.TreeViewColumn("", Gtk.CellRendererText(), text=0))
    box, window = Gtk.VBox(spacing=6), Gtk.Window(title="Widgets")
    combos = [row(Gtk.Label(label="Size:"), size), row(Gtk.Label(label="City:"), city)]
    for widget in [path, *combos, save, check, locked, pane]:
        box.pack_start(widget, False, False, 0)
    window.add(box)
    window.show_all()
    Gtk.main()


def qt():
    from PyQt5 import QtGui, QtWidgets as Q

    app, window = Q.QApplication(sys.argv), Q.QWidget(windowTitle="Widgets")
    form = Q.QFormLayout(window)
    size, city = Q.QComboBox(editable=True), Q.QComboBox()
    for combo, options in [(size, SIZES), (city, CITIES)]:
        combo.addItems(options)
        # An app's own data, which the list does not show.
        combo.model().appendColumn([QtGui.QStandardItem("Key") for _ in options])
    path = Q.QLineEdit(toolTip="Location")
    path.editingFinished.connect(lambda: path.setText(path.text().rstrip("/")))
    formats = {"Born": "M/d/yy", "Due": "dd.MM.yyyy", "Ends": "d MMM yyyy h:mm AP"}
    dates = {name: Q.QDateTimeEdit(displayFormat=shown) for name, shown in formats.items()}
    save = Q.QToolButton(toolTip="Save")
    save.clicked.connect(lambda: report([size.currentText(), city.currentText(), path.text()]))
    tell = Q.QPushButton("Tell")
    tell.clicked.connect(lambda: report([one.dateTime().toString("yyyy-MM-dd HH:mm") for one in dates.values()]))
    columns, pane = Q.QWidget(), Q.QScrollArea()
    line = Q.QHBoxLayout(columns)
    for n in range(60):
        line.addWidget(Q.QPushButton(f"Column {n}", clicked=lambda _, n=n: report(n)))
    pane.setWidget(columns)
    check = Q.QCheckBox("All files", tristate=True)
    check.setCheckState(1)
    check.stateChanged.connect(lambda state: report(int(state)))
    form.addRow(path)
    for name, widget in {"Size": size, "City": city, **dates}.items():
        form.addRow(f"{name}:", widget)
    for widget in [save, tell, check, pane]:
        form.addRow(widget)
    window.show()
    app.exec()


{"gtk3": gtk3, "qt": qt}[sys.argv[1]]()
