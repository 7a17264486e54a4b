"""A GTK window with no bridge of its own, whose process registers a tree that answers every call with the error named."""

import os
import sys

os.environ["NO_AT_BRIDGE"] = "1"

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gio, GLib, Gtk

ROOT = "/org/a11y/atspi/accessible/root"
session = Gio.bus_get_sync(Gio.BusType.SESSION)
(address,) = session.call_sync("org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus", "GetAddress", None, None, 0, -1)
flags = Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION
bus = Gio.DBusConnection.new_for_address_sync(address, flags)


def fail(connection, message, incoming):
    if not incoming or message.get_message_type() != Gio.DBusMessageType.METHOD_CALL:
        return message
    connection.send_message(message.new_method_error_literal(sys.argv[1], "broken"), 0)
    return None


bus.add_filter(fail)
own = GLib.Variant("((so))", [(bus.get_unique_name(), ROOT)])
bus.call_sync("org.a11y.atspi.Registry", ROOT, "org.a11y.atspi.Socket", "Embed", own, None, 0, -1)
window = Gtk.Window(title="Failing")
window.add(Gtk.Label(label="Still readable"))
window.show_all()
Gtk.main()
