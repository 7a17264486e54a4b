import { byId, make } from "../dom.ts";
import { type LiveScreen, MAX_STEPS } from "../screen.ts";
import { describe } from "../steps.ts";
import type { View } from "../view.ts";

/** The actions of the instance on show, the latest first. */
export function showFeed(view: View): void {
  const list = byId("feed");
  /** Whose steps are in the list, and the last of them. */
  let listed: { screen?: LiveScreen; step: number } = { step: 0 };
  view.onChange(() => {
    const { chosen } = view;
    if (listed.screen !== chosen) {
      list.replaceChildren();
      listed = { screen: chosen, step: 0 };
    }
    for (const step of chosen?.steps.filter((one) => one.step > listed.step) ?? []) {
      list.prepend(make("li", "step", ...describe(step)));
      listed.step = step.step;
    }
    while (list.children.length > MAX_STEPS) list.lastChild?.remove();
  });
}
