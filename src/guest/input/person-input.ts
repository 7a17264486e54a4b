import { abortable } from "../../base/deadline.ts";
import { PERSON_MS } from "../../base/timeouts.ts";
import type { Chord } from "../../protocol/desktop.ts";
import { KEYSYM, keysymOf } from "../../protocol/keysyms.ts";
import type { Gesture } from "../../protocol/viewing.ts";
import type { Browsers } from "../browser/browsers.ts";
import type { Barrier } from "../display/barrier.ts";
import type { Clipboard } from "../display/clipboard.ts";
import type { Compositors } from "../display/wayland/compositors.ts";
import type { Windows } from "../display/windows.ts";
import type { Connection } from "../display/x11/connection.ts";
import { Keyboard } from "./keyboard.ts";
import { PersonClipboard, type Progress } from "./person-clipboard.ts";
import { Pointer } from "./pointer.ts";

/** With Control, these copy: C, X and Insert. */
const COPY_KEYS = [keysymOf("c"), keysymOf("x"), 0xff63];

const copies = (chord: Chord) => chord.includes(KEYSYM.Control_L) && COPY_KEYS.includes(chord.at(-1) ?? 0);

/** A person's input from the live view. They see the screen, so it waits for the app only where the order is at stake. */
export class PersonInput {
  private readonly keyboard: Keyboard;
  private readonly pointer: Pointer;
  private readonly clipboard: PersonClipboard;
  /** The keys that no page has confirmed yet. */
  private sent = { since: 0, count: 0 };

  constructor(
    x: Connection,
    private readonly windows: Windows,
    private readonly barrier: Barrier,
    private readonly browsers: Browsers,
    clipboard: Clipboard,
    private readonly compositors: Compositors,
  ) {
    this.keyboard = new Keyboard(x, windows, barrier, () => compositors.followKeymap());
    this.pointer = new Pointer(x, barrier);
    this.clipboard = new PersonClipboard(clipboard, compositors, (signal) => abortable(this.progress(), signal));
  }

  async perform(gesture: Gesture, signal: AbortSignal): Promise<void> {
    if (gesture.kind === "keys") return this.press(gesture.chords, signal);
    if (gesture.kind === "away") return this.clipboard.preferOwn();
    if (gesture.kind === "paste")
      return this.clipboard.paste(gesture.text, () => this.press([gesture.chord], signal), signal);
    this.pointer.jump(gesture.point);
    if (gesture.kind === "move") return;
    await this.keyboard.holding(gesture.modifiers, async () => {
      if (gesture.kind === "wheel") this.pointer.wheel(gesture.button, gesture.notches);
      else this.pointer.setButton(gesture.button, gesture.down);
    });
    // The window manager holds a click back while it moves the focus, and keys would overtake it.
    if (gesture.kind === "button") await this.barrier.windowManager();
  }

  async releaseInput(signal: AbortSignal): Promise<void> {
    // The server drops the release of a button that is not down.
    for (const button of [1, 2, 3]) this.pointer.setButton(button, false);
    await this.keyboard.releaseStuck();
    await this.clipboard.release(signal);
    this.sent.count = 0;
  }

  private async press(chords: Chord[], signal: AbortSignal): Promise<void> {
    await this.compositors.beforeInput((await this.windows.activeId()) ?? 0);
    if (chords.some(copies)) this.clipboard.noteCopyKey();
    const { since, count } = this.sent;
    this.sent = { since: count ? since : Date.now(), count: count + chords.length };
    await this.keyboard.press(chords, async () => {}, signal);
  }

  private async progress(): Promise<Progress> {
    const window = await this.windows.activeId();
    if (!(await this.barrier.app(window, PERSON_MS.paste))) return "frozen";
    const tab = window && (await this.browsers.shownIn(window));
    if (!tab) return "handled";
    // A browser answers for its window long before a busy page has the keys.
    if (!(await tab.received("key", this.sent.since, this.sent.count, PERSON_MS.paste))) return "frozen";
    this.sent.count = 0;
    return "confirmed";
  }
}
