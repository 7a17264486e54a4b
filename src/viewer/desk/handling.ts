import type { CableButton } from "./cable-button.ts";
import type { Stage } from "./stage.ts";

const RADIANS_PER_PX = 0.003;
/** Within these, nothing comes between the camera and a screen. */
const LIMITS = { sideways: [-0.45, 0.45], up: [-0.1, 0.4] } as const;
/** How far the plug must be dragged, and how far a click may slip. */
const [TUG_PX, SLIP_PX] = [24, 5];
export const GLIDE_MS = 400;

export function faceFront({ animator, dials }: Stage): void {
  for (const dial of [dials.sideways, dials.up]) animator.glide(dial, 0, GLIDE_MS);
}

/** The person's pointer on the desk itself: it works the cable, or walks round the laptop. */
export function handleDesk(canvas: HTMLCanvasElement, stage: Stage, cable: CableButton): void {
  const { rig, dials, animator } = stage;
  const isOnCable = (event: MouseEvent) => cable.isUsable && rig.hits(event, stage.cable.handles);
  let drag: { from: PointerEvent; onCable: boolean; sideways: number; up: number; done?: boolean } | undefined;
  let clicked = false;

  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    drag = { from: event, onCable: isOnCable(event), sideways: dials.sideways.value, up: dials.up.value };
    clicked = drag.onCable;
  };
  canvas.onpointermove = (event) => {
    if (!drag) return void canvas.classList.toggle("on-cable", isOnCable(event));
    const [right, down] = [event.clientX - drag.from.clientX, event.clientY - drag.from.clientY];
    if (Math.hypot(right, down) > SLIP_PX) clicked = false;
    if (drag.onCable) {
      // The plug comes out to the left, and goes in to the right.
      const along = dials.pulled.value < 0.5 ? -right : right;
      if (along > TUG_PX && !drag.done) cable.toggle();
      drag.done ||= along > TUG_PX;
      return;
    }
    for (const [name, moved] of [
      ["sideways", -right],
      ["up", down],
    ] as const) {
      const [least, most] = LIMITS[name];
      animator.glide(dials[name], Math.max(least, Math.min(most, drag[name] + moved * RADIANS_PER_PX)), 0);
    }
  };
  canvas.onlostpointercapture = () => {
    drag = undefined;
  };
  canvas.onclick = ({ detail }) => clicked && detail < 2 && cable.toggle();
  canvas.ondblclick = () => faceFront(stage);
}
