// A table, list or tree, asked by row and column through its Table interface. It may have a billion cells.
import { type CellRange, clipRange, parseRange, span } from "../../../base/content/cell-range.ts";
import { type Box, intersect, type Point } from "../../../base/geometry.ts";
import { type AccessibilityBus, isNull, type Ref } from "../bus.ts";
import { type Accessible, boxOf, childAt, type GridSize, type Position, type Space, spaceNow } from "../node.ts";
import { has, ROLE, roles } from "../roles.ts";
import { readName, readParagraphs } from "../text.ts";

const ROLES = roles("table", "tree", "treeTable", "list");
/** No list is this wide and long, and the smallest spreadsheet is. */
const SHEET = { rows: 65_536, columns: 256 };
const MAX_HEADERS = 100;
const PROBES = [0, 0.06, 0.25, 0.5, 0.75, 0.94, 1];

export type { Position };

export const positionsIn = ({ top, left, bottom, right }: CellRange): Position[] =>
  span(top, bottom).flatMap((row) => span(left, right).map((column) => ({ row, column })));

/** The text of a GTK cell that is made of parts, such as an icon and a name. */
export const joinParts = (names: string[]): string => [...new Set(names)].filter(Boolean).join(" ");

/** Qt counts the columns that an app has hidden, whose headers have no width. Undefined where none is hidden. */
async function shownColumns(bus: AccessibilityBus, { ref, space }: Accessible, count: number) {
  const widths = await Promise.all(
    span(0, count - 1).map(async (column) => {
      const header = await bus.call<Ref>(ref, "Table.GetColumnHeader", "i", column);
      return header && !isNull(header) ? (await boxOf(bus, header, space))?.[2] : undefined;
    }),
  );
  const hidesSome = widths.includes(0) && widths.some((width = 0) => width > 0);
  return hidesSome ? span(0, count - 1).filter((column) => widths[column] !== 0) : undefined;
}

/** Its columns are those that are shown, counted as a person would. */
export class Grid {
  readonly rows: number;
  readonly columns: number;

  constructor(
    readonly bus: AccessibilityBus,
    readonly node: Accessible,
    readonly size: GridSize,
  ) {
    this.rows = size.rows;
    this.columns = size.shown?.length ?? size.columns;
  }

  /** Whether a node makes its cells only when it is asked for them. A document's table has them as plain children. */
  static isOne = ({ role, states }: Accessible): boolean => ROLES.has(role) && has(states, "managesDescendants");

  /** With its size as it is now. Undefined where the node has gone, or has no Table interface. */
  static async of(bus: AccessibilityBus, node: Accessible): Promise<Grid | undefined> {
    const [rows, columns] = await Promise.all([
      bus.get<number>(node.ref, "Table.NRows"),
      bus.get<number>(node.ref, "Table.NColumns"),
    ]);
    if (rows === undefined || columns === undefined) return undefined;
    const mayHide = Grid.isOne(node) && rows > 0 && columns > 1 && columns <= MAX_HEADERS;
    return new Grid(bus, node, { rows, columns, shown: mayHide ? await shownColumns(bus, node, columns) : undefined });
  }

  /** A spreadsheet names its cells by their addresses, and nearly all of them are empty. */
  get isSheet(): boolean {
    return this.rows >= SHEET.rows && this.columns >= SHEET.columns;
  }

  get whole(): CellRange {
    return { top: 0, left: 0, bottom: this.rows - 1, right: this.columns - 1 };
  }

  /** Whether a person could tell a cell's address: it is a sheet, or its rows are numbered. */
  async hasAddresses(): Promise<boolean> {
    if (this.isSheet || this.rows === 0 || this.node.role !== ROLE.table) return this.isSheet;
    return (await readName(this.bus, await this.bus.call<Ref>(this.node.ref, "Table.GetRowHeader", "i", 0))) === "1";
  }

  async cell({ row, column }: Position): Promise<Ref | undefined> {
    const ref = await this.bus.call<Ref>(this.node.ref, "Table.GetAccessibleAt", "ii", row, this.inToolkit(column));
    return isNull(ref) ? undefined : ref;
  }

  async textOf(cell: Ref | undefined): Promise<string> {
    const { bus } = this;
    if (!cell) return "";
    if (this.isSheet) return (await bus.call<string>(cell, "Text.GetText", "ii", 0, -1)) ?? "";
    // A document names its cells by their addresses, and has their texts in paragraphs.
    if (!Grid.isOne(this.node)) return (await readParagraphs(bus, cell)) ?? "";
    const name = await readName(bus, cell);
    const parts = name ? [] : await bus.call<Ref[]>(cell, "Accessible.GetChildren");
    return name || joinParts(await Promise.all((parts ?? []).map((part) => readName(bus, part))));
  }

  async textAt(position: Position): Promise<string> {
    return this.textOf(await this.cell(position));
  }

  /** The children that are no cells. They come first. */
  async headers(): Promise<Ref[]> {
    const { node } = this;
    const { rows, columns } = this.size;
    const count = this.isSheet ? 0 : Math.min(node.count - rows * columns, columns + 1, MAX_HEADERS);
    const refs = span(0, count - 1).map((at) => this.bus.call<Ref>(node.ref, "Accessible.GetChildAtIndex", "i", at));
    return (await Promise.all(refs)).filter((ref) => ref !== undefined);
  }

  async titleOf(column: number): Promise<string> {
    const header = await this.bus.call<Ref>(this.node.ref, "Table.GetColumnHeader", "i", this.inToolkit(column));
    return readName(this.bus, header);
  }

  /** The cells in view: exactly for a sheet, and else to within a row or column. Undefined where none is. */
  async inView(): Promise<CellRange | undefined> {
    const { visible } = this.node;
    if (!visible) return undefined;
    const [x, y, width, height] = visible;
    const point = (across: number, down: number): Point => [
      Math.round(x + 1 + across * (width - 3)),
      Math.round(y + 1 + down * (height - 3)),
    ];
    // Headers, scroll bars and the space after the last cell have no cell, so a list is asked at more points.
    const points = this.isSheet
      ? [point(0, 0), point(1, 1)]
      : PROBES.flatMap((share) => [point(Math.min(0.5, 40 / width), share), point(share, Math.min(0.5, 40 / height))]);
    const space = await spaceNow(this.bus, this.node);
    const found = (await Promise.all(points.map((at) => this.around(at, visible, space)))).filter(
      (one) => one !== undefined,
    );
    if (found.length === 0) return undefined;
    const edge = (side: keyof CellRange) => found.map((range) => range[side]);
    const [top, left] = [Math.max(0, Math.min(...edge("top"))), Math.max(0, Math.min(...edge("left")))];
    const range = { top, left, bottom: Math.max(...edge("bottom")), right: Math.max(...edge("right")) };
    return clipRange(range, this.rows, this.columns);
  }

  /** The part of a cell's box that shows, below the headers. */
  async shownBox(cell: Ref, space?: Space): Promise<Box | undefined> {
    const { visible, children } = this.node;
    const box = await boxOf(this.bus, cell, space ?? (await spaceNow(this.bus, this.node)));
    if (!box || !visible) return undefined;
    const headers = children.filter((child) => !child.cell && child.visible);
    const top = Math.max(visible[1], ...headers.map((header) => header.box[1] + header.box[3]));
    return intersect(box, [visible[0], top, visible[2], visible[1] + visible[3] - top]);
  }

  private inToolkit(column: number): number {
    const { shown, columns } = this.size;
    return shown ? (shown[column] ?? columns) : column;
  }

  /** The cell at a point. For a list, widened to as many cells of its size as fit the view. */
  private async around(point: Point, [x, y, width, height]: Box, space: Space): Promise<CellRange | undefined> {
    const { bus, node } = this;
    const cell = await childAt(bus, { ref: node.ref, space }, point);
    if (!cell) return undefined;
    if (this.isSheet) return parseRange(await readName(bus, cell));
    const [index = -1, box] = await Promise.all([
      bus.call<number>(cell, "Accessible.GetIndexInParent"),
      boxOf(bus, cell, space),
    ]);
    const [row = -1, counted = -1] = await Promise.all(
      ["Table.GetRowAtIndex", "Table.GetColumnAtIndex"].map((method) => bus.call<number>(node.ref, method, "i", index)),
    );
    const column = this.size.shown?.indexOf(counted) ?? counted;
    if (row < 0 || column < 0 || !box || box[2] < 1 || box[3] < 1) return undefined;
    const fit = (room: number, size: number) => Math.max(0, Math.floor(room / size));
    return {
      top: row - fit(box[1] - y, box[3]),
      left: column - fit(box[0] - x, box[2]),
      bottom: row + fit(y + height - box[1] - box[3], box[3]),
      right: column + fit(x + width - box[0] - box[2], box[2]),
    };
  }
}
