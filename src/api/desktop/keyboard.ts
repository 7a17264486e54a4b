import type { Chord } from "../../protocol/desktop.ts";
import { KEYSYM } from "../../protocol/keysyms.ts";
import { Action } from "../action.ts";
import type { Call } from "../call.ts";
import type { ObserveOptions } from "../screen/observation.ts";
import { pageOfText } from "../tokens.ts";

/** The keysyms of function keys, arrows and modifiers. */
const isCommandKey = (keysym: number) => keysym >= 0xfe00 && keysym <= 0xffff;
const editsText = ([key = 0, ...others]: Chord) =>
  others.length === 0 && (key === KEYSYM.BackSpace || !isCommandKey(key));

/** Keys for whichever window has the focus, and the instance's clipboard. */
export class Keyboard {
  constructor(private readonly call: Call) {}

  type({ text, ...after }: { text: string } & ObserveOptions) {
    return Action.run(this.call, { ...after, typed: true }, async (action) => {
      const { window } = await action.perform("type", { text });
      return { detail: `typed ${[...text].length} characters`, method: "keys", window };
    });
  }

  press({ keys: { words, chords }, ...after }: { keys: { words: string[]; chords: Chord[] } } & ObserveOptions) {
    return Action.run(this.call, { ...after, typed: chords.some(editsText) }, async (action) => {
      const { window } = await action.perform("press", { chords });
      return { detail: `pressed ${words.length === 1 ? words[0] : `${words.length} chords`}`, keys: words, window };
    });
  }

  async setClipboard(text: string) {
    if (!text.isWellFormed()) this.call.warnings.push("A lone surrogate was replaced by U+FFFD.");
    await this.call.act("setClipboard", { text: text.toWellFormed() });
    return { set: true, length: pageOfText(text, 0, 0).length };
  }

  async readClipboard(offset: number) {
    const held = await this.call.ask("clipboard", {});
    if (held.cut) this.call.warnings.push("The clipboard holds more than 16 MB, and only that much was read.");
    return { ...pageOfText(held.text, offset), empty: held.text === "" };
  }
}
