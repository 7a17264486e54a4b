// Which part of the desktop answers each method of protocol/methods.ts.

import { Failure } from "../base/errors.ts";
import { type Handlers, wrapHandlers } from "../protocol/link.ts";
import { type GuestApi, hasTrait } from "../protocol/methods.ts";
import { closeWindows } from "./apps/closing.ts";
import { runBrowserCommand } from "./browser/commands.ts";
import { devtoolsHandlers } from "./browser/devtools/handlers.ts";
import { pageErrorsSince } from "./browser/devtools/records/page-errors.ts";
import { upload } from "./browser/upload.ts";
import { readElement, selectText } from "./content/actions.ts";
import type { Desktop } from "./desktop.ts";
import { nextTitle } from "./display/active-title.ts";
import { checkPlace, clickElement, drag, fill, hoverElement } from "./elements/actions.ts";
import { appendToDraft, finishDraft, hashStaged, readStaged, requireDraftHash } from "./workspace/transfers.ts";

/** The methods that need a desktop. The others are answered in lifecycle.ts, from before there is one. */
export type DesktopApi = Omit<GuestApi, "attach" | "start" | "ping" | "setDebug" | "readKeptLogins">;

const nothing = () => ({});

export function desktopHandlers(desktop: Desktop): Handlers<DesktopApi> {
  const { apps, arranger, browsers, clipboard, compositors, events, files, input, person, screen, windows } = desktop;
  const handlers: Handlers<DesktopApi> = {
    stop: () => Promise.all([apps.close(), desktop.buses.close()]).then(nothing),
    closeWindows: async () => ({ open: await closeWindows(desktop) }),
    occupied: () => ({ occupied: apps.running() }),

    async launch({ argv, wayland, workspace }, signal) {
      if (workspace !== undefined) await arranger.showExisting(workspace);
      return (wayland ? compositors : apps).launch(argv, signal);
    },
    open: ({ path, app }, signal) => apps.open(path, app, signal),
    browser: (params, signal) => runBrowserCommand(desktop, params, signal),
    async windows() {
      const [focused, list, pointer] = await Promise.all([windows.activeId(), windows.list(), windows.pointer()]);
      const driven = list.filter(({ pid }) => browsers.isDriven(pid)).map(({ id }) => id);
      const active = list.find(({ id }) => id === focused)?.id ?? null;
      return { active, windows: list, driven, pointer };
    },
    changeWindow: (change) => arranger.change(change),

    click: (params, signal) => input.click(params, signal),
    move: (params, signal) => input.move(params, signal),
    drag: (params, signal) => drag(desktop, params, signal),
    scroll: (params, signal) => input.scroll(params, signal),
    leftButton: (params, signal) => input.leftButton(params, signal),
    type: ({ text }, signal) => input.type(text, signal),
    press: ({ chords, holdMs }, signal) => input.press(chords, signal, { holdMs }),
    clipboard: () => compositors.collect().then(() => clipboard.get()),
    async setClipboard({ text }) {
      await clipboard.set(text);
      await compositors.spread();
      return {};
    },

    async scan({ trees, query, containers, seeks }) {
      const [scan, size] = await Promise.all([desktop.scene.scan(trees, query, containers, seeks), screen.size()]);
      return { ...scan, screen: size };
    },
    clickElement: (params, signal) => clickElement(desktop, params, signal),
    readElement: (params, signal) => readElement(desktop, params, signal),
    selectText: (params, signal) => selectText(desktop, params, signal),
    hoverElement: (params, signal) => hoverElement(desktop, params, signal),
    fill: (params, signal) => fill(desktop, params, signal),
    requirePlace: (params, signal) => checkPlace(desktop, params, signal).then(nothing),
    upload: (params, signal) => upload(desktop, params, signal),

    ...devtoolsHandlers(desktop),

    size: () => screen.size(),
    damage: ({ all }) => screen.damage(all),
    async events({ since, actions }) {
      const { cursor } = events;
      const dialog = browsers.tabs().find((tab) => tab.dialog)?.dialog;
      const pageErrors = actions ? await pageErrorsSince(desktop, desktop.settleSignals.startOf(actions)) : undefined;
      return { cursor, events: await events.since(since ?? cursor), dialog, pageErrors };
    },
    activity: ({ actions, readAhead }) => desktop.settleSignals.activity(actions, readAhead),
    pageIdle: async ({ actions }, signal) => ({ idle: await desktop.settleSignals.pageIdle(actions, signal) }),

    files: ({ limit }) => desktop.staging.list(limit),
    execute: (command, signal) => desktop.commands.execute(command, signal),
    readFile: ({ path }) => files.read(path),
    writeFile: ({ path, bytes, makeParents }) => files.write(path, bytes ?? new Uint8Array(), makeParents),
    editFile: (edit) => files.edit(edit),

    exportLogins: (_, signal) => apps.logins.export(signal),
    async importLogins(logins) {
      await apps.spare.discard();
      apps.fork.import(logins);
      return {};
    },

    drawn: (_, signal) => desktop.drawing.drawn(signal).then(async () => ({ pointer: await windows.pointer() })),
    sound() {
      if (desktop.sound) return desktop.sound.next();
      throw new Failure("refused", "this instance has no sound", "Launch one with GLOVEBOX_SOUND=1.");
    },
    gesture: (gesture, signal) => person.perform(gesture, signal).then(nothing),
    releaseInput(_, signal) {
      input.forgetHeldButton();
      return person.releaseInput(signal).then(nothing);
    },
    title: async ({ known }, signal) => ({ title: await nextTitle(desktop.x, windows, known, signal) }),
    listStaged: ({ limit }) => desktop.staging.list(limit),
    readStaged: ({ name, offset }) => readStaged(desktop.staging, name, offset),
    appendToDraft({ draft, offset, bytes = new Uint8Array() }) {
      appendToDraft(desktop.staging, draft, offset, bytes);
      return {};
    },
    hashStaged: async ({ name }) => ({ sha256: await hashStaged(desktop.staging, name) }),
    async finishDraft({ draft, name, sha256 }) {
      if (name !== undefined) await requireDraftHash(desktop.staging, draft, sha256);
      return { name: finishDraft(desktop.staging, draft, name) };
    },
  };
  return wrapHandlers(handlers, (method, run, signal) => {
    if (!hasTrait(method, "takesTurn")) return run(signal);
    desktop.settleSignals.actionBegins();
    return Promise.resolve(run(signal)).finally(() => {
      input.actedAt = performance.now();
    });
  });
}
