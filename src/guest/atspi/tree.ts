import { clipRange } from "../../base/content/cell-range.ts";
import { area, type Box, center, intersect, type Point, shareInside } from "../../base/geometry.ts";
import { type AccessibilityBus, isNull, type Ref } from "./bus.ts";
import { type Accessible, boxOf, childAt, type Position } from "./node.ts";
import { has, ROLE, roles } from "./roles.ts";
import { Grid, positionsIn } from "./tables/grid.ts";

/** Past this many children, the visible ones are found by position instead. */
const MANY = 150;
/** The same, for a search. */
const MANY_IN_SEARCH = 1000;
const MAX_CELLS = 1500;
const MENU_BORDERS = 6;
const MAX_DEPTH = 60;
/** Their children show only within their box. */
const CLIPPING = roles(
  "filler",
  "scrollPane",
  "viewport",
  "table",
  "tree",
  "treeTable",
  "list",
  "listBox",
  "documentWeb",
);
/** Their children open in a popup, outside their own box. */
const OPENERS = roles("menu", "popupMenu", "comboBox", "menuItem");
/** Their children add nothing, and are not read. */
const LEAVES = roles("scrollBar", "slider", "progressBar", "password");

export type { Accessible };

export interface TreeOptions {
  /** GTK 4 knows only positions within its window, and differs in other ways that are noted below. */
  gtk4: boolean;
  /** GTK 2 does not say which menus are open. */
  gtk2?: boolean;
  /** The app's open popups. */
  popups: Box[];
  /** Also what is scrolled out of view. */
  beyond: boolean;
  /** Also what is out of view in a long list. */
  searches: boolean;
  /** Where it is given, the paths of the only objects that are read. */
  only?: Set<string>;
  /** Whether to leave out a node's children. */
  prune(node: Accessible): boolean;
  /** After this time, as `performance.now()` counts, nothing more is asked. */
  until: number;
}

interface Place {
  clip: Box | undefined;
  /** What is added to the positions that the toolkit gives, to make them the screen's. */
  origin: Point;
  parent?: Accessible;
  index?: number;
  depth?: number;
  cell?: Position;
}

/** Whether it has no position: GTK 3 gives a huge negative one for what is scrolled out of view. */
export const isUnplaced = ({ box }: Accessible): boolean => box[0] < -100_000;

export function* descendants(node: Accessible): Generator<Accessible> {
  for (const child of node.children) {
    yield child;
    yield* descendants(child);
  }
}

export function* ancestors(node: Accessible | undefined): Generator<Accessible> {
  for (let outer = node; outer; outer = outer.parent) yield outer;
}

const farEdge = (box: Box, axis: 0 | 1) => (axis ? box[1] + box[3] : box[0] + box[2]);

/** GTK 4 names a widget that has no label by its class, and leaves the mark of a mnemonic in. */
const gtk4Name = (name: string, role: number) =>
  name.replace(/^(Gtk|Adw)[A-Z]\w+$|^Tab$/, "").replace(/_(?=\w)/, (mark) => (role === ROLE.label ? mark : ""));

/** Reads one window's tree, with the D-Bus calls of each level made in parallel. */
export class TreeReader {
  /** Set where time ran out before the tree did. */
  cut = false;
  private readonly visited = new Set<string>();

  constructor(
    private readonly bus: AccessibilityBus,
    private readonly options: TreeOptions,
  ) {}

  async read(ref: Ref, { clip, origin, parent, index = 0, depth = 0, cell }: Place): Promise<Accessible | undefined> {
    const { bus, options } = this;
    const { gtk4 } = options;
    this.cut ||= performance.now() > options.until;
    if (this.cut || isNull(ref) || depth > MAX_DEPTH || this.visited.has(ref[1])) return undefined;
    if (options.only && !options.only.has(ref[1])) return undefined;
    this.visited.add(ref[1]);
    const stated = await bus.states(ref);
    // LibreOffice's formula bar says that it is defunct, and works all the same.
    const states =
      has(stated, "defunct") && parent?.count === 1 && parent.role === ROLE.filler ? parent.states : stated;
    // GTK 4 has no state for "showing", and GTK 3 clears it on a viewport that has been scrolled.
    const isViewport = parent?.role === ROLE.scrollPane && index === 0 && parent.visible !== undefined;
    // Writer's children are those in view, whatever they say. content/flow.ts tells how one comes to have no place.
    const inDocument = ancestors(parent).some(({ role }) => role === ROLE.documentText);
    const opened = parent !== undefined && OPENERS.has(parent.role);
    const showing =
      has(states, gtk4 || isViewport || inDocument ? "visible" : "showing") ||
      (options.gtk2 === true && opened && has(states, "visible") && (await this.spansPopup(ref)));
    if (!showing && !(options.beyond && has(states, "visible") && parent && !opened)) return undefined;
    const [role = 0, name = "", count = 0, extents] = await Promise.all([
      bus.call<number>(ref, "Accessible.GetRole"),
      bus.get<string>(ref, "Accessible.Name"),
      bus.get<number>(ref, "Accessible.ChildCount"),
      boxOf(bus, ref, { origin, relative: gtk4 }),
    ]);
    if (inDocument && extents && area(extents) <= 1) return undefined;
    // A page that GTK 4 has never shown, a list that Qt has not opened, and a hidden menu bar are there with no size.
    if (
      extents &&
      area(extents) === 0 &&
      parent &&
      (gtk4 ? role !== ROLE.filler : role === ROLE.menuBar || (opened && role === ROLE.list))
    )
      return undefined;
    // GTK 3's viewport reports itself as moving with its content.
    let box = role === ROLE.viewport && parent?.role === ROLE.scrollPane ? parent.box : (extents ?? [0, 0, 0, 0]);
    const popup = gtk4 && (/Popover$|PopoverMenu$/.test(name) || role === ROLE.menu) && this.popupFor(box);
    const fills =
      showing &&
      !opened &&
      // Swing misplaces a popup, and not what is in it.
      role !== ROLE.popupMenu &&
      parent?.count === 1 &&
      area(box) > 0 &&
      box[2] === parent.box[2] &&
      box[3] === parent.box[3];
    const real = popup || (fills && parent.box);
    if (real) {
      // A popover's positions are off by as far as it was moved to fit the screen, and those of one toolkit inside
      // another (LibreOffice's) by the height of a bar. An only child as large as its parent lies where that does.
      const [from, to] = [center(box), center(real)];
      origin = [origin[0] + to[0] - from[0], origin[1] + to[1] - from[1]];
      box = real;
    }
    const floats = Boolean(popup) || ((opened || role === ROLE.popupMenu) && !gtk4);
    const visible = showing ? (floats ? box : clip && intersect(box, clip)) : undefined;
    const node: Accessible = {
      ref,
      role,
      name: gtk4 ? gtk4Name(name, role) : name,
      states,
      box,
      visible,
      parent,
      index,
      count,
      children: [],
      space: { origin, relative: gtk4 },
      cell,
    };
    // What is hidden rather than scrolled away, such as another tab's page, lies in view or in no scrolling pane.
    const scrolls = () => [...ancestors(parent)].some((outer) => outer.visible && outer.role === ROLE.viewport);
    if (!showing && (isUnplaced(node) ? !scrolls() : clip && intersect(box, clip))) return undefined;
    const placed = area(box) > 0;
    if (
      !count ||
      LEAVES.has(role) ||
      this.isClosedMenu(node) ||
      options.prune(node) ||
      (placed && !visible && !options.beyond && role !== ROLE.pageTab)
    )
      return node;
    const found = await this.childrenOf(node, opened, inDocument);
    const inner = {
      clip: placed && ((CLIPPING.has(role) && !(gtk4 && role === ROLE.filler)) || floats) ? visible : clip,
      origin,
      parent: node,
      depth: depth + 1,
    };
    const children = await Promise.all(found.map(({ ref, cell }, index) => this.read(ref, { ...inner, index, cell })));
    // A sampled cell can come twice, as two objects.
    const places = new Map(
      children.filter((child) => child !== undefined).map((child) => [node.sampled ? String(child.box) : child, child]),
    );
    node.children = [...places.values()];
    return node;
  }

  /** A menu bar's menus have hundreds of items, which show only in a popup. A page draws its own in its window. */
  private isClosedMenu({ role, parent }: Accessible): boolean {
    const { gtk4, popups } = this.options;
    if (gtk4 || popups.length > 0 || role !== ROLE.menu || parent?.role !== ROLE.menuBar) return false;
    return !ancestors(parent).some((outer) => outer.role === ROLE.documentWeb);
  }

  /** Whether an item is a row of an open popup. Those of a closed menu keep their last place. */
  private async spansPopup(ref: Ref): Promise<boolean> {
    const { popups } = this.options;
    const box = popups.length > 0 && (await boxOf(this.bus, ref, { origin: [0, 0], relative: false }));
    const spans = (popup: Box) => box && popup[2] - box[2] <= MENU_BORDERS && shareInside(box, popup) === 1;
    return popups.some(spans);
  }

  private popupFor([, , width, height]: Box): Box | undefined {
    return this.options.popups.find((popup) => Math.abs(popup[2] - width) < 40 && Math.abs(popup[3] - height) < 40);
  }

  private async childrenOf(
    node: Accessible,
    isInMenu: boolean,
    inDocument: boolean,
  ): Promise<{ ref: Ref; cell?: Position }[]> {
    const grid = Grid.isOne(node) && !isInMenu ? await Grid.of(this.bus, node) : undefined;
    node.grid = grid;
    if (grid) return grid.isSheet ? [] : this.cellsOf(grid);
    node.sampled = node.count > (this.options.searches || inDocument ? MANY_IN_SEARCH : MANY);
    const refs = await (node.sampled ? this.sample(node) : this.bus.call<Ref[]>(node.ref, "Accessible.GetChildren"));
    return (refs ?? []).map((ref) => ({ ref }));
  }

  /** A list's headers and cells: all of a short one, else those in view. */
  private async cellsOf(grid: Grid): Promise<{ ref: Ref; cell?: Position }[]> {
    const [headers, view] = await Promise.all([grid.headers(), grid.node.count > MANY ? grid.inView() : grid.whole]);
    const around = view && {
      top: Math.max(0, view.top - 1),
      left: Math.max(0, view.left - 1),
      bottom: view.bottom + 1,
      right: view.right + 1,
    };
    const range = around && clipRange(around, grid.rows, grid.columns);
    const cells = (range ? positionsIn(range) : []).slice(0, MAX_CELLS).map(async (cell) => {
      const ref = await grid.cell(cell);
      return ref ? [{ ref, cell }] : [];
    });
    return [...headers.map((ref) => ({ ref })), ...(await Promise.all(cells)).flat()];
  }

  /** The visible items of a long list with no Table interface, which are found by stepping along two edges. */
  private async sample(node: Accessible): Promise<Ref[]> {
    const { ref, visible, count, space } = node;
    if (!visible) return [];
    const at = (point: Point) => childAt(this.bus, node, point);
    const steps = async (axis: 0 | 1, other: number) => {
      const stops: number[] = [];
      for (
        let place = visible[axis] + 3;
        place < farEdge(visible, axis) && stops.length < 100 && performance.now() < this.options.until;
      ) {
        const cell = await at(axis ? [other, place] : [place, other]);
        const box = cell && (await boxOf(this.bus, cell, space));
        if (cell) stops.push(place);
        place = Math.max(place + (cell ? 6 : 12), box ? farEdge(box, axis) + 4 : 0);
      }
      return stops;
    };
    const rows = await steps(1, visible[0] + Math.min(40, visible[2] >> 1));
    const columns = await steps(0, rows[1] ?? rows[0] ?? visible[1]);
    const points = rows.flatMap((y) => columns.map((x): Point => [x, y])).slice(0, MAX_CELLS);
    // A table's headers are its first children, and no point finds them.
    const headers = columns
      .slice(0, count)
      .map((_, index) => this.bus.call<Ref>(ref, "Accessible.GetChildAtIndex", "i", index));
    return (await Promise.all([...headers, ...points.map(at)])).filter((cell) => cell !== undefined);
  }
}
