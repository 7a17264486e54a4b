import type { Tree } from "./tree.ts";

export type HitMemo = ReturnType<typeof pageHitMemo>;

/** Hit tests are most of a scan's cost. Their answers are kept from scan to scan while the page lies as it did. */
export function pageHitMemo(tree: Tree) {
  const answers = new Map<number, Element | null>();
  let layout: unknown[] = [];
  let mutated = true;
  // It goes off at the first change, so that a busy page pays nothing for it.
  const observer = new MutationObserver(() => {
    mutated = true;
    observer.disconnect();
  });

  /** `seen` is each element in view, with its box and visibility. Returns the hit test for one scan. */
  return (seen: unknown[]) => {
    const now = [...seen, tree.focused(), [...document.querySelectorAll(":hover")].at(-1)];
    const moving = document.getAnimations().some(({ playState }) => playState === "running");
    if (
      mutated ||
      moving ||
      observer.takeRecords().length ||
      now.length !== layout.length ||
      now.some((one, at) => one !== layout[at])
    )
      answers.clear();
    [layout, mutated] = [now, moving];
    observer.observe(document, { subtree: true, childList: true, attributes: true });
    return (x: number, y: number): Element | null => {
      const key = y * 0x10000 + x;
      if (!answers.has(key)) answers.set(key, tree.elementAt(x, y));
      return answers.get(key) ?? null;
    };
  };
}
