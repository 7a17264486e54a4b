import { expect } from "bun:test";
import { existsSync, mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, ROOT, run } from "./glovebox.ts";

const fileText = (path) => (existsSync(path) ? readFileSync(path, "utf8") : "");

/**
 * Opens something to type into: `chromium`, `xterm`, `foot`, `gtk3`, `gtk4` or `qt`. `holds(text)` asserts that the
 * app has received exactly that since it was last cleared, and clears it.
 */
export async function openEditor({ home, server, site }, kind, options = {}) {
  const file = join(mkdtempSync(join(home.folder, "editor-")), "text");
  const terminal = kind === "xterm" || kind === "foot";
  const command =
    kind === "chromium"
      ? `chromium ${site.origin}/editor.html`
      : terminal
        ? `${kind} -e sh -c 'stty -icanon -echo; exec cat >${file}'`
        : `/usr/bin/python3 ${ROOT}/test/apps/editor.py ${kind} ${file}`;
  const { instance, window, pid } = await server.ok("launch_app", { command, size: "1000x700", ...options });
  if (terminal) await eventually(() => existsSync(file), "the terminal's shell runs");
  let taken = 0;
  const text = () => (kind === "chromium" ? (site.all("text").at(-1) ?? "") : fileText(file).slice(taken));
  const ok = (name, args = {}) => server.ok(name, { instance, ...args });
  const clear = async () => {
    if (terminal) taken += text().length;
    else await ok("press_keys", { keys: "ctrl+a BackSpace" });
    await eventually(() => text() === "", "the editor is empty");
  };
  const holds = async (wanted) => {
    await eventually(() => text() === wanted, "", 10_000).catch(() => {});
    expect(text()).toBe(wanted);
    await clear();
  };
  return { instance, window, pid, ok, text, holds, clear };
}

const XLIB = `
import ctypes as c
x = c.CDLL("libX11.so.6")
x.XOpenDisplay.restype = c.c_void_p
display = c.c_void_p(x.XOpenDisplay(None))
`;

const HELD = `
keys, mask, rest = c.create_string_buffer(32), c.c_uint(), [c.byref(c.c_long()) for _ in range(6)]
x.XQueryKeymap(display, keys)
x.XQueryPointer(display, c.c_ulong(x.XDefaultRootWindow(display)), *rest, c.byref(mask))
down = [f"key {n}" for n in range(256) if keys.raw[n // 8] >> n % 8 & 1]
down += [f"button {n}" for n in range(1, 6) if mask.value & 128 << n]
print(",".join(down + ["Caps Lock"] * (mask.value >> 1 & 1) + ["second layout"] * (mask.value >> 13 & 1)), end="")
`;

async function withXlib(script, env) {
  const { code, stdout, stderr } = await run(["/usr/bin/python3", "-c", XLIB + script], env);
  if (code !== 0) throw new Error(stderr);
  return stdout;
}

/** The keys and buttons that are down on a display, and its locks, as Xlib sees them. */
export const heldDown = async (env) => (await withXlib(HELD, env)).split(",").filter(Boolean);

export const selectSecondLayout = (env) => withXlib("x.XkbLockGroup(display, 256, 1); x.XSync(display, 0)", env);
