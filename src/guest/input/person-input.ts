import { dropped } from "../../base/debug.ts";
import type { Chord } from "../../protocol/desktop.ts";
import type { Gesture } from "../../protocol/viewing.ts";
import type { Barrier } from "../display/barrier.ts";
import type { Clipboard } from "../display/clipboard.ts";
import type { Compositors } from "../display/wayland/compositors.ts";
import type { Windows } from "../display/windows.ts";
import type { Connection } from "../display/x11/connection.ts";
import { Keyboard } from "./keyboard.ts";
import { Pointer } from "./pointer.ts";

const BUTTON_PRESS = 4;
const BUTTON_RELEASE = 5;

/** A person's input from the live view. They see the screen, so nothing waits for the app as an agent's input does. */
export class PersonInput {
  private readonly keyboard: Keyboard;
  private readonly pointer: Pointer;
  private pasted: { text: string; before: string } | undefined;

  constructor(
    private readonly x: Connection,
    private readonly windows: Windows,
    barrier: Barrier,
    private readonly clipboard: Clipboard,
    private readonly compositors: Compositors,
  ) {
    this.keyboard = new Keyboard(x, windows, barrier, () => compositors.followKeymap());
    this.pointer = new Pointer(x, barrier);
  }

  async perform(gesture: Gesture, signal: AbortSignal): Promise<void> {
    const press = async (chords: Chord[]) => {
      await this.compositors.beforeInput((await this.windows.activeId()) ?? 0);
      await this.keyboard.press(chords, async () => {}, signal);
    };
    if (gesture.kind === "keys") return press(gesture.chords);
    if (gesture.kind === "paste") {
      this.pasted = { text: gesture.text, before: this.pasted?.before ?? (await this.held()) ?? "" };
      await this.hold(gesture.text);
      return press([gesture.chord]);
    }
    this.pointer.jump(gesture.point);
    if (gesture.kind === "move") return;
    await this.keyboard.holding(gesture.modifiers, async () => {
      if (gesture.kind === "wheel") this.pointer.wheel(gesture.button, gesture.notches);
      else this.button(gesture.down ? BUTTON_PRESS : BUTTON_RELEASE, gesture.button);
    });
  }

  async releaseInput(): Promise<void> {
    // The server drops the release of a button that is not down.
    for (const button of [1, 2, 3]) this.button(BUTTON_RELEASE, button);
    await this.keyboard.releaseStuck();
    const { pasted } = this;
    this.pasted = undefined;
    // It may be a password. What they have copied inside since then is meant to stay.
    if (pasted && ((await this.held()) ?? pasted.text) === pasted.text) await this.hold(pasted.before);
  }

  private async held(): Promise<string | undefined> {
    await this.compositors.collect().catch(dropped("reading a Wayland app's clipboard"));
    return (await this.clipboard.get().catch(dropped("reading the clipboard")))?.text;
  }

  private async hold(text: string): Promise<void> {
    await this.clipboard.set(text);
    await this.compositors.spread();
  }

  private button(type: number, button: number): void {
    this.x.extensions.xtest.FakeInput(type, button, 0, 0, 0, 0);
  }
}
