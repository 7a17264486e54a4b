import type { Point } from "../../base/geometry.ts";
import type { Gesture } from "../../protocol/viewing.ts";
import { byId } from "./dom.ts";
import { CONTROL, keysymOf, mac, modifiersOf, NAMED, SHIFT } from "./keysyms.ts";

const NOTCH_PX = 100;
const MAX_PASTE = 500_000;

/**
 * Turns what a person does on the screen into gestures. Keys go by what they mean, never by where they are, so any
 * layout works. `controlled` is the canvas while this page has control.
 */
export function captureInput(controlled: () => HTMLCanvasElement | undefined, send: (gesture: Gesture) => void): void {
  const [frame, keys] = [byId("frame"), byId("keys", HTMLTextAreaElement)];
  const held = new Set<number>();
  const wheel = [0, 0];
  let last: Point = [0, 0];
  let pasteChord: number[] | undefined;
  /** After a copy inside, a paste means the instance's clipboard, until the person has been in another window. */
  let copiedInside = false;

  function pointOf({ clientX, clientY }: MouseEvent, canvas: HTMLCanvasElement): Point {
    const box = canvas.getBoundingClientRect();
    const along = (share: number, size: number) => Math.max(0, Math.min(size - 1, Math.floor(share * size)));
    last = [along((clientX - box.x) / box.width, canvas.width), along((clientY - box.y) / box.height, canvas.height)];
    return last;
  }

  function on<Name extends keyof GlobalEventHandlersEventMap>(
    target: GlobalEventHandlers,
    name: Name,
    handle: (event: GlobalEventHandlersEventMap[Name], canvas: HTMLCanvasElement) => void,
  ) {
    const listener = (event: GlobalEventHandlersEventMap[Name]) => {
      const canvas = controlled();
      if (canvas) handle(event, canvas);
      else held.clear();
    };
    target.addEventListener(name, listener, { passive: false });
  }

  on(frame, "mousedown", (event, canvas) => {
    event.preventDefault();
    keys.focus();
    if (event.button > 2) return;
    const button = event.button + 1;
    held.add(button);
    send({ kind: "button", point: pointOf(event, canvas), button, down: true, modifiers: modifiersOf(event) });
  });
  on(window, "mouseup", (event, canvas) => {
    const button = event.button + 1;
    if (held.delete(button))
      send({ kind: "button", point: pointOf(event, canvas), button, down: false, modifiers: modifiersOf(event) });
  });
  on(window, "mousemove", (event, canvas) => {
    if (held.size || (event.target instanceof Node && frame.contains(event.target)))
      send({ kind: "move", point: pointOf(event, canvas) });
  });
  on(window, "blur", () => {
    for (const button of held) send({ kind: "button", point: last, button, down: false, modifiers: [] });
    held.clear();
    copiedInside = false;
  });
  on(frame, "contextmenu", (event) => event.preventDefault());
  on(frame, "wheel", (event, canvas) => {
    event.preventDefault();
    for (const [axis, delta] of [event.deltaY, event.deltaX].entries()) {
      const total = (wheel[axis] ?? 0) + delta * (event.deltaMode ? NOTCH_PX / 3 : 1);
      const notches = Math.min(20, Math.floor(Math.abs(total) / NOTCH_PX));
      wheel[axis] = total % NOTCH_PX;
      const button = 4 + axis * 2 + Number(total > 0);
      if (notches)
        send({ kind: "wheel", point: pointOf(event, canvas), button, notches, modifiers: modifiersOf(event) });
    }
  });

  on(keys, "keydown", (event) => {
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
    send({ kind: "keys", chords: [chord] });
  });
  on(keys, "paste", (event) => {
    event.preventDefault();
    const text = event.clipboardData?.getData("text/plain") ?? "";
    const chord = pasteChord ?? [CONTROL, keysymOf("v")];
    pasteChord = undefined;
    if (text.length > MAX_PASTE)
      byId("notice").textContent = `Nothing was pasted: the limit is ${MAX_PASTE} characters.`;
    else send(text ? { kind: "paste", text, chord } : { kind: "keys", chords: [chord] });
  });
  for (const name of ["input", "compositionend"] as const) {
    on(keys, name, (event) => {
      if ((event instanceof InputEvent && event.isComposing) || !keys.value) return;
      send({ kind: "keys", chords: Array.from(keys.value, (character) => [keysymOf(character)]) });
      keys.value = "";
    });
  }
}
