import { area, type Box, intersect, type Point } from "../../base/geometry.ts";
import { type AccessibilityBus, isNull, type Ref } from "./bus.ts";
import { has, ROLE, roles } from "./roles.ts";

const SCREEN = 0;
const WINDOW = 1;
/** Past this many children, the visible ones are found by position instead. */
const MANY = 150;
const MAX_CELLS = 1500;
const MAX_DEPTH = 60;
const CLIPPING = roles("scrollPane", "viewport", "table", "tree", "treeTable", "list", "listBox", "documentWeb");
const FLOATING = roles("menu", "popupMenu", "comboBox", "menuItem");
/** Their children say nothing that they do not say themselves. */
const LEAVES = roles("scrollBar", "slider", "progressBar", "password");

const farEdge = (box: Box, axis: 0 | 1) => (axis ? box[1] + box[3] : box[0] + box[2]);

export interface Accessible {
  ref: Ref;
  role: number;
  name: string;
  states: number;
  /** On the screen. */
  box: Box;
  /** What scrolling leaves of the box; undefined where that is nothing. */
  visible: Box | undefined;
  parent?: Accessible;
  children: Accessible[];
  /** Whether it has children, shown or not. */
  branches: boolean;
}

export interface TreeOptions {
  /** Set for a toolkit that knows only positions within its window: where that window's content starts. */
  origin?: Point;
  /** Also what is scrolled out of view. */
  beyond: boolean;
  /** Whether to leave out a node's children. */
  prune?(node: Accessible): boolean;
  /** After this time, as `performance.now()` counts, nothing more is asked. */
  until: number;
}

/** Reads one window's tree, a level at a time, with all of a level's questions in flight together. */
export class TreeReader {
  /** Set where time ran out before the tree did. */
  cut = false;
  private readonly visited = new Set<string>();

  constructor(
    private readonly bus: AccessibilityBus,
    private readonly options: TreeOptions,
  ) {}

  async read(ref: Ref, clip: Box | undefined, parent?: Accessible, depth = 0): Promise<Accessible | undefined> {
    const { bus, options } = this;
    this.cut ||= performance.now() > options.until;
    if (this.cut || isNull(ref) || depth > MAX_DEPTH || this.visited.has(ref[1])) return undefined;
    this.visited.add(ref[1]);
    const [states = 0] = (await bus.call<number[]>(ref, "Accessible.GetState")) ?? [];
    // GTK 4 has no state for "showing".
    const showing = has(states, "showing") || (options.origin !== undefined && has(states, "visible"));
    if (!showing && !(options.beyond && has(states, "visible") && parent && !FLOATING.has(parent.role)))
      return undefined;
    const [role = 0, given = "", count = 0, extents] = await Promise.all([
      bus.call<number>(ref, "Accessible.GetRole"),
      bus.get<string>(ref, "Accessible.Name"),
      bus.get<number>(ref, "Accessible.ChildCount"),
      this.boxOf(ref),
    ]);
    // GTK 4 names a widget that has no label by its class, and leaves the mark of a mnemonic in.
    const name = options.origin
      ? given.replace(/^(Gtk|Adw)[A-Z]\w+$|^Tab$/, "").replace(/_(?=\w)/, (mark) => (role === ROLE.label ? mark : ""))
      : given;
    // In GTK 4 a page that is not shown is visible all the same, and has no size.
    if (options.origin && extents && area(extents) === 0 && parent && role !== ROLE.filler) return undefined;
    const box = extents ?? [0, 0, 0, 0];
    const bounds = parent && FLOATING.has(parent.role) ? box : clip;
    const visible = showing ? bounds && intersect(box, bounds) : undefined;
    // What is hidden rather than scrolled away, such as another tab's page, has no place, or one in view.
    if (!showing && (box[0] < -100_000 || (clip && intersect(box, clip)))) return undefined;
    const node: Accessible = { ref, role, name, states, box, visible, parent, children: [], branches: count > 0 };
    const placed = box[2] > 0 && box[3] > 0;
    if (
      !count ||
      LEAVES.has(role) ||
      options.prune?.(node) ||
      (placed && !visible && !options.beyond && role !== ROLE.pageTab)
    )
      return node;
    const refs = count > MANY ? await this.sample(node) : await bus.call<Ref[]>(ref, "Accessible.GetChildren");
    const inner = placed && (CLIPPING.has(role) || bounds === box) ? visible : clip;
    const children = await Promise.all((refs ?? []).map((child) => this.read(child, inner, node, depth + 1)));
    node.children = children.filter((child) => child !== undefined);
    return node;
  }

  async boxOf(ref: Ref): Promise<Box | undefined> {
    const { origin } = this.options;
    const box = await this.bus.call<Box>(ref, "Component.GetExtents", "u", origin ? WINDOW : SCREEN);
    return box && origin ? [box[0] + origin[0], box[1] + origin[1], box[2], box[3]] : box;
  }

  /** The visible cells of a large table or list: its rows and columns are found by stepping along two edges. */
  private async sample({ ref, visible }: Accessible): Promise<Ref[]> {
    if (!visible) return [];
    const { origin } = this.options;
    const at = async ([x, y]: Point) => {
      const found = await this.bus.call<Ref>(
        ref,
        "Component.GetAccessibleAtPoint",
        "iiu",
        x - (origin?.[0] ?? 0),
        y - (origin?.[1] ?? 0),
        origin ? WINDOW : SCREEN,
      );
      return isNull(found) || found?.[1] === ref[1] ? undefined : found;
    };
    const steps = async (axis: 0 | 1, other: number) => {
      const stops: number[] = [];
      const end = farEdge(visible, axis);
      for (
        let place = visible[axis] + 3;
        place < end && stops.length < 100 && performance.now() < this.options.until;
      ) {
        const cell = await at(axis ? [other, place] : [place, other]);
        const box = cell && (await this.boxOf(cell));
        if (cell) stops.push(place);
        place = Math.max(place + (cell ? 6 : 12), box ? farEdge(box, axis) + 4 : 0);
      }
      return stops;
    };
    const rows = await steps(1, visible[0] + Math.min(40, visible[2] >> 1));
    const columns = await steps(0, rows[1] ?? rows[0] ?? visible[1]);
    const points = rows.flatMap((y) => columns.map((x): Point => [x, y])).slice(0, MAX_CELLS);
    const first = await Promise.all(
      columns.map((_, index) => this.bus.call<Ref>(ref, "Accessible.GetChildAtIndex", "i", index)),
    );
    // A table's headers are its first children, and no point finds them.
    return [...first, ...(await Promise.all(points.map(at)))].filter((cell) => cell !== undefined);
  }
}
