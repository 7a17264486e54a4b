import { dropped } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import type { DesktopReady, DesktopSpec, GuestHostApi } from "../protocol/guest.ts";
import type { Call } from "../protocol/link.ts";
import { Apps } from "./apps/apps.ts";
import { baseEnvironment } from "./apps/environment.ts";
import { startAccessibility } from "./atspi/accessibility.ts";
import { NativeWindows } from "./atspi/native-windows.ts";
import { startSessionBus } from "./atspi/session-bus.ts";
import { Browsers } from "./browser/browsers.ts";
import { Arranger } from "./display/arrange.ts";
import { Barrier } from "./display/barrier.ts";
import { Clipboard } from "./display/clipboard.ts";
import { Drawing } from "./display/drawing.ts";
import { Heartbeat } from "./display/heartbeat.ts";
import { copyHostLayout } from "./display/host-layout.ts";
import { Screen } from "./display/screen.ts";
import { Compositors } from "./display/wayland/compositors.ts";
import { startWindowManager } from "./display/window-manager.ts";
import { Windows } from "./display/windows.ts";
import { WorkspaceLimit } from "./display/workspaces/limit.ts";
import { attachXServer, startXServer, type XServer } from "./display/x-server.ts";
import type { Connection } from "./display/x11/connection.ts";
import { Scene } from "./elements/scene.ts";
import { Trees } from "./elements/trees.ts";
import { EventLog } from "./event-log.ts";
import { Input } from "./input/input.ts";
import { PersonInput } from "./input/person-input.ts";
import { startProxy } from "./network/proxy.ts";
import { SettleSignals } from "./settle-signals.ts";
import { Sound } from "./sound/sound.ts";
import { Commands } from "./workspace/commands.ts";
import { Files } from "./workspace/files.ts";
import { Staging } from "./workspace/staging.ts";

export type Desktop = Awaited<ReturnType<typeof startDesktop>>;

/** Starts the X server, the bus and the window manager, and puts together the parts that work on them. */
export async function startDesktop(spec: DesktopSpec, call: Call<GuestHostApi>) {
  const base = { ...(await baseEnvironment(spec)), ...(spec.limitsNetwork && (await startProxy(call))) };
  const server = await (spec.attach ? attachXServer(spec.attach) : startXServer(spec, base));
  const closed = new Failure("backend", "the X server ended as it started", "Launch again, or run `glovebox check`.");
  return Promise.race([
    assemble(spec, server, base, (bytes) => call("log", { bytes })),
    server.x.closed.then(() => Promise.reject(closed)),
  ]);
}

async function assemble(
  spec: DesktopSpec,
  { x, number, authority }: XServer,
  base: Record<string, string>,
  onOutput: (bytes: Buffer) => Promise<unknown>,
) {
  const display = { DISPLAY: `:${number}`, XAUTHORITY: authority };
  const bus = await startSessionBus(spec.folders.runtime, { ...base, ...display });
  const exports = { ...display, DBUS_SESSION_BUS_ADDRESS: bus.address };
  const env = { ...base, ...exports };

  const events = new EventLog();
  const screen = new Screen(x);
  const windows = new Windows(x);
  const barrier = new Barrier(x, windows);
  const arranger = new Arranger(x, windows, barrier);
  const staging = new Staging(spec.folders.files, base.HOME ?? "/");
  const browsers = new Browsers(spec, windows, events);
  const apps = new Apps(spec, { env, onOutput }, staging, browsers, windows, arranger);
  const clipboard = new Clipboard(x);
  const parts = { x, screen, windows, barrier, clipboard, staging, apps };
  const compositors = new Compositors(parts, { env, onOutput }, spec.folders.runtime);
  const input = new Input(x, windows, barrier, browsers, compositors);
  const scene = new Scene(screen, windows, browsers);
  const [buses, manager, sound] = await Promise.all([
    startAccessibility(bus, x, env, (accessibility) => {
      scene.trees = new Trees(screen, browsers, new NativeWindows(accessibility, screen, windows));
    }),
    startWindowManager(x, spec, env),
    Sound.start(spec),
    copyHostLayout(x, spec, env),
  ]);
  const limit = await WorkspaceLimit.start(spec, { x, windows, barrier, arranger });
  if (limit) {
    manager.onDeath.add(() => limit.noteExposure());
    input.afterShortcut = () => barrier.windowManager().then(() => limit.settled());
  }
  await noteNewWindows(x, windows, events);
  const ready: DesktopReady = { ...(await screen.size()), display: display.DISPLAY, exports };
  return {
    ready,
    spec,
    x,
    heartbeat: new Heartbeat(x),
    buses,
    manager,
    limit,
    sound,
    events,
    screen,
    windows,
    barrier,
    arranger,
    staging,
    browsers,
    input,
    apps,
    scene,
    clipboard,
    compositors,
    settleSignals: new SettleSignals(windows, barrier, browsers, scene),
    drawing: new Drawing(x),
    person: new PersonInput(x, windows, barrier, browsers, clipboard, compositors),
    commands: new Commands({ env, onOutput }, staging, spec.folders.runtime),
    files: new Files(staging, spec.confined),
  };
}

async function noteNewWindows(x: Connection, windows: Windows, events: EventLog): Promise<void> {
  const list = await x.atom("_NET_CLIENT_LIST");
  let known = await windows.everyId();
  x.onEvent(async ({ name, atom }) => {
    if (name !== "PropertyNotify" || atom !== list) return;
    const ids = await windows.everyId().catch(dropped("listing the windows", known));
    for (const id of ids.filter((one) => !known.includes(one))) {
      const isListed = async () => known.includes(id) && !(await windows.isWithheld?.(id));
      events.add(async () => ((await isListed()) ? { kind: "window", id, title: await windows.title(id) } : undefined));
    }
    known = ids;
  });
}
