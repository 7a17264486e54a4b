import { byId, notify } from "../dom.ts";
import { CONTROL, keysymOf, mac, modifiersOf, NAMED, SHIFT } from "./keysyms.ts";
import type { InputTarget } from "./target.ts";

const MAX_PASTE = 500_000;

/** Keys go by what they mean, never by where they are, so any layout works. */
export function captureKeys(target: InputTarget): void {
  const keys = byId("keys", HTMLTextAreaElement);
  let pasteChord: number[] | undefined;
  /** After a copy inside, a paste means the instance's clipboard, until the person has been in another window. */
  let copiedInside = false;

  target.onReset(() => {
    keys.disabled = !target.size;
    if (target.size) keys.focus();
  });
  target.on(window, "blur", () => {
    copiedInside = false;
  });
  target.on(keys, "keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "F8") {
      event.preventDefault();
      return byId("control").focus();
    }
    const modifiers = modifiersOf(event);
    const writes = event.getModifierState("AltGraph") || (mac && !modifiers.includes(CONTROL));
    const shortcut = !writes && modifiers.some((keysym) => keysym !== SHIFT);
    // On a layout without Latin letters, a shortcut goes by the letter that the key has on a Latin one.
    const latin = /^[ -~]$/.test(event.key) ? undefined : /^Key(\w)$/.exec(event.code)?.[1];
    const character = (latin ?? event.key).toLowerCase();
    const named = Object.hasOwn(NAMED, event.key) ? NAMED[event.key] : undefined;
    // Whatever writes a character arrives as `input`, after dead keys and input methods have had their say.
    if (named === undefined && !(shortcut && [...character].length === 1)) return;
    const chord = [...modifiers, named ?? keysymOf(character)];
    const control = modifiers.includes(CONTROL) && !event.altKey;
    if (control && (character === "c" || character === "x")) copiedInside = true;
    if (control && character === "v" && !copiedInside) {
      pasteChord = chord;
      return;
    }
    event.preventDefault();
    target.send({ kind: "keys", chords: [chord] });
  });
  target.on(keys, "paste", (event) => {
    event.preventDefault();
    const text = event.clipboardData?.getData("text/plain") ?? "";
    const chord = pasteChord ?? [CONTROL, keysymOf("v")];
    pasteChord = undefined;
    if (text.length > MAX_PASTE) notify(`Nothing was pasted: the limit is ${MAX_PASTE} characters.`);
    else target.send(text ? { kind: "paste", text, chord } : { kind: "keys", chords: [chord] });
  });
  for (const name of ["input", "compositionend"] as const) {
    target.on(keys, name, (event) => {
      if ((event instanceof InputEvent && event.isComposing) || !keys.value) return;
      target.send({ kind: "keys", chords: Array.from(keys.value, (character) => [keysymOf(character)]) });
      keys.value = "";
    });
  }
}
