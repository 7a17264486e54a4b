import type { Size } from "../../../protocol/desktop.ts";
import type { Gesture } from "../../../protocol/viewing.ts";
import type { LiveScreen } from "../screen.ts";
import type { View } from "../view.ts";
import { captureKeys } from "./keyboard.ts";
import { captureMouse } from "./mouse.ts";
import type { Surface } from "./surface.ts";
import type { InputTarget } from "./target.ts";
import { captureTouch } from "./touch.ts";

/** Turns what a person does into gestures for the instance that this page controls. */
export class Input implements InputTarget {
  private readonly resets: (() => void)[] = [];
  private controlled: LiveScreen | undefined;

  constructor(private readonly view: View) {
    view.onChange(() => {
      if (this.controlled === view.controlled) return;
      this.controlled = view.controlled;
      for (const reset of this.resets) reset();
    });
    captureKeys(this);
  }

  addSurface(surface: Surface): void {
    surface.element.classList.add("surface");
    captureMouse(this, surface);
    captureTouch(this, surface);
  }

  get size(): Size | undefined {
    return this.controlled?.canvas;
  }

  send(gesture: Gesture): void {
    if (this.controlled) this.view.socket.send({ type: "gesture", run: this.controlled.listed.run, gesture });
  }

  halt(reason: string): void {
    this.view.haltInput(reason);
  }

  readonly on: InputTarget["on"] = (source, name, handle) =>
    source.addEventListener(name, (event) => this.controlled && handle(event), { passive: false });

  onReset(listener: () => void): void {
    this.resets.push(listener);
  }
}
