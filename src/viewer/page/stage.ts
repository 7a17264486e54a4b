import { byId, setText } from "./dom.ts";
import { annotate } from "./steps.ts";
import type { View } from "./view.ts";

function curtainText({ online, chosen, controls }: View): string {
  if (!online)
    return "The connection is lost, and this picture is old. Trying again… If glovebox has stopped, start it and open its new link.";
  if (!chosen)
    return controls ? "No instance is running. One appears here as soon as it starts." : "This instance has ended.";
  if (!controls && chosen.holder !== "agent")
    return "A person has control. The screen is hidden until they give it back.";
  return chosen.stalled && `No picture: ${chosen.stalled}.`;
}

/** The large picture, with the agent's pointer and last action, or why there is none. */
export function showStage(view: View): void {
  view.onChange(() => {
    const { chosen, holder } = view;
    setText("curtain", curtainText(view));
    byId("frame").hidden = !chosen;
    if (!chosen) return;
    if (byId("pixels").firstChild !== chosen.canvas) byId("pixels").replaceChildren(chosen.canvas);
    const agents = holder === "agent";
    const step = chosen.steps.at(-1);
    annotate(chosen.canvas, agents ? chosen.pointer : undefined, agents && step?.by === "agent" ? step : undefined);
  });
}
