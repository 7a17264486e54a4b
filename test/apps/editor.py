"""A bare text editor that keeps its content in a file: editor.py gtk3|gtk4|qt FILE

With EDITOR_ANIMATES set, the GTK one draws every frame and never sleeps, as a game does. FILE.frames grows by a byte with each.
"""
import os
import sys

toolkit, path = sys.argv[1:]


def save(text):
    with open(path + ".new", "w", encoding="utf-8", newline="") as draft:
        draft.write(text)
    os.replace(path + ".new", path)


if toolkit == "qt":
    from PyQt5.QtCore import QTimer
    from PyQt5.QtWidgets import QApplication, QPlainTextEdit

    app = QApplication([])
    view = QPlainTextEdit(windowTitle="Editor qt")
    timer = QTimer(singleShot=True, interval=10)
    # toPlainText would turn no-break spaces into plain ones.
    timer.timeout.connect(lambda: save(view.document().toRawText().replace("\u2029", "\n")))
    view.textChanged.connect(timer.start)
    view.show()
    app.exec()
else:
    import gi

    gi.require_version("Gtk", toolkit[-1] + ".0")
    from gi.repository import GLib, Gtk

    window = Gtk.Window(title="Editor " + toolkit)
    view = Gtk.TextView(wrap_mode=Gtk.WrapMode.CHAR)
    pane = Gtk.ScrolledWindow(child=view)
    buffer = view.get_buffer()
    due = []

    def flush():
        due.clear()
        save(buffer.props.text)

    buffer.connect("changed", lambda _: due or due.append(GLib.timeout_add(10, flush)))
    if os.environ.get("EDITOR_ANIMATES"):
        frames = open(path + ".frames", "wb", buffering=0)
        view.add_tick_callback(lambda *_: view.queue_draw() or frames.write(b"."))
        GLib.idle_add(lambda: True, priority=GLib.PRIORITY_LOW)
    window.props.child = pane
    window.show_all() if toolkit == "gtk3" else window.present()
    view.grab_focus()
    GLib.MainLoop().run()
