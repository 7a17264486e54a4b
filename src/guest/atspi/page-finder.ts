import type { Box, Point } from "../../base/geometry.ts";
import { ROLE } from "./roles.ts";
import { type Accessible, ancestors } from "./tree.ts";

/** How far the tree's size of a page may be from the page's own. */
const SLACK_PX = 3;

/** A web document in a bubble is the browser's own, as its print preview is. */
const isInBubble = (node: Accessible) =>
  [...ancestors(node)].some(({ role, parent }) => parent && (role === ROLE.frame || role === ROLE.dialog));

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
}
