// A node of an accessibility tree, and its positions: as its toolkit gives them, and as they are on the screen.
import type { Box, Point } from "../../base/geometry.ts";
import { type AccessibilityBus, isNull, type Ref } from "./bus.ts";

// AtspiCoordType.
const SCREEN = 0;
const WINDOW = 1;

export interface Space {
  /** What is added to the positions that the toolkit gives, to make them the screen's. */
  origin: Point;
  /** The toolkit knows only positions within its window. */
  relative: boolean;
}

export interface Position {
  row: number;
  column: number;
}

/** As the toolkit counts. */
export interface GridSize {
  rows: number;
  columns: number;
  /** The columns that are shown, where some are hidden. */
  shown?: number[];
}

/** The parts of a sheet's formula bar, while that is shown. */
export interface FormulaBar {
  /** The field that names the selection, and goes to an address that is typed into it. */
  nameBox?: Ref;
  inputLine?: Ref;
}

export interface Accessible {
  ref: Ref;
  role: number;
  name: string;
  states: number;
  /** On the screen. GTK 3 gives no position for what is scrolled out of view, so that may be far off it. */
  box: Box;
  /** What scrolling leaves of the box; undefined where that is nothing. */
  visible: Box | undefined;
  parent?: Accessible;
  /** Its index among all its parent's children, shown or not. */
  index: number;
  /** How many children it has, shown or not. */
  count: number;
  children: Accessible[];
  space: Space;
  /** Set for a table whose cells are asked for by row and column, and for those cells. */
  grid?: { size: GridSize; isSheet: boolean };
  cell?: Position;
  /** Set for a sheet that was read without the controls around it. */
  formulaBar?: FormulaBar;
  /** It has too many children, so only those in view were read. */
  sampled?: boolean;
}

const typeOf = ({ relative }: Space) => (relative ? WINDOW : SCREEN);
const onScreen = (box: Box | undefined, { origin }: Space): Box | undefined =>
  box && [box[0] + origin[0], box[1] + origin[1], box[2], box[3]];

export const boxOf = async (bus: AccessibilityBus, ref: Ref, space: Space): Promise<Box | undefined> =>
  onScreen(await bus.call<Box>(ref, "Component.GetExtents", "u", typeOf(space)), space);

/** The box around a part of a node's text. */
export const textBoxOf = async (bus: AccessibilityBus, ref: Ref, space: Space, start: number, end: number) =>
  onScreen(await bus.call<Box>(ref, "Text.GetRangeExtents", "iiu", start, end, typeOf(space)), space);

export async function childAt(
  bus: AccessibilityBus,
  { ref, space }: { ref: Ref; space: Space },
  [x, y]: Point,
): Promise<Ref | undefined> {
  const [left, top] = space.origin;
  const found = await bus.call<Ref>(ref, "Component.GetAccessibleAtPoint", "iiu", x - left, y - top, typeOf(space));
  return isNull(found) || found?.[1] === ref[1] ? undefined : found;
}

/** A node's space as it is now. LibreOffice shifts all its positions when it first gets input, though nothing moves. */
export async function spaceNow(bus: AccessibilityBus, { ref, box, space }: Accessible): Promise<Space> {
  const [x, y] = (await boxOf(bus, ref, space)) ?? box;
  return { ...space, origin: [space.origin[0] + box[0] - x, space.origin[1] + box[1] - y] };
}
