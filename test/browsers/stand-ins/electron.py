#!/usr/bin/python3
"""Chromium in app mode, under Electron's rules for DevTools. It shows ~/app.html.

Electron quits when it is told of a pipe that is closed, and lacks the commands that know of windows and make tabs.
With --old it ignores the pipe, as Electron's first versions did.
"""

import json
import os
import sys
import threading

LACKING = {"Browser.getWindowForTarget", "Browser.setWindowBounds", "Target.createTarget"}
PIPE = "--remote-debugging-pipe"

argv = ["/stand-ins/real-browser", "--no-first-run", "--test-type", f"--app=file://{os.environ['HOME']}/app.html"]
argv += sys.argv[1:]
if PIPE not in argv or "--old" in argv:
    os.execv(argv[0], [word for word in argv if word != PIPE])
if not os.path.exists("/proc/self/fd/4"):
    sys.exit(0)

(commands_out, commands_in), (events_out, events_in) = os.pipe(), os.pipe()
ends = [(os.POSIX_SPAWN_DUP2, commands_out, 3), (os.POSIX_SPAWN_DUP2, events_in, 4)]
browser = os.posix_spawn(argv[0], argv, os.environ, file_actions=ends)
writing = threading.Lock()


def messages(source):
    rest = b""
    while chunk := os.read(source, 1 << 16):
        *whole, rest = (rest + chunk).split(b"\0")
        yield from whole


def send(target, message):
    with open(target, "wb", closefd=False) as pipe:
        pipe.write(message + b"\0")


def reply(message):
    with writing:
        send(4, message)


def relay_commands():
    for message in messages(3):
        command = json.loads(message)
        if command["method"] in LACKING:
            error = {"code": -32601, "message": f"'{command['method']}' wasn't found"}
            reply(json.dumps({"id": command["id"], "error": error}).encode())
        else:
            send(commands_in, message)


def relay_events():
    for message in messages(events_out):
        reply(message)


for relay in (relay_commands, relay_events):
    threading.Thread(target=relay, daemon=True).start()
os.waitpid(browser, 0)
