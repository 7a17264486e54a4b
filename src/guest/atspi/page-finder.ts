import type { Box, Point } from "../../base/geometry.ts";
import { SLACK_PX } from "../browser/view.ts";
import { ROLE } from "./roles.ts";
import { type Accessible, ancestors } from "./tree.ts";

/** The narrowest that a device is drawn, and how far rounding moves its sides. */
const LEAST_PX = 80;
const ROUNDING_PX = 1.5;

/** A web document in a bubble is the browser's own, as its print preview is. */
const isInBubble = (node: Accessible) =>
  [...ancestors(node)].some(({ role, parent }) => parent && (role === ROLE.frame || role === ROLE.dialog));

/** A node's descendants, without what is in web documents. */
const below = ({ children }: Accessible): Accessible[] =>
  children.flatMap((child) => [child, ...(child.role === ROLE.documentWeb ? [] : below(child))]);

/** Finds, in the tree of a browser's window, the page that is read through its driver. */
export class PageFinder {
  box: Box | undefined;

  /** `size` is the one that the page gives. Without it, every web document of a tab counts. */
  constructor(private readonly size: Point | undefined) {}

  isPage(node: Accessible): boolean {
    const { box, parent, role } = node;
    if (!this.size) return role === ROLE.documentWeb && !isInBubble(node);
    const [width, height] = this.size;
    if (!parent || Math.abs(box[2] - width) > SLACK_PX || Math.abs(box[3] - height) > SLACK_PX) return false;
    this.box = box;
    return true;
  }

  /**
   * Where no part had the page's size: an emulated device is drawn at another scale, so it is the part with that shape.
   * One that is cut off has no such shape, and is the document that lies on DevTools' own. Its children are dropped.
   */
  findScaled(tree: Accessible): void {
    if (this.box || !this.size) return;
    const [width, height] = this.size;
    const hasShape = ({ box }: Accessible) =>
      box[2] >= LEAST_PX && Math.abs(box[2] * height - box[3] * width) <= Math.max(width, height) * ROUNDING_PX;
    const parts = below(tree).filter((node) => node.visible && !isInBubble(node));
    const documents = parts.filter(({ role }) => role === ROLE.documentWeb);
    const page = documents.findLast(hasShape) ?? parts.findLast(hasShape) ?? documents.slice(1).at(-1);
    if (page) [this.box, page.children] = [page.box, []];
  }
}
