import type { Box, Point } from "../../base/geometry.ts";
import type { WindowInfo } from "../../protocol/desktop.ts";
import { type Connection, replyTo, unlessGone } from "./x11/connection.ts";

const VIEWABLE = 2;
const INPUT_OUTPUT = 1;
const CLIENT_PID = 2;
const MAX_TITLE = 300;
const EVERY_WORKSPACE = 0xffffffff;

/** A visible child of the root: a managed window in its frame, or a menu, tooltip or the like. */
export interface Layer {
  id: number;
  box: Box;
  pid: number | null;
  /** Missing for a popup. */
  window?: WindowInfo;
  /** It goes away when the pointer moves on. */
  tooltip?: boolean;
}

/** Reads the windows, through the window manager's EWMH properties. */
export class Windows {
  /** Set under a limit on workspaces. The windows beyond it are in no list, but for those that say "every". */
  isWithheld: ((id: number) => Promise<boolean>) | undefined;

  constructor(private readonly x: Connection) {}

  everyId(): Promise<number[]> {
    return this.x.numbers(this.x.root, "_NET_CLIENT_LIST");
  }

  async ids(): Promise<number[]> {
    const ids = await this.everyId();
    const withheld = this.isWithheld && (await Promise.all(ids.map(this.isWithheld)));
    return withheld ? ids.filter((_, at) => !withheld[at]) : ids;
  }

  list(): Promise<WindowInfo[]> {
    return this.describe(this.ids());
  }

  everyWindow(): Promise<WindowInfo[]> {
    return this.describe(this.everyId());
  }

  async withholdsAny(): Promise<boolean> {
    return this.isWithheld !== undefined && (await this.ids()).length < (await this.everyId()).length;
  }

  /** Whether a process has a window that is withheld. */
  async withholdsFrom(pid: number | null | undefined): Promise<boolean> {
    const { isWithheld } = this;
    if (!isWithheld) return false;
    const asked = (await this.everyId()).map(async (id) => (await isWithheld(id)) && (await this.pid(id)) === pid);
    return (await Promise.all(asked)).includes(true);
  }

  private async describe(ids: Promise<number[]>): Promise<WindowInfo[]> {
    const windows = await Promise.all((await ids).map((id) => this.info(id)));
    return windows.filter((window) => window !== undefined);
  }

  /** -1 for a sticky window, and undefined for one that the manager is letting go of. */
  async workspaceOf(id: number): Promise<number | undefined> {
    const [workspace] = await this.x.numbers(id, "_NET_WM_DESKTOP");
    return workspace === EVERY_WORKSPACE ? -1 : workspace;
  }

  async activeId(): Promise<number | undefined> {
    const [[id], ids] = await Promise.all([this.x.numbers(this.x.root, "_NET_ACTIVE_WINDOW"), this.everyId()]);
    // Openbox goes on naming the last window after its app was killed.
    return id && ids.includes(id) ? id : undefined;
  }

  async exists(id: number): Promise<boolean> {
    return (await unlessGone(this.x.ask("GetGeometry", id))) !== undefined;
  }

  async active(): Promise<WindowInfo | undefined> {
    const id = await this.activeId();
    return id && !(await this.isWithheld?.(id)) ? this.info(id) : undefined;
  }

  /** Takes the keyboard focus away and gives it straight back, so that its window is told again that it has it. */
  async refocus(): Promise<void> {
    const { x } = this;
    const { focus, revertTo } = await x.ask("GetInputFocus");
    x.client.SetInputFocus(x.root, revertTo);
    x.client.SetInputFocus(focus, revertTo);
    await x.sync();
  }

  async pointer(): Promise<Point> {
    const { rootX, rootY } = await this.x.ask("QueryPointer", this.x.root);
    return [rootX, rootY];
  }

  /** The window whose client area shows at a point: none where that is a frame, a menu or the bare screen. */
  async at(point: Point): Promise<WindowInfo | undefined> {
    const inside = async (id: number) =>
      (await unlessGone(this.x.ask("TranslateCoordinates", this.x.root, id, ...point)))?.child;
    let [id, ids] = await Promise.all([inside(this.x.root), this.ids()]);
    while (id && !ids.includes(id)) id = await inside(id);
    return id ? this.info(id) : undefined;
  }

  async info(id: number): Promise<WindowInfo | undefined> {
    const { x } = this;
    const [size, origin, title, names, states, workspace = 0, pid] = await Promise.all([
      unlessGone(x.ask("GetGeometry", id)),
      unlessGone(x.ask("TranslateCoordinates", id, x.root, 0, 0)),
      this.title(id),
      x.property(id, "WM_CLASS"),
      this.states(id),
      this.workspaceOf(id),
      this.pid(id),
    ]);
    if (!size || !origin) return undefined;
    return {
      id,
      title,
      x: origin.destX,
      y: origin.destY,
      width: size.width,
      height: size.height,
      pid,
      class: (names.toString("latin1").split("\0")[1] ?? "").slice(0, MAX_TITLE),
      states,
      workspace,
    };
  }

  async title(id: number): Promise<string> {
    const [modern, legacy] = await Promise.all([this.x.property(id, "_NET_WM_NAME"), this.x.property(id, "WM_NAME")]);
    // An escape marks compound text, which the manager has decoded for its title bar.
    const decoded =
      modern.length || !legacy.includes(0x1b) ? modern : await this.x.property(id, "_NET_WM_VISIBLE_NAME");
    return (decoded.length ? decoded.toString("utf8") : legacy.toString("latin1")).slice(0, MAX_TITLE).toWellFormed();
  }

  /** Such as `normal`, `dialog` and `splash`. */
  types(id: number): Promise<string[]> {
    return this.atomNames(id, "_NET_WM_WINDOW_TYPE");
  }

  /** The active window, if that is a dialog. */
  async activeDialog(): Promise<number | undefined> {
    const id = await this.activeId();
    if (!id) return undefined;
    const [types, owners] = await Promise.all([this.types(id), this.x.numbers(id, "WM_TRANSIENT_FOR")]);
    return types.includes("dialog") || owners.length > 0 ? id : undefined;
  }

  async hasTooltipAt(point: Point): Promise<boolean> {
    const { child } = await this.x.ask("TranslateCoordinates", this.x.root, this.x.root, ...point);
    return child !== 0 && this.isTooltip(child);
  }

  private async isTooltip(id: number): Promise<boolean> {
    return (await this.types(id)).includes("tooltip");
  }

  /** What is on the screen, from the bottom to the top. */
  async layers(): Promise<Layer[]> {
    const { x } = this;
    const [{ children }, windows] = await Promise.all([x.ask("QueryTree", x.root), this.list()]);
    const framed = new Map(await Promise.all(windows.map(async (one) => [await this.frameOf(one.id), one] as const)));
    const layers = children.map(async (id): Promise<Layer[]> => {
      const attributes = await unlessGone(x.ask("GetWindowAttributes", id));
      if (attributes?.mapState !== VIEWABLE || attributes.klass !== INPUT_OUTPUT) return [];
      const window = framed.get(id);
      const [at, pid, tooltip] = await Promise.all([
        unlessGone(x.ask("GetGeometry", id)),
        window?.pid ?? this.pid(id),
        !window && this.isTooltip(id),
      ]);
      if (!at || at.width < 2 || at.height < 2) return [];
      const box: Box = [at.xPos, at.yPos, at.width + 2 * at.borderWidth, at.height + 2 * at.borderWidth];
      return [{ id, box, pid, window, tooltip }];
    });
    return (await Promise.all(layers)).flat();
  }

  private async frameOf(id: number): Promise<number> {
    const parent = (await unlessGone(this.x.ask("QueryTree", id)))?.parent;
    return !parent || parent === this.x.root ? id : this.frameOf(parent);
  }

  /** The server knows who connected, whereas `_NET_WM_PID` is optional. */
  async pid(id: number): Promise<number | null> {
    const asked = replyTo<{ value: number[] }[]>((done) =>
      this.x.extensions.res.QueryClientIds([{ client: id, mask: CLIENT_PID }], done),
    );
    return (await unlessGone(asked))?.[0]?.value[0] ?? null;
  }

  private async states(id: number): Promise<string[]> {
    const names = await this.atomNames(id, "_NET_WM_STATE");
    const both = names.includes("maximized_vert") && names.includes("maximized_horz");
    return names.flatMap((name) => {
      if (name === "hidden") return ["minimized"];
      if (both && name.startsWith("maximized")) return name === "maximized_vert" ? ["maximized"] : [];
      return name.startsWith("_") ? [] : [name];
    });
  }

  private async atomNames(id: number, property: string): Promise<string[]> {
    const atoms = await this.x.numbers(id, property);
    const names = await Promise.all(atoms.map((atom) => unlessGone(this.x.ask("GetAtomName", atom))));
    return names.map((name = "_") => name.replace(`${property}_`, "").toLowerCase());
  }
}
