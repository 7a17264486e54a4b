import { sleep, until } from "../../base/deadline.ts";
import { covered } from "../../base/element-errors.ts";
import { Failure } from "../../base/errors.ts";
import type { Point } from "../../base/geometry.ts";
import { PAGE_MS } from "../../base/timeouts.ts";
import type { Acted, Chord, Typed } from "../../protocol/desktop.ts";
import type { Arranger } from "../display/arrange.ts";
import type { Windows } from "../display/windows.ts";
import { type Input, type PageWait, UNREAD } from "../input/input.ts";
import { KEYS } from "../input/keys.ts";
import type { Clickable, ClickPoint } from "./target.ts";

const TRIES = 6;
const TOOLTIP_MS = 1500;
/** The button after each turns the other way. */
const [WHEEL_UP, WHEEL_LEFT] = [4, 6];

export type Press = { button: number; count: number; modifiers: Chord };
const ONE_LEFT_CLICK: Press = { button: 1, count: 1, modifiers: [] };

/** The parts of the desktop that send input. */
export interface ActorParts {
  input: Input;
  windows: Windows;
  arranger: Arranger;
}

/** Sends the real input of one action on elements, and gathers the warnings of all its steps. */
export class Actor implements Acted {
  readonly warnings: string[] = [];
  /** The title of the window that got the last keys. */
  window: string | null = null;
  /** Whether a click or a key has reached an app. */
  hasActed = false;
  /** Whether its clicks must not count as the second half of a double click. */
  clicksApart = false;

  constructor(
    private readonly parts: ActorParts,
    readonly signal: AbortSignal,
  ) {}

  /** Clicks an element, and tries again where something else came under the pointer. */
  async click(target: Clickable, press: Press = ONE_LEFT_CLICK): Promise<ClickPoint> {
    for (let tries = 0; tries < TRIES; tries++) {
      const { at, outcome } = await this.clickOnce(target, press, tries > 0 || target.needsHoverFirst === true);
      this.hasActed ||= outcome !== "blocked";
      if (outcome === "unhandled") this.warnings.push(UNREAD);
      if (outcome === "moved")
        this.warnings.push(
          "It moved or was replaced between the press and the release, so the click may not have counted.",
        );
      if (outcome === "lost") {
        const error = `the pointer clicked at ${at.point}, but the page did not get it: an open menu or bubble of the browser took the click`;
        throw new Failure("refused", error, "That has probably closed it. Look, then try again.", { cause: "covered" });
      }
      if (outcome !== "blocked") return at;
      await this.parts.input.avoidDoubleClick(at.point, this.signal);
    }
    throw new Failure(
      "refused",
      `${target.name} keeps moving, so it was not clicked`,
      "Call wait_for_stable, then try again.",
    );
  }

  /** As `click`, but never as the second half of a double click. */
  async clickAfresh(target: Clickable, press?: Press): Promise<ClickPoint> {
    await this.parts.input.avoidDoubleClick((await target.locate()).point, this.signal);
    return this.click(target, press);
  }

  /** Turns the wheel at a point. Positive is down, or with `sideways` to the right. */
  async wheel(point: Point, notches: number, sideways = false): Promise<void> {
    const button = (sideways ? WHEEL_LEFT : WHEEL_UP) + Number(notches > 0);
    await this.parts.input.scroll({ point, button, notches: Math.abs(notches) }, this.signal);
  }

  /** Whether the window in this layer is the one that gets keys. */
  async isActive(layer: number): Promise<boolean> {
    const { windows } = this.parts;
    const [layers, active] = await Promise.all([windows.layers(), windows.activeId()]);
    return layers.some(({ id, window }) => id === layer && window?.id === active);
  }

  /** Gives the keyboard to the window that shows at a point. */
  async activate(point: Point): Promise<void> {
    const window = await this.parts.windows.at(point);
    if (window) await this.parts.arranger.focus(window.id);
  }

  async press(chords: Chord[], wait?: PageWait): Promise<void> {
    this.noteKeys(await this.parts.input.press(chords, this.signal, wait));
  }

  /** Replaces the selection. Resolves to the number of keys that were pressed. */
  async type(text: string, wait?: PageWait): Promise<number> {
    if (text === "") await this.press([KEYS.BackSpace], wait);
    else this.noteKeys(await this.parts.input.type(text, this.signal, wait));
    return [...text].length || 1;
  }

  private async clickOnce(target: Clickable, press: Press, hoverFirst: boolean) {
    const { input } = this.parts;
    let checked = false;
    try {
      if (hoverFirst) {
        const { point, page } = await this.locateEnabled(target);
        await input.move({ point }, this.signal, page);
      }
      let [at, since] = [await this.locateEnabled(target), Date.now()];
      const relocate = async () => {
        [at, since] = [await this.locateEnabled(target), Date.now()];
        return at;
      };
      if (this.clicksApart && (await input.avoidDoubleClick(at.point, this.signal))) await relocate();
      await this.dismissTooltip(target, at.point);
      const click = { point: at.point, ...press };
      const { warnings } = await input.click(click, this.signal, at.page, { awaitPage: !target.awaitsClick, relocate });
      this.warnings.push(...warnings);
      const outcome = (await target.clickOutcome?.(since)) ?? "hit";
      checked = outcome !== "lost" && outcome !== "unhandled";
      return { at, outcome };
    } finally {
      // The page must not take a person's next press for this one.
      if (!checked) target.cancelClick?.();
    }
  }

  /** A tooltip that lies over the point would take the click. It goes once the pointer has left what it is about. */
  private async dismissTooltip({ name }: Clickable, point: Point): Promise<void> {
    const { input, windows } = this.parts;
    if (!(await windows.hasTooltipAt(point))) return;
    await input.move({ point }, this.signal);
    const isGone = async () => !(await windows.hasTooltipAt(point));
    if (!(await until(isGone, { ms: TOOLTIP_MS, signal: this.signal })))
      throw covered(name, "a tooltip that stays", "Move the pointer elsewhere with move_mouse.");
  }

  /** Just after typing, a disabled control is waited for: a form checks its fields a moment later. */
  private async locateEnabled(target: Clickable): Promise<ClickPoint> {
    for (; ; await sleep(50, this.signal)) {
      const justTyped = performance.now() - this.parts.input.typedAt < PAGE_MS.validation;
      try {
        return await target.locate(true);
      } catch (cause) {
        if (!justTyped || Failure.from(cause).details.cause !== "disabled") throw cause;
      }
    }
  }

  private noteKeys({ window, warnings }: Typed): void {
    this.window = window;
    this.hasActed = true;
    this.warnings.push(...warnings);
  }
}
