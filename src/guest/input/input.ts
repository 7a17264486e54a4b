import { Failure, quote } from "../../base/errors.ts";
import { contains, type Point } from "../../base/geometry.ts";
import type { Arrival } from "../../injected/input/arrival.ts";
import type { Acted, Chord, Drag, Typed, WindowInfo } from "../../protocol/desktop.ts";
import { keysymOf } from "../../protocol/keysyms.ts";
import type { GuestParams } from "../../protocol/methods.ts";
import type { Browsers } from "../browser/browsers.ts";
import type { PageAt, Tab } from "../browser/tab.ts";
import type { Barrier } from "../display/barrier.ts";
import type { Compositors } from "../display/wayland/compositors.ts";
import type { Windows } from "../display/windows.ts";
import type { Connection } from "../display/x11/connection.ts";
import { Keyboard } from "./keyboard.ts";
import { endsEntry, isShortcut } from "./keys.ts";
import { Pointer, toward } from "./pointer.ts";

const APP_MS = 2000;
export const TEXT_MS = 15_000;
const PROMPT_MS = 30;
const APPROACH_PX = 2;
const HELD_MOVE_STEPS = 4;
export const UNREAD = "The input was sent, but the app has not handled it yet: it is busy or frozen.";

/** With `awaitPage: false`, the caller itself waits until a page has handled the input. */
export interface PageWait {
  awaitPage?: boolean;
}

interface ClickOptions extends PageWait {
  /** Is asked before the press, where the page says that the element to click has moved. Gives its place now. */
  relocate?(): Promise<{ point: Point; page?: PageAt }>;
}

/** The pointer is at a point. `tab` is the one whose page is there, and `arrival` its word that it has seen that. */
interface Approached {
  tab?: Tab;
  arrival?: Arrival;
}

/** Pointer and keyboard actions. Each returns once the app has handled it, or warns that it has not. */
export class Input {
  /** When an app last took keys, as `performance.now()` counts. */
  typedAt = Number.NEGATIVE_INFINITY;
  /** The same for any input, or any other action. */
  actedAt = Number.NEGATIVE_INFINITY;
  /** The name of the element that `click_element` was last given. */
  lastElement: string | undefined;
  /** Where set, it is waited for after each key that the window manager may have taken, and can abort the rest. */
  afterShortcut: (() => Promise<void>) | undefined;
  private readonly keyboard: Keyboard;
  private readonly pointer: Pointer;

  constructor(
    x: Connection,
    private readonly windows: Windows,
    private readonly barrier: Barrier,
    private readonly browsers: Browsers,
    private readonly compositors: Compositors,
  ) {
    this.keyboard = new Keyboard(x, windows, barrier, () => compositors.followKeymap());
    this.pointer = new Pointer(x, barrier);
  }

  /** `page` is the one at that point, where the caller knows it. */
  async click(
    { point, button, count, modifiers }: GuestParams<"click">,
    signal: AbortSignal,
    page?: PageAt,
    { awaitPage = true, relocate }: ClickOptions = {},
  ): Promise<Acted> {
    const freed = await this.releaseHeld(button);
    if (count > 1) await this.avoidDoubleClick(point, signal);
    const { tab, arrival } = await this.approach(point, signal, page);
    const moved = arrival?.targetMoved && (await relocate?.());
    if (moved) await this.approach(moved.point, signal, moved.page);
    const since = Date.now();
    await this.keyboard.holding(modifiers, () => this.pointer.click(button, count));
    const { warnings } = await this.handledEarly(() =>
      awaitPage
        ? tab?.received(button === 3 ? "press" : "release", since, button === 3 ? 1 : count, APP_MS)
        : undefined,
    );
    return { warnings: [...freed, ...warnings] };
  }

  /** For when every button is released from elsewhere. */
  forgetHeldButton(): void {
    this.pointer.leftHeld = false;
  }

  /** Waits until a press at `point` would not make a double click of the last one. Resolves to whether it had to. */
  avoidDoubleClick(point: Point, signal: AbortSignal): Promise<boolean> {
    return this.pointer.avoidDoubleClick(point, signal);
  }

  async move({ point }: GuestParams<"move">, signal: AbortSignal, page?: PageAt): Promise<Acted> {
    const { tab } = await (this.pointer.leftHeld ? this.moveHeld(point, signal) : this.approach(point, signal, page));
    return this.handled(() => tab?.painted());
  }

  async scroll({ point, button, notches, modifiers = [] }: GuestParams<"scroll">, signal: AbortSignal): Promise<Acted> {
    const { tab } = await this.approach(point ?? (await this.windows.pointer()), signal);
    const since = Date.now();
    await this.keyboard.holding(modifiers, async () => this.pointer.wheel(button, notches));
    return this.handledEarly(() => tab?.received("wheel", since, 1, APP_MS));
  }

  /** With `pressesFirst`, the modifiers go down after the button. */
  async drag(path: Drag, signal: AbortSignal, pressesFirst = false): Promise<Acted> {
    const freed = await this.releaseHeld(path.button);
    await this.pointer.avoidDoubleClick(path.from, signal);
    const { tab } = await this.approach(path.from, signal);
    const holding = (work: () => Promise<void>) => this.keyboard.holding(path.modifiers ?? [], work);
    const drag = (around?: typeof holding) => this.pointer.drag(path, this.stepwise(tab), signal, around);
    await (pressesFirst ? drag(holding) : holding(drag));
    const { warnings } = await this.handled(() => tab?.painted());
    return { warnings: [...freed, ...warnings] };
  }

  async leftButton({ point, down }: GuestParams<"leftButton">, signal: AbortSignal): Promise<Acted> {
    if (down === this.pointer.leftHeld) {
      const fix = down ? "Let go of it with left_mouse_up." : "Press it with left_mouse_down.";
      throw new Failure("usage", `the left button is ${down ? "down already" : "not down"}`, fix);
    }
    if (down) await this.pointer.avoidDoubleClick(point, signal);
    const { tab } = down ? await this.approach(point, signal) : await this.moveHeld(point, signal);
    this.pointer.holdLeft(down);
    return this.handled(() => tab?.painted());
  }

  type(text: string, signal: AbortSignal, wait?: PageWait): Promise<Typed> {
    const chords = Array.from(text, (character) => [keysymOf(character)]);
    return this.press(chords, signal, { patience: TEXT_MS, ...wait });
  }

  async press(
    chords: Chord[],
    signal: AbortSignal,
    { patience = APP_MS, holdMs = 0, awaitPage = true } = {},
  ): Promise<Typed> {
    const id = await this.windows.activeId();
    if (!id) {
      throw new Failure(
        "refused",
        "no window has the focus, so nothing was pressed",
        "Click a window, or start one with launch_app.",
      );
    }
    const [window, shown] = await Promise.all([
      this.windows.title(id),
      this.readyTab(id),
      this.keyboard.releaseStuck(),
      this.requireOpen(id),
    ]);
    let [since, counted] = [Date.now(), 0];
    // Chromium answers a ping once it has passed keys on, which is long before the page has them.
    const pace = async (sent: number) => {
      await this.afterShortcut?.();
      signal.throwIfAborted();
      await this.requireOpen(id, window);
      const arrived = await shown?.received("key", since, sent - counted, patience);
      [since, counted] = [Date.now(), sent];
      if (arrived !== false) return;
      throw new Failure("backend", "the page is frozen: it has stopped reading keys", "Wait, or reload it.");
    };
    // A page that has not taken in the last characters yet would act on the text without them.
    const pausesAt = (at: number) =>
      Boolean((shown && endsEntry(chords, at)) || (this.afterShortcut && isShortcut(chords[at - 1] ?? [])));
    await this.keyboard.press(chords, pace, signal, holdMs, pausesAt);
    const { warnings } = await this.handledEarly(() =>
      awaitPage ? shown?.received("key", since, chords.length - counted, patience) : undefined,
    );
    this.typedAt = performance.now();
    return { window, warnings };
  }

  /** Keys for a window that has closed would go to whichever comes next. */
  private async requireOpen(id: number, title?: string): Promise<void> {
    if (await this.windows.exists(id)) return;
    const window = title ? `the window ${quote(title)}` : "the focused window";
    throw new Failure("backend", `${window} has closed`, "Look at the screen before you go on.");
  }

  /** Moves the pointer to `point` by way of a nearby pixel, so that apps see it arrive, and waits until a page has. */
  private async approach(point: Point, signal: AbortSignal, known?: PageAt): Promise<Approached> {
    const [from, { tab, view }] = await Promise.all([
      this.windows.pointer(),
      known ? known.tab.firstPaint().then(() => known) : this.pageAt(point),
      this.keyboard.releaseStuck(),
    ]);
    signal.throwIfAborted();
    if (view?.hoverIsStale) {
      // A menu that opened under the resting pointer replays that hover at the next motion, wherever that leads.
      this.pointer.jump(toward(from, point, 1));
      await this.handled(() => tab?.painted());
    }
    const isOnPage = tab !== undefined && view !== undefined && contains(view.box, point);
    const rests = String(from) === String(point);
    // What has come under the resting pointer has not seen it arrive.
    const moves = !rests || (isOnPage && (view.hoverIsStale || !tab.hasSeenPointer));
    const move = () => {
      if (moves) this.pointer.jump(rests ? [point[0] + 1, point[1]] : toward(point, from, APPROACH_PX));
      this.pointer.jump(point);
    };
    if (isOnPage && moves) return { tab, arrival: await tab.seesArrive(move) };
    move();
    return { tab: isOnPage || !view ? tab : undefined };
  }

  private async pageAt(point: Point): Promise<Partial<PageAt>> {
    const window = await this.windows.at(point);
    const tab = window && (await this.readyTab(window));
    return { tab, view: window && (await tab?.view(window)) };
  }

  /** Moves to `to` with the left button held, and returns the tab in the window there. */
  private async moveHeld(to: Point, signal: AbortSignal): Promise<Approached> {
    const [from, window] = await Promise.all([this.windows.pointer(), this.windows.at(to)]);
    const tab = window && (await this.readyTab(window));
    if (String(from) !== String(to))
      await this.pointer.moveHeld({ from, to, steps: HELD_MOVE_STEPS }, this.stepwise(tab), signal);
    return { tab };
  }

  /** Releases the left button if it is held, since it could not be pressed again. Returns the warning for that. */
  private async releaseHeld(button: number): Promise<string[]> {
    if (button !== 1 || !this.pointer.leftHeld) return [];
    this.pointer.holdLeft(false);
    await this.handled(() => undefined);
    return ["The left button was still down, and was let go first."];
  }

  /** Returns a wait for the app to handle each step of a drag. After one time-out it stops waiting, or every step would take as long. */
  private stepwise(tab: Tab | undefined): () => Promise<void> {
    let keepsUp = true;
    return async () => {
      if (keepsUp) keepsUp = (await this.handled(() => tab?.painted())).warnings.length === 0;
    };
  }

  /** Readies a window for input, and returns the tab in front in it. */
  private async readyTab(window: number | WindowInfo): Promise<Tab | undefined> {
    await this.compositors.beforeInput(typeof window === "number" ? window : window.id);
    const tab = await this.browsers.shownIn(window);
    await tab?.firstPaint();
    await tab?.focusIfRevived();
    return tab;
  }

  /** As `handled`, but asks the page at once, so that its answer overlaps the waits for the window manager and the app. */
  private handledEarly(byPage: () => Promise<boolean> | undefined): Promise<Acted> {
    const [begun, early] = [performance.now(), byPage()];
    // The page waits only briefly for the events, so it is asked again where they were slow to reach it.
    return this.handled(() => (performance.now() - begun > PROMPT_MS ? byPage() : early));
  }

  /** Waits until the window manager, the active app and then its page have handled the input so far. */
  private async handled(byPage: () => Promise<boolean> | undefined): Promise<Acted> {
    await this.barrier.windowManager();
    const done = (await this.barrier.app(await this.windows.activeId(), APP_MS)) && (await byPage()) !== false;
    this.actedAt = performance.now();
    return { warnings: done ? [] : [UNREAD] };
  }
}
