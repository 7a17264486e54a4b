import type { Point } from "../../base/geometry.ts";
import type { AgentInput } from "../../protocol/desk/activity.ts";
import type { Chord, Size } from "../../protocol/desktop.ts";
import { keysymOf } from "../../protocol/keysyms.ts";
import type { Animator } from "./animator.ts";
import { keysFor } from "./key-layout.ts";
import type { Keyboard } from "./scene/keyboard.ts";
import type { Mouse } from "./scene/mouse.ts";

const MS = { move: 220, click: 180, letter: 45, chord: 220, typing: 700, still: 700 };
/** An agent is faster than its likeness. Input that would be shown later than this is shown at once. */
const MAX_LAG_MS = 1500;

/** Acts out the agent's input on the keyboard and the mouse. */
export class Playback {
  private readonly across = { value: 0.5 };
  private readonly down = { value: 0.5 };
  /** How many presses hold each thing down. */
  private readonly held = new Map<unknown, number>();
  /** When all that has come so far will have been shown. */
  private end = 0;

  constructor(
    private readonly animator: Animator,
    private readonly keyboard: Keyboard,
    private readonly mouse: Mouse,
  ) {}

  /** Before each frame. */
  pose(): void {
    this.mouse.place(this.across.value, this.down.value);
  }

  /** For a pointer that has moved as a part of other work, such as a `fill`. */
  follow(point: Point, screen: Size): void {
    if (this.end <= performance.now()) this.move(point, screen);
  }

  play(input: AgentInput, screen: Size): void {
    if (this.end > performance.now() + MAX_LAG_MS) this.end = 0;
    switch (input.kind) {
      case "pointer":
        for (const [at, point] of input.path.entries()) {
          const { button } = input;
          this.next(MS.move, () => {
            this.move(point, screen);
            if (at > 0 && button) this.click(button, MS.move + MS.click);
          });
        }
        for (let left = input.clicks ?? 0; left > 0; left--)
          this.next(1.5 * MS.click, () => this.click(input.button ?? 1, MS.click));
        break;
      case "wheel":
        this.next(MS.click, () => this.click(2, 2 * MS.click));
        break;
      case "keys":
        for (const chord of input.chords) this.next(MS.chord, () => this.strike(chord, 1.5 * MS.chord));
        break;
      case "text":
        for (const character of input.text)
          this.next(MS.letter, () => this.strike([keysymOf(character)], 4 * MS.letter));
        break;
      case "typing":
        this.next(MS.typing, () => this.hold(this.keyboard, MS.typing, (on) => this.keyboard.glow(on)));
    }
  }

  /** With reduced motion nothing is put off, so a word's keys light up together. */
  private next(ms: number, run: () => void): void {
    const wait = Math.max(0, this.end - performance.now());
    this.animator.after(wait, run);
    if (!this.animator.isStill) this.end = performance.now() + wait + ms;
  }

  private move([x, y]: Point, { width, height }: Size): void {
    this.animator.glide(this.across, Math.min(1, x / width), MS.move);
    this.animator.glide(this.down, Math.min(1, y / height), MS.move);
  }

  private click(button: number, ms: number): void {
    this.hold(button, ms, (down) => this.mouse.press(button, down));
  }

  private strike(chord: Chord, ms: number): void {
    for (const key of keysFor(chord)) this.hold(key, ms, (down) => this.keyboard.press(key, down));
  }

  private hold(thing: unknown, ms: number, show: (down: boolean) => void): void {
    const count = (change: number) => {
      const presses = (this.held.get(thing) ?? 0) + change;
      this.held.set(thing, presses);
      show(presses > 0);
      this.animator.redraw();
    };
    count(1);
    this.animator.after(this.animator.isStill ? MS.still : ms, () => count(-1));
  }
}
