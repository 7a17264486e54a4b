// A window manager obeys any program's request to switch workspaces or to move a window, and cannot be told otherwise.
// So the limit watches the result, and takes back what crosses it. It is no defence against a program that reads
// another's window through X itself.
import { within } from "../../../base/deadline.ts";
import { dropped } from "../../../base/debug.ts";
import { Failure } from "../../../base/errors.ts";
import { FROZEN_MS } from "../../../base/timeouts.ts";
import type { DesktopSpec } from "../../../protocol/guest.ts";
import type { Arranger } from "../arrange.ts";
import type { Barrier } from "../barrier.ts";
import type { Windows } from "../windows.ts";
import { type Connection, eventMask } from "../x11/connection.ts";
import { idleTimer } from "./idle.ts";
import { correct, isAllowed, type Layout, type Place } from "./layout.ts";

/** Each is a property of the layout, and also the message with which a program asks to change it. */
const LAYOUT_ATOMS = ["_NET_CURRENT_DESKTOP", "_NET_NUMBER_OF_DESKTOPS", "_NET_WM_DESKTOP"];
const DELETED = 1;
const INPUT_OUTPUT = 1;
const REPAINT_MS = 1000;
const MAX_UNTOLD = 5;
/** Longer than a frozen display takes to be named. */
const SETTLE_MS = FROZEN_MS.display + 1000;
/** For so long after their last key or move, the screen is not taken from a person: their next keys would go with it. */
export const AT_WORK_MS = 15_000;

export function keepsSwitching(): never {
  throw new Failure("refused", "a program keeps changing the workspaces", "See app_log, and end that program.");
}

interface Parts {
  x: Connection;
  windows: Windows;
  barrier: Barrier;
  arranger: Arranger;
}

/** Keeps an agent, and the programs that it runs, on the workspaces of the `workspaces` setting. */
export class WorkspaceLimit {
  /** Rises whenever the screen may have shown another workspace's window, before any pixel of that can be read. */
  changes = 0;
  personHasControl = false;
  /** One for each action of an agent's that is under way. It hears what was refused. */
  readonly actions = new Set<(refused: string[]) => void>();
  private layout: Layout = { count: 0, shown: 0, windows: new Map() };
  private lastAllowed: number;
  private untold: string[] = [];
  /** A program has sent a request since the last check. */
  private requested = false;
  private outdated = false;
  private checking: Promise<void> | undefined;
  private blankedAt = 0;
  private repainting: Promise<void> | undefined;
  private readonly idleMs: () => Promise<number>;

  private constructor(
    readonly allowed: number[],
    private readonly spec: DesktopSpec,
    private readonly parts: Parts,
  ) {
    this.lastAllowed = allowed[0] ?? 0;
    this.idleMs = idleTimer(parts.x);
  }

  /** Undefined for an instance without a limit. The window manager must be running. */
  static async start(spec: DesktopSpec, parts: Parts): Promise<WorkspaceLimit | undefined> {
    if (!spec.workspaces) return undefined;
    const limit = new WorkspaceLimit(spec.workspaces, spec, parts);
    limit.layout = await limit.read();
    await limit.watch();
    parts.windows.isWithheld = (id) => limit.withholds(id);
    return limit;
  }

  /** The workspace on the screen, if an agent may not use it. Only the person can have switched to it. */
  get shownBeyond(): number | undefined {
    return this.allows(this.layout.shown) ? undefined : this.layout.shown;
  }

  allows(workspace: number): boolean {
    return isAllowed(this.allowed, workspace);
  }

  /** Whether the person is using a workspace of their own. They are taken to be where the display cannot tell. */
  async isInUse(): Promise<boolean> {
    if (this.shownBeyond === undefined || !this.hasKeyboard) return false;
    return (await this.idleMs().catch(dropped("asking how long the display has been idle", 0))) < AT_WORK_MS;
  }

  /** Resolves once every change so far has been checked, and undone where it had to be. */
  async settled(): Promise<void> {
    await this.parts.x.sync();
    if (this.outdated) this.schedule();
    if (this.checking) await within(SETTLE_MS, this.checking, keepsSwitching);
  }

  /** As `settled`, and the apps have had the time to draw their windows again. */
  async repainted(): Promise<void> {
    await this.settled();
    if (this.repainting) await this.repainting.then(() => this.settled());
  }

  /** For a time in which the screen may have shown anything, as while there was no window manager. */
  noteExposure(): void {
    this.changes++;
    this.outdated = true;
  }

  /** When the person gives control back, the agent finds the workspace that it had. */
  async setControl(person: boolean): Promise<void> {
    try {
      await this.parts.barrier.windowManager();
      await this.settled();
      if (!person && this.shownBeyond !== undefined) await this.parts.arranger.show(this.lastAllowed);
      await this.settled();
    } finally {
      this.personHasControl = person;
    }
  }

  /** What was refused while no action could hear of it. */
  takeUntold(): string[] {
    return this.untold.splice(0);
  }

  private get hasKeyboard(): boolean {
    return Boolean(this.spec.host ?? this.spec.attach);
  }

  /** A window that has not been checked yet counts by where it says that it is. */
  private async withholds(id: number): Promise<boolean> {
    const places = [this.layout.windows.get(id)?.workspace, await this.parts.windows.workspaceOf(id)];
    return places.some((workspace) => workspace !== undefined && !this.allows(workspace));
  }

  private async watch(): Promise<void> {
    const { x } = this.parts;
    const [list, activate, ...layout] = await Promise.all(
      ["_NET_CLIENT_LIST", "_NET_ACTIVE_WINDOW", ...LAYOUT_ATOMS].map((name) => x.atom(name)),
    );
    x.onEvent(({ name, atom, state, message_type: type }) => {
      if (name === "ClientMessage" && (type === activate || layout.includes(type))) this.requested = true;
      else if (name === "PropertyNotify" && layout.includes(atom) && state !== DELETED) this.changes++;
      else if (name !== "PropertyNotify" || atom !== list) return;
      this.schedule();
    });
  }

  private schedule(): void {
    this.outdated = true;
    if (this.checking) return;
    const run = async () => {
      try {
        while (this.outdated) await this.check();
      } catch (cause) {
        this.outdated = true;
        throw cause;
      } finally {
        this.checking = undefined;
      }
    };
    this.checking = run();
    this.checking.catch(dropped("checking the workspaces"));
  }

  private async check(): Promise<void> {
    const { requested, changes, spec } = this;
    [this.outdated, this.requested] = [false, false];
    await this.parts.barrier.windowManager();
    const now = await this.read();
    const acting = this.actions.size > 0;
    // A change that neither the agent nor a program has asked for came from the keyboard or mouse, where there is one.
    const byHand = this.hasKeyboard && !acting && !requested && !this.requested;
    // An attached display has the person's own apps, and the person's rules for where those open.
    const { layout, refused } =
      this.personHasControl || byHand
        ? { layout: now, refused: [] }
        : correct(this.allowed, this.layout, now, acting || !spec.attach, await this.isInUse());
    if (refused.length) this.tell(refused);
    const absent = await this.absentFrom(now);
    this.layout = { ...layout, windows: new Map([...absent, ...layout.windows]) };
    await this.bringAbout(layout, now);
    if (this.shownBeyond !== undefined) return;
    this.lastAllowed = layout.shown;
    // A change that came meanwhile is checked next, and the screen is blanked then.
    if (changes === this.changes && changes !== this.blankedAt) await this.blank();
    else if (this.changes !== this.blankedAt) this.outdated = true;
  }

  private tell(refused: string[]): void {
    for (const what of refused) console.error(`glovebox: GLOVEBOX_WORKSPACES refused ${what}`);
    for (const action of this.actions) action(refused);
    if (this.actions.size === 0) this.untold = [...new Set([...this.untold, ...refused])].slice(-MAX_UNTOLD);
  }

  private async read(): Promise<Layout> {
    const { x, windows } = this.parts;
    const placeOf = async (id: number): Promise<[number, Place][]> => {
      x.client.ChangeWindowAttributes(id, { eventMask: eventMask.PropertyChange });
      // In this order, a window that has lost its process has no workspace either.
      const pid = await windows.pid(id);
      const workspace = await windows.workspaceOf(id);
      return workspace === undefined ? [] : [[id, { workspace, pid }]];
    };
    const [[count = 1], [shown = 0], places] = await Promise.all([
      x.numbers(x.root, "_NET_NUMBER_OF_DESKTOPS"),
      x.numbers(x.root, "_NET_CURRENT_DESKTOP"),
      windows.everyId().then((ids) => Promise.all(ids.map(placeOf))),
    ]);
    return { count, shown, windows: new Map(places.flat()) };
  }

  /** The person's windows that are off the list, as in a tray or while the manager restarts. They keep their place. */
  private async absentFrom(now: Layout): Promise<[number, Place][]> {
    const absent = [...this.layout.windows].filter(([id, one]) => !now.windows.has(id) && !this.allows(one.workspace));
    const exist = await Promise.all(absent.map(([id]) => this.parts.windows.exists(id)));
    return absent.filter((_, at) => exist[at]);
  }

  private async bringAbout(wanted: Layout, now: Layout): Promise<void> {
    const { arranger } = this.parts;
    if (wanted.count !== now.count) await arranger.setWorkspaceCount(wanted.count);
    if (wanted.shown !== now.shown) await arranger.show(wanted.shown);
    for (const [id, { workspace }] of wanted.windows) {
      if (workspace === now.windows.get(id)?.workspace) continue;
      await arranger.send(id, workspace);
      // It comes back on top, but without the focus.
      if (workspace === wanted.shown) await arranger.focus(id);
    }
  }

  /** A window that is uncovered shows the pixels of the one before until its app draws. This makes those black. */
  private async blank(): Promise<void> {
    const { x, windows, barrier } = this.parts;
    const { changes } = this;
    const { width, height } = await x.ask("GetGeometry", x.root);
    const cover = x.client.AllocID();
    const black = { backgroundPixel: 0, overrideRedirect: 1 };
    x.client.CreateWindow(cover, x.root, 0, 0, width, height, 0, 0, INPUT_OUTPUT, 0, black);
    x.client.MapWindow(cover);
    x.client.DestroyWindow(cover);
    this.blankedAt = changes;
    const shown = (await windows.layers()).flatMap(({ window }) => window?.id ?? []);
    const repainting = Promise.allSettled(shown.map((id) => barrier.app(id, REPAINT_MS))).then(() => {
      if (this.repainting === repainting) this.repainting = undefined;
    });
    this.repainting = repainting;
  }
}
