"""A menu bar, a tooltip and two dialogs in GTK 3 or Qt. It appends what it receives to events.jsonl."""

import json
import sys

MENUS = {
    "File": {"Open": None, "Quit": None},
    "Format": {"Rows": {"Height...": None, "Hide": None}, "Columns": {"Width...": None, "Hide": None}, "A > B": None},
}


def report(name):
    with open("events.jsonl", "a", encoding="utf-8") as events:
        events.write(json.dumps(name) + "\n")


def build(menu, items, add_menu, add_item, path=""):
    for label, inner in items.items():
        if inner:
            build(add_menu(menu, label), inner, add_menu, add_item, f"{path}{label}/")
        else:
            add_item(menu, label, lambda *_, name=path + label: report(name))


def gtk3():
    import gi

    gi.require_version("Gtk", "3.0")
    from gi.repository import Gtk

    def add_item(menu, label, action):
        item = Gtk.MenuItem(label=label)
        item.connect("activate", action)
        menu.append(item)

    def add_menu(menu, label):
        item = Gtk.MenuItem(label=label, submenu=Gtk.Menu())
        menu.append(item)
        return item.get_submenu()

    def button(label, action, **more):
        made = Gtk.Button(label=label, **more)
        made.connect("clicked", lambda _: action())
        return made

    def ask(modal):
        dialog = Gtk.Dialog(title="Question", transient_for=window, modal=modal)
        dialog.get_content_area().add(button("Insert", lambda: (report("dialog"), dialog.destroy())))
        dialog.show_all()

    bar, box, window = Gtk.MenuBar(), Gtk.VBox(), Gtk.Window(title="Menus")
    build(bar, MENUS, add_menu, add_item)
    tip = button("Tip", lambda: None, tooltip_text="\n".join(["A tooltip" + " that is wide" * 6] * 5))
    row = Gtk.HBox(halign=Gtk.Align.CENTER)
    row.add(button("Under", lambda: report("under")))
    asks = [button("Ask", lambda: ask(False)), button("Block", lambda: ask(True))]
    for widget in [bar, tip, row, button("Insert", lambda: report("window")), *asks]:
        box.pack_start(widget, False, False, 0)
    window.add(box)
    window.connect("delete-event", lambda *_: report("asked") or "unsaved" in sys.argv)
    window.connect("destroy", Gtk.main_quit)
    window.show_all()
    Gtk.main()
    report("tidied")


def qt():
    from PyQt5 import QtWidgets as Q

    app, window = Q.QApplication(sys.argv), Q.QMainWindow(windowTitle="Menus")
    build(window.menuBar(), MENUS, lambda menu, label: menu.addMenu(label), lambda menu, *item: menu.addAction(*item))
    window.show()
    app.exec()


{"gtk3": gtk3, "qt": qt}[sys.argv[1]]()
