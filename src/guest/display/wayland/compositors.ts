import { join } from "node:path";
import { until } from "../../../base/deadline.ts";
import { dropped } from "../../../base/debug.ts";
import { Failure, quote } from "../../../base/errors.ts";
import { browserFamily } from "../../../base/system/browsers.ts";
import { membersOf, signalProcess } from "../../../base/system/processes.ts";
import { findProgram } from "../../../base/system/programs.ts";
import type { Launched, WindowInfo } from "../../../protocol/desktop.ts";
import { type Apps, exitFailure } from "../../apps/apps.ts";
import { type ChildOptions, startChild } from "../../children.ts";
import type { Staging } from "../../workspace/staging.ts";
import type { Barrier } from "../barrier.ts";
import type { Clipboard } from "../clipboard.ts";
import type { Screen } from "../screen.ts";
import type { Windows } from "../windows.ts";
import type { Connection } from "../x11/connection.ts";
import { onKeyboardSwitch } from "../x11/devices.ts";
import { ClipboardBridge } from "./clipboard-bridge.ts";
import { feignFocus } from "./focus.ts";
import { KeymapMirror } from "./keymap-mirror.ts";

const DRAW_MS = 15_000;
const CATCH_UP_MS = 8000;
/** For an app that neither rests nor draws. One in the background is about to get no keys, and may be covered. */
const SETTLE_MS = { front: 3000, background: 300 };
const WATCH_MS = 1000;
const WESTON = ["--backend=x11-backend.so", "--shell=kiosk-shell.so", "--use-pixman", "--no-config", "--idle-time=0"];
const TOOLKITS = {
  XDG_SESSION_TYPE: "wayland",
  GDK_BACKEND: "wayland",
  QT_QPA_PLATFORM: "wayland",
  SDL_VIDEODRIVER: "wayland",
  MOZ_ENABLE_WAYLAND: "1",
  ELECTRON_OZONE_PLATFORM_HINT: "wayland",
};

interface Parts {
  x: Connection;
  screen: Screen;
  windows: Windows;
  barrier: Barrier;
  clipboard: Clipboard;
  staging: Staging;
  apps: Apps;
}

interface Compositor {
  pid: number;
  bridge: ClipboardBridge;
}

/** Wayland apps, each in a Weston of its own that is one X window to everything else. */
export class Compositors {
  private readonly byWindow = new Map<number, Compositor>();
  private readonly mirror: KeymapMirror;
  private mirroring: Promise<unknown> = Promise.resolve();
  /** The one that got the last input, and so may have copied something. */
  private used: Compositor | undefined;
  private started = 0;

  constructor(
    private readonly parts: Parts,
    private readonly options: ChildOptions,
    runtime: string,
  ) {
    this.mirror = new KeymapMirror(parts.x, join(runtime, "weston"), options.env);
    onKeyboardSwitch(parts.x, () => this.followKeymap().catch(dropped("copying the keymap to Weston")));
  }

  async launch(argv: string[], signal: AbortSignal): Promise<Launched> {
    const { x, windows, barrier, clipboard, staging, apps } = this.parts;
    const [name = "", ...args] = argv.map((word) => staging.expand(word));
    const program = waylandProgram(name, staging.ensure());
    await this.mirroring.then(() => this.mirror.update());
    const socket = `glovebox-wayland-${++this.started}`;
    const weston = ["weston", ...WESTON, `--socket=${socket}`];
    const { pid, window } = await apps.launch(weston, signal, { XDG_CONFIG_HOME: this.mirror.folder });
    const end = () => void (this.byWindow.delete(window?.id ?? 0) && signalProcess(pid, "SIGTERM"));
    const env = { ...this.options.env, ...TOOLKITS, WAYLAND_DISPLAY: socket };
    const ready = async () => {
      if (!window || (await windows.activeId()) === window.id) return;
      await feignFocus(x, window.id);
      await barrier.compositor(window.id, [pid], CATCH_UP_MS);
    };
    const rested = async (session: number) => {
      for (const member of membersOf(session)) await barrier.asleep(member, CATCH_UP_MS);
      await this.focusSettled(pid, window?.id ?? 0);
    };
    this.byWindow.set(window?.id ?? 0, { pid, bridge: new ClipboardBridge(clipboard, env, ready, rested) });
    try {
      if (!window) throw new Failure("backend", "weston opened no window", "See app_log.");
      const title = Buffer.from(`${program.replace(/.*\//, "")} (Wayland)`);
      x.client.ChangeProperty(0, window.id, await x.atom("_NET_WM_NAME"), await x.atom("UTF8_STRING"), 8, title);
      const child = await startChild([program, ...args], { ...this.options, env, cwd: staging.folder, detached: true });
      const over = child.exited.then(async (status) => {
        await until(() => membersOf(child.pid).length === 0 || !this.byWindow.has(window.id), {
          ms: Infinity,
          every: WATCH_MS,
        });
        barrier.clientsOf.delete(window.id);
        end();
        return status;
      });
      const shows = await until(async () => !this.byWindow.has(window.id) || this.drawn(window), {
        ms: DRAW_MS,
        every: 50,
        signal,
      });
      if (!this.byWindow.has(window.id)) throw exitFailure(argv, child, await over);
      barrier.clientsOf.set(window.id, membersOf(child.pid));
      await this.focusSettled(pid, window.id);
      const warnings = shows ? [] : ["The app has drawn nothing in its compositor. See app_log."];
      return { pid: child.pid, window: (await windows.info(window.id)) ?? null, warnings };
    } catch (cause) {
      end();
      throw cause;
    }
  }

  /** Resolves once every compositor has the X server's keymap as it is now. */
  followKeymap(): Promise<unknown> {
    if (this.byWindow.size === 0) return Promise.resolve();
    const followed = this.mirroring.then(async () => {
      if (!(await this.mirror.update())) return;
      const { barrier } = this.parts;
      await Promise.all([...this.byWindow].map(([window, { pid }]) => barrier.compositor(window, [pid], CATCH_UP_MS)));
    });
    this.mirroring = Promise.allSettled([followed]);
    return followed;
  }

  /** Brings the clipboard along when input is about to go to a window. */
  async beforeInput(window: number): Promise<void> {
    const next = this.byWindow.get(window);
    if (next !== this.used) await this.collect().catch(dropped("reading a Wayland app's clipboard"));
    this.used = next;
    await next?.bridge.push();
  }

  /** Puts what a Wayland app has copied on the display's clipboard. */
  async collect(): Promise<void> {
    if (this.byWindow.size === 0) return;
    const source = this.used ?? this.byWindow.get((await this.parts.windows.activeId()) ?? 0);
    if (source && [...this.byWindow.values()].includes(source)) await source.bridge.pull();
  }

  /** Hands a clipboard that was just set to the compositor in front. The others get it with their next input. */
  async spread(): Promise<void> {
    if (this.byWindow.size === 0) return;
    for (const { bridge } of this.byWindow.values()) bridge.outdate();
    await this.byWindow.get((await this.parts.windows.activeId()) ?? 0)?.bridge.push();
  }

  /** The focus passes in several exchanges between a compositor and its app, so both must be seen at rest more than once. */
  private async focusSettled(compositor: number, window: number): Promise<void> {
    const { barrier, windows } = this.parts;
    const pids = [compositor, ...(barrier.clientsOf.get(window) ?? [])];
    const ms = (await windows.activeId()) === window ? SETTLE_MS.front : SETTLE_MS.background;
    await barrier.compositor(window, [...pids, ...pids, ...pids], ms);
  }

  /** An empty Weston is of one colour. */
  private async drawn({ id }: WindowInfo): Promise<boolean> {
    const { x = 0, y = 0, width = 1, height = 1 } = (await this.parts.windows.info(id)) ?? {};
    const pixels = await this.parts.screen.pixels([x, y, width, height]);
    return pixels !== undefined && !pixels.subarray(4).equals(pixels.subarray(0, -4));
  }
}

function waylandProgram(name: string, cwd: string): string {
  const program = findProgram(name, cwd);
  if (!program)
    throw new Failure("not-found", `the program ${quote(name)} was not found`, "Install it or give its full path.");
  if (browserFamily(program))
    throw new Failure("usage", "a browser needs no compositor", "Launch it without `wayland`.");
  const missing = ["weston", "wl-copy", "wl-paste"].find((needed) => !findProgram(needed));
  if (!missing) return program;
  throw new Failure("backend", `${missing} is not installed`, "Install the packages weston and wl-clipboard.");
}
