import { Failure } from "../base/errors.ts";
import type { DesktopSpec, GuestApi, GuestHostApi } from "../protocol/guest.ts";
import { type Handlers, Link } from "../protocol/link.ts";
import { clearRun } from "../protocol/registry.ts";
import { PROTOCOL } from "../protocol/supervisor.ts";
import { runBrowserCommand } from "./browser/commands.ts";
import { upload } from "./browser/upload.ts";
import { type Desktop, startDesktop } from "./desktop.ts";
import { clickElement, fill } from "./elements/actions.ts";
import { withFaultGuards } from "./fault-guards.ts";
import { isBusy, isCalm } from "./settle-signals.ts";

/** Serves one supervisor on the standard streams, until that link or the display closes. */
export async function runGuest(): Promise<void> {
  const link = new Link<GuestHostApi>(process.stdin, process.stdout);
  const displayClosed = Promise.withResolvers<void>();
  let spec: DesktopSpec | undefined;
  let desktop: Desktop;
  // One lost promise in a page's or an app's events must not end everybody's logins.
  process.on("unhandledRejection", (cause) => console.error(cause));

  const handlers: Handlers<GuestApi> = {
    async start(given) {
      if (given.protocol !== PROTOCOL) {
        throw new Failure("refused", "glovebox was upgraded since this instance started", "Launch the instance again.");
      }
      spec = given;
      desktop = await startDesktop(spec, link.call);
      desktop.x.closed.then(displayClosed.resolve);
      return desktop.ready;
    },
    stop: () => desktop.apps.close().then(() => ({})),
    ping: () => ({}),
    damage: ({ all }) => desktop.screen.damage(all),
    busy: async ({ since }) => ({ busy: await isBusy(desktop, since) }),
    calm: async ({ since }) => ({ calm: await isCalm(desktop, since) }),
    occupied: () => ({ occupied: desktop.apps.running() }),

    launch: ({ argv, wayland }, signal) => (wayland ? desktop.compositors : desktop.apps).launch(argv, signal),
    open: ({ path, app }, signal) => desktop.apps.open(path, app, signal),
    click: (params, signal) => desktop.input.click(params, signal),
    move: (params, signal) => desktop.input.move(params, signal),
    drag: (params, signal) => desktop.input.drag(params, signal),
    scroll: (params, signal) => desktop.input.scroll(params, signal),
    type: ({ text }, signal) => desktop.input.type(text, signal),
    press: ({ chords, holdMs }, signal) => desktop.input.press(chords, signal, { holdMs }),
    leftButton: (params, signal) => desktop.input.leftButton(params, signal),
    async setClipboard({ text }) {
      await desktop.clipboard.set(text);
      await desktop.compositors.spread();
      return {};
    },
    changeWindow: (change) => desktop.arranger.change(change),
    clickElement: (params, signal) => clickElement(desktop, params, signal),
    fill: (params, signal) => fill(desktop, params, signal),
    browser: (params, signal) => runBrowserCommand(desktop, params, signal),
    upload: (params, signal) => upload(desktop, params, signal),

    drawn: (_, signal) =>
      desktop.drawing.drawn(signal).then(async () => ({ pointer: await desktop.windows.pointer() })),
    gesture: (gesture, signal) => desktop.person.perform(gesture, signal).then(() => ({})),
    letGo: () => desktop.person.letGo().then(() => ({})),

    execute: (command, signal) => desktop.commands.execute(command, signal),
    readFile: ({ path }) => desktop.files.read(path),
    writeFile: ({ path, bytes, makeParents }) => desktop.files.write(path, bytes ?? new Uint8Array(), makeParents),
    editFile: (edit) => desktop.files.edit(edit),

    size: () => desktop.screen.size(),
    clipboard: () => desktop.compositors.collect().then(() => desktop.clipboard.get()),
    scan: ({ trees, query }) => desktop.scene.scan(trees, query),
    files: ({ limit }) => desktop.staging.list(limit),
    async windows() {
      const { windows } = desktop;
      const [active = null, list, pointer] = await Promise.all([windows.activeId(), windows.list(), windows.pointer()]);
      return { active, windows: list, pointer };
    },
    async happenings({ since }) {
      const { events, browsers } = desktop;
      const { cursor } = events;
      const dialog = browsers.tabs().find((tab) => tab.dialog)?.dialog;
      return { cursor, happenings: await events.since(since ?? cursor), dialog };
    },
  };
  link.serve<GuestApi>(withFaultGuards(() => desktop, handlers));

  const orphaned = await Promise.race([link.closed.then(() => true), displayClosed.promise.then(() => false)]);
  // A living supervisor cleans up after this process. A dead one is cleaned up after.
  if (orphaned && spec) await clearRun({ run: spec.run, folder: spec.folders.runtime }, 2000);
}
