// Lists whose entries have no element of their own: the lines of a CSS grid, or those between `<br>`s.
import type { Box } from "../../base/geometry.ts";
import { boundingBox, boxesOf } from "../dom/boxes.ts";
import { memoized } from "../dom/memo.ts";
import { childrenOf, parentOf } from "../dom/tree.ts";
import { findBelow, isControl, kindOf, sameMake } from "./container-kinds.ts";
import { controlType } from "./listed.ts";

const MAX_CHILDREN = 5000;
/** How many siblings on each side are looked at for the next entry. */
const MAX_BETWEEN = 8;

interface Line {
  nodes: Node[];
  box: Box;
  /** Text that wraps is prose. */
  wraps: boolean;
  before?: Line;
  after?: Line;
}

const linesIn = memoized((parent) => {
  const lines = new Map<Node, Line>();
  const children = childrenOf(parent);
  let line: Line | undefined;
  for (const node of children.length < 4 ? [] : children.slice(0, MAX_CHILDREN)) {
    const boxes = node instanceof Element || (node instanceof Text && node.data.trim()) ? boxesOf(node) : [];
    if (boxes.length === 0) continue;
    const box = boundingBox(boxes);
    const starts = parent.localName === "dl" ? node.nodeName === "DT" : line && box[1] >= line.box[1] + line.box[3] - 2;
    if (!line || starts) {
      line = { nodes: [], box, wraps: false, before: line };
      if (line.before) line.before.after = line;
    }
    line.nodes.push(node);
    line.box = boundingBox([line.box, box]);
    line.wraps ||= boxes.length > 1;
    lines.set(node, line);
  }
  return lines;
});

const controlsIn = (node: Node) =>
  isControl(node) ? [node] : node instanceof Element ? findBelow(node, isControl, 1) : [];
const typeOf = (control: Node) => (control instanceof Element && controlType(control)) || "";

/** The nodes of the row that a node lies in, where its parent holds several rows' nodes side by side. */
export function flatRowOf(node: Node): Node[] | undefined {
  const parent = parentOf(node);
  const line = parent && linesIn(parent).get(node);
  if (!line || line.wraps || line.nodes.length < 2) return undefined;
  const { nodes, before, after } = line;
  const isLike = (other?: Line) => other && other.nodes.length > 1 && other.nodes[0]?.nodeName === nodes[0]?.nodeName;
  if (!isLike(before) && !isLike(after)) return undefined;
  // It is neither a form's field with its label, nor a bar of buttons, nor a row of cards.
  const acts = nodes.flatMap(controlsIn).some((one) => /^(button|link|icon|checkbox|radio)$/.test(typeOf(one)));
  const isNamed = nodes.some((one) => one.textContent?.trim() && controlsIn(one).every((c) => typeOf(c) === "link"));
  return acts && isNamed && !nodes.some((one) => one instanceof Element && kindOf(one)) ? nodes : undefined;
}

/** Whether it is one of at least three that are built alike and stand below each other. */
export function isInList(element: Element): boolean {
  if (element.matches("p, h1, h2, h3, h4, h5, h6")) return false;
  const { left, top, height } = element.getBoundingClientRect();
  let alike = 0;
  for (const side of ["previousElementSibling", "nextElementSibling"] as const) {
    for (let other = element[side], seen = 0; other && seen < MAX_BETWEEN; other = other[side], seen++) {
      const box = sameMake(element, other) && other.getBoundingClientRect();
      if (box && box.top !== top && Math.abs(box.left - left) < 2 && Math.abs(box.height - height) < 2) alike++;
    }
  }
  return alike >= 2;
}
