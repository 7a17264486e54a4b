import { byId } from "../dom.ts";
import { CONTROL, keysymOf, mac, modifiersOf, NAMED, SHIFT } from "./keysyms.ts";
import type { Place } from "./surface.ts";
import type { InputTarget } from "./target.ts";

const MAX_PASTE = 500_000;
/** The `keyCode` of a key that an input method has taken. `isComposing` does not tell: it is also set on one that was passed on. */
const TAKEN_BY_INPUT_METHOD = 229;

/** Sends text that is being composed, so that it goes to the field that it was typed for. */
function finishComposing(keys: HTMLElement): void {
  if (keys.classList.contains("composing")) keys.blur();
  keys.focus({ preventScroll: true });
}

/** Comes before a press on the screen. What is composed next is shown near it. */
export function focusKeys({ clientX, clientY }: Place): void {
  const keys = byId("keys");
  Object.assign(keys.style, { left: `${clientX}px`, top: `${clientY}px` });
  finishComposing(keys);
}

/** Keys go by what they mean, never by where they are, so any layout works. */
export function captureKeys(target: InputTarget): void {
  const keys = byId("keys", HTMLTextAreaElement);
  let pasteChord: number[] | undefined;
  /** Until a key has gone down here, one that repeats is still held from before, as Enter is on "Take control". */
  let anyPressed = false;

  // A touch screen's keyboard opens only when it is asked for.
  if (matchMedia("(pointer: coarse)").matches) keys.inputMode = "none";
  byId("keyboard").onclick = () => {
    keys.inputMode = "text";
    keys.focus({ preventScroll: true });
  };
  target.onReset(() => {
    [keys.disabled, keys.value, anyPressed] = [!target.size, "", false];
    keys.classList.remove("composing");
    if (target.size) keys.focus({ preventScroll: true });
  });
  // A click on one of the page's buttons leaves the keys with the instance. Else a space would press that button again.
  target.on(window, "mousedown", (event) => {
    const isOnButton = event.target instanceof Element && event.target.closest("button, summary") !== null;
    if (isOnButton && !keys.classList.contains("composing")) event.preventDefault();
  });
  // Each is a chance to copy something on their own machine.
  for (const name of ["blur", "copy"] as const) target.on(window, name, () => target.send({ kind: "away" }));
  target.on(keys, "keydown", (event) => {
    if (event.repeat && !anyPressed) return event.preventDefault();
    anyPressed = true;
    if (event.keyCode === TAKEN_BY_INPUT_METHOD) return;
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
    if (event.isComposing) finishComposing(keys);
    const chord = [...modifiers, named ?? keysymOf(character)];
    const control = modifiers.includes(CONTROL) && !event.altKey;
    if ((control && character === "v") || (event.key === "Insert" && String(modifiers) === String(SHIFT))) {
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
    if (text.length > MAX_PASTE) target.halt(`A paste may have ${MAX_PASTE.toLocaleString("en")} characters at most.`);
    else target.send({ kind: "paste", text, chord });
  });
  target.on(keys, "compositionstart", () => keys.classList.add("composing"));
  target.on(keys, "compositionend", () => keys.classList.remove("composing"));
  for (const name of ["input", "compositionend"] as const) {
    target.on(keys, name, (event) => {
      if ((event instanceof InputEvent && event.isComposing) || !keys.value) return;
      target.send({ kind: "keys", chords: Array.from(keys.value, (character) => [keysymOf(character)]) });
      keys.value = "";
    });
  }
}
