import { sleep } from "../../base/deadline.ts";
import { Failure } from "../../base/errors.ts";
import type { Point } from "../../base/geometry.ts";
import type { Acted, Chord, Target } from "../../protocol/desktop.ts";
import { KEYSYM } from "../../protocol/keysyms.ts";
import type { Browsers } from "../browser/browsers.ts";
import type { Arranger } from "../display/arrange.ts";
import type { Windows } from "../display/windows.ts";
import { type Input, UNREAD } from "../input/input.ts";
import { NativeTarget } from "./native-target.ts";
import { PageTarget } from "./page-target.ts";
import type { Scene } from "./scene.ts";
import type { Reachable, Spot } from "./target.ts";

const TRIES = 6;
/** A form enables its button a moment after it was typed into. */
export const VALIDATION_MS = 1000;
const [WHEEL_UP, WHEEL_DOWN] = [4, 5];
const SELECT_ALL: Chord = [KEYSYM.Control_L, 0x61];
export const KEY = {
  BackSpace: 0xff08,
  Tab: KEYSYM.Tab,
  Escape: 0xff1b,
  Home: 0xff50,
  Left: 0xff51,
  Right: 0xff53,
  Down: 0xff54,
  Return: KEYSYM.Return,
};

/** The parts of the desktop that an action on an element uses. */
export interface ActorParts {
  scene: Scene;
  browsers: Browsers;
  input: Input;
  windows: Windows;
  arranger: Arranger;
}

/** The hands for one action on elements. It gathers the warnings of all its steps. */
export class Actor implements Acted {
  readonly warnings: string[] = [];
  /** The title of the window that got the last keys. */
  window: string | null = null;

  constructor(
    private readonly parts: ActorParts,
    readonly signal: AbortSignal,
  ) {}

  find({ key, name }: Target): PageTarget | NativeTarget {
    const { scene, browsers, input } = this.parts;
    const wheel = (point: Point, notches: number) =>
      input.scroll({ point, button: notches > 0 ? WHEEL_DOWN : WHEEL_UP, notches: Math.abs(notches) }, this.signal);
    return key.startsWith("dom ")
      ? PageTarget.byKey(scene, browsers, key, name)
      : new NativeTarget(scene, wheel, key, name);
  }

  async click(target: Reachable, button = 1): Promise<Spot> {
    const { input } = this.parts;
    for (let tries = 0; tries < TRIES; tries++) {
      using _ = { [Symbol.dispose]: () => target.withdraw?.() };
      if (target instanceof PageTarget && (tries > 0 || !target.judgesAlone))
        await input.move(await this.aim(target), this.signal);
      const spot = await this.aim(target);
      const since = Date.now();
      this.note(await input.click({ point: spot.point, button, count: 1, modifiers: [] }, this.signal, spot.page));
      const outcome = await target.outcome(since);
      if (outcome === "unread") this.warnings.push(UNREAD);
      if (outcome === "slid")
        this.warnings.push("It moved between the press and the release, so the click may not have counted.");
      if (outcome === "lost") {
        const error = `the pointer clicked at ${spot.point}, but the page did not get it: an open menu or bubble of the browser took the click`;
        throw new Failure("refused", error, "That has probably closed it. Look, then try again.", { cause: "covered" });
      }
      if (outcome !== "kept") return spot;
      await input.afresh(spot.point, this.signal);
    }
    throw new Failure(
      "refused",
      `${target.name} keeps moving, so it was not clicked`,
      "Call wait_for_stable, then try again.",
    );
  }

  private async aim(target: Reachable): Promise<Spot> {
    for (; ; await sleep(50, this.signal)) {
      const patient = performance.now() - this.parts.input.typedAt < VALIDATION_MS;
      try {
        return await target.locate(true);
      } catch (cause) {
        if (!patient || Failure.from(cause).details.cause !== "disabled") throw cause;
      }
    }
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

  async press(...chords: Chord[]): Promise<void> {
    const typed = await this.parts.input.press(chords, this.signal);
    this.window = this.note(typed).window;
  }

  selectAll(): Promise<void> {
    return this.press(SELECT_ALL);
  }

  /** Replaces the selection. */
  async type(text: string): Promise<void> {
    if (text === "") return this.press([KEY.BackSpace]);
    this.window = this.note(await this.parts.input.type(text, this.signal)).window;
  }

  private note<Result extends Acted>(result: Result): Result {
    this.warnings.push(...result.warnings);
    return result;
  }
}
