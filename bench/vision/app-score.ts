// Scores what is found and named in the pixels of real apps, against their accessibility trees.
import { area, type Box, center, contains } from "../../src/base/geometry.ts";
import type { ScreenElement } from "../../src/protocol/elements.ts";
import { grown } from "../../src/vision/image/grid.ts";
import type { PixelElement } from "../../src/vision/reading.ts";
import { NO_NAME } from "../../training/names.ts";
import MEANINGS from "./app-icons.json" with { type: "json" };
import type { AppScreen } from "./app-screens.ts";
import type { Named } from "./icon-score.ts";

/** A button with a picture has a name too, so it is told by its shape. */
const isSquare = ({ type, box }: ScreenElement) =>
  /^(button|checkbox|radio)$/.test(type) && box[2] <= 1.5 * box[3] && box[2] >= 14;

/** The icon buttons of an app's main window, with what each means. */
export function iconButtons({ name, app, frame, controls }: AppScreen): Named[] {
  const buttons = name === app ? controls.filter((one) => one.interactive && isSquare(one)) : [];
  return buttons.flatMap((button) => {
    const [, truth = NO_NAME] =
      Object.entries<string>(MEANINGS[app] ?? {}).find(([key]) => {
        const [start, nth] = key.split("#");
        const namesakes = buttons.filter(({ label }) => label.startsWith(start));
        return nth ? namesakes[Number(nth) - 1] === button : namesakes.includes(button);
      }) ?? [];
    const [meaning, ...parts] = truth.split("|");
    return meaning === "?" ? [] : [{ title: button.label, meaning, parts, frame, box: button.box }];
  });
}

/** The largest icon that pixels show on a button. */
export const iconOn = (button: Box, seen: PixelElement[]): PixelElement | undefined =>
  seen
    .filter(({ type, box }) => type === "icon" && contains(button, center(box)))
    .sort((a, b) => area(b.box) - area(a.box))[0];

/** How many controls of a type the tree has, how many of them pixels show as that, and how many they show that are none. */
export function fieldCounts({ controls }: AppScreen, found: { box: Box }[], type: string) {
  const all = controls.filter((one) => one.type === type);
  const wanted = all.filter((one) => (type === "input" ? !one.value && one.box[3] <= 48 : !isSquare(one)));
  const isOn = (control: ScreenElement, { box }: { box: Box }) => contains(grown(control.box, 2), center(box));
  return {
    real: wanted.length,
    hit: wanted.filter((control) => found.some((one) => isOn(control, one))).length,
    false: found.filter((one) => !all.some((control) => isOn(control, one))).length,
  };
}
