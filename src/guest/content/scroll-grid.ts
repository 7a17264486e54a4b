// Scrolls a table to one of its cells.
import type { CellRange } from "../../base/content/cell-range.ts";
import { until } from "../../base/deadline.ts";
import type { Box, Point } from "../../base/geometry.ts";
import { boxOf } from "../atspi/node.ts";
import { has, ROLE } from "../atspi/roles.ts";
import type { Grid, Position } from "../atspi/tables/grid.ts";
import type { Actor } from "../elements/actor.ts";

const TRIES = 16;
const MAX_NOTCHES = 400;
/** What a notch of the wheel usually moves, in rows and in columns. */
const USUAL_STEP = { row: 3, column: 1 };
/** A cell of which less shows is not clicked. */
const SLIVER = 8;

const middleOf = ({ top, left, bottom, right }: CellRange): Position => ({
  row: (top + bottom) / 2,
  column: (left + right) / 2,
});

/** The part of a cell that shows, if that is enough for a click. */
export async function clickableBox(grid: Grid, position: Position): Promise<Box | undefined> {
  const cell = await grid.cell(position);
  const [shown, whole] = cell ? await Promise.all([grid.shownBox(cell), boxOf(grid.bus, cell, grid.node.space)]) : [];
  const least = (axis: 2 | 3) => (grid.isSheet ? 3 : Math.min(SLIVER, whole?.[axis] ?? 0));
  return shown && shown[2] >= least(2) && shown[3] >= least(3) ? shown : undefined;
}

/** Scrolling is animated, and may begin late. Resolves to the view once it has changed and then stayed. */
async function viewAtRest(grid: Grid, before: CellRange): Promise<CellRange> {
  let last = "";
  const rests = async () => {
    const view = await grid.inView();
    const cell = view && (await grid.cell({ row: view.bottom, column: view.left }));
    const now = JSON.stringify([view, cell && (await boxOf(grid.bus, cell, grid.node.space))]);
    const isStill = now === last && JSON.stringify(view) !== JSON.stringify(before);
    last = now;
    return isStill && view;
  };
  return (await until(rests, { ms: 1200, every: 50 })) ?? (await grid.inView()) ?? before;
}

/** GTK's scroll bar takes a position, which saves turning the wheel. Resolves to whether there is such a bar. */
async function setBar(grid: Grid, view: CellRange, row: number): Promise<boolean> {
  const bar = grid.node.parent?.children.find(({ role, states }) => role === ROLE.scrollBar && has(states, "vertical"));
  const end = bar && !grid.isSheet && (await grid.bus.get<number>(bar.ref, "Value.MaximumValue"));
  if (!bar || !end) return false;
  const shown = view.bottom - view.top + 1;
  await grid.bus.setValue(bar.ref, Math.min(1, Math.max(0, (row - shown / 2) / Math.max(1, grid.rows - shown))) * end);
  return true;
}

/** Turns the wheel at `point`. Resolves to the cell's box, or to nothing where it does not come into view. */
export async function scrollToCell(
  actor: Actor,
  grid: Grid,
  position: Position,
  point: Point,
): Promise<Box | undefined> {
  const step = { ...USUAL_STEP };
  let view = await grid.inView();
  for (let tries = 0; view && tries < TRIES; tries++) {
    const from = middleOf(view);
    const margin = grid.isSheet ? 0 : 1;
    const isBetween = position.row >= view.top + margin && position.row <= view.bottom - margin;
    const isBeside = position.column < view.left || position.column > view.right;
    const axis = step.row && (!isBetween || (!isBeside && tries === 0)) ? "row" : "column";
    const distance = position[axis] - from[axis];
    if (!step[axis]) return undefined;
    const notches = Math.min(MAX_NOTCHES, Math.max(1, Math.round(Math.abs(distance) / step[axis])));
    const byBar = tries === 0 && axis === "row" && (await setBar(grid, view, position.row));
    if (!byBar) await actor.wheel(point, Math.sign(distance) * notches, axis === "column");
    view = await viewAtRest(grid, view);
    const box = await clickableBox(grid, position);
    if (box) return box;
    if (!byBar) step[axis] = Math.abs(middleOf(view)[axis] - from[axis]) / notches;
  }
  return undefined;
}
