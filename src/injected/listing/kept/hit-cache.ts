// Hit tests are much of a scan's cost, so their answers are kept from scan to scan, but for where something has changed.
import type { Box } from "../../../base/geometry.ts";
import { elementAt } from "../../dom/tree.ts";
import type { HitTest } from "../../dom/visibility.ts";
import type { Changes } from "./changes.ts";

const answers = new Map<string, { x: number; y: number; top?: Element | null; all?: Element[] }>();

/** Returns the hit test for one scan. */
export function cachedHitTest(changes: Changes): HitTest {
  for (const [key, { x, y }] of answers) {
    const surrounds = ([left, top, width, height]: Box) =>
      x >= left - 1 && y >= top - 1 && x <= left + width && y <= top + height;
    if (changes?.boxes.some(surrounds) ?? true) answers.delete(key);
  }

  const at = (x: number, y: number) => {
    const answer = answers.get(`${x} ${y}`) ?? { x, y };
    answers.set(`${x} ${y}`, answer);
    return answer;
  };
  return {
    elementAt(x, y) {
      const answer = at(x, y);
      answer.top ??= elementAt(x, y);
      return answer.top;
    },
    elementsAt(root, x, y) {
      if (root !== document) return root.elementsFromPoint(x, y);
      const answer = at(x, y);
      answer.all ??= root.elementsFromPoint(x, y);
      return answer.all;
    },
  };
}
