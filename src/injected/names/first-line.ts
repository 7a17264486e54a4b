// An option or a link often has its name on one line, and a description below that.
import { boxesOf } from "../dom/boxes.ts";
import { isSecret } from "../dom/states.ts";
import { tidy } from "../dom/text.ts";
import { childrenOf } from "../dom/tree.ts";

const MAX_NODES = 100;

/** The text above the first line break that the page has made itself; empty where there is none. Wrapping is no break. */
export function firstLine(root: Element): string {
  let [text, bottom, visited, apart] = ["", Number.NEGATIVE_INFINITY, 0, false];
  /** True once the next line has been reached. */
  function add(node: Node): boolean {
    if (++visited > MAX_NODES) return false;
    if (node instanceof Text) {
      const boxes = node.data.trim() ? boxesOf(node) : [];
      const [first, last] = [boxes[0], boxes.at(-1)];
      if (first && apart && tidy(text) && first[1] + first[3] / 2 > bottom) return true;
      text += `${apart ? " " : ""}${node.data}`;
      if (last) [bottom, apart] = [Math.max(bottom, last[1] + last[3]), false];
    }
    if (!(node instanceof Element)) return false;
    const style = getComputedStyle(node);
    if (style.display === "none" || style.visibility === "hidden" || isSecret(node, style)) return false;
    const isBlock = node.localName === "br" || !/^(inline|contents)/.test(style.display);
    apart ||= isBlock;
    if (childrenOf(node).some(add)) return true;
    apart ||= isBlock;
    return false;
  }
  return add(root) ? tidy(text) : "";
}
