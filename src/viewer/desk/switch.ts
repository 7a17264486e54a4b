// The part of the desk that is in the live view's own script: the switch, and the cable's button in the flat view.
import { byId, notify } from "../page/dom.ts";
import type { Surface } from "../page/input/surface.ts";
import type { View } from "../page/view.ts";
import { CableButton } from "./cable-button.ts";
import type { Desk } from "./desk.ts";

/** `onLost` runs if the browser takes WebGL away later. */
async function loadDesk(view: View, onLost: () => void): Promise<Desk> {
  const canvas = document.createElement("canvas");
  const context = canvas.getContext("webgl2", {
    alpha: false,
    preserveDrawingBuffer: true,
    powerPreference: "low-power",
  });
  if (!context) throw new Error("this browser has no WebGL 2");
  // A browser remembers that a script failed to load, so each try has an address of its own.
  const script: { default: { Desk: typeof Desk } } = await import(`${location.pathname}desk?${Date.now()}`);
  canvas.addEventListener("webglcontextlost", onLost);
  return new script.default.Desk(view, canvas, context);
}

/** Offers the desk. Returns the surface for the person's pointer: `flat`, or the laptop's screen while the desk is shown. */
export function offerDesk(view: View, flat: Surface): Surface {
  const button = byId("scene");
  let loading: Promise<Desk> | undefined;
  let shown: Desk | undefined;

  function fallBack(cause: unknown) {
    console.error(cause);
    if (button.ariaPressed === "true")
      notify(`The desk cannot be shown: ${cause instanceof Error ? cause.message : cause}. This is the flat view.`);
    loading = undefined;
    void choose(false);
  }

  async function choose(wanted: boolean) {
    button.ariaPressed = String(wanted);
    history.replaceState(null, "", `${location.pathname}${wanted ? "?scene" : ""}${location.hash}`);
    try {
      if (wanted) loading ??= loadDesk(view, () => fallBack("the browser has stopped its WebGL"));
      const desk = wanted ? await loading : shown;
      // The switch may have been pressed again meanwhile.
      shown = button.ariaPressed === "true" ? desk : undefined;
      desk?.setOpen(shown !== undefined);
    } catch (cause) {
      fallBack(cause);
    }
    cable.element.classList.toggle("on-desk", shown !== undefined);
  }

  // A cable that was pulled on the desk can be plugged in without one.
  const cable = new CableButton(view);
  byId("hosts").before(cable.element);
  view.onChange(() => cable.show(view.chosen?.listed.network?.cable));
  button.onclick = () => choose(button.ariaPressed !== "true");
  if (new URLSearchParams(location.search).has("scene")) void choose(true);
  return { ...flat, locate: (at) => (shown ?? flat).locate(at) };
}
