import { byId, setText } from "./dom.ts";
import { annotate } from "./steps.ts";
import type { View } from "./view.ts";

function curtainText({ online, chosen, controls, wanted, screens }: View): string {
  if (!online)
    return "The connection is lost, and this picture is old. Trying again… If glovebox has stopped, start it and open its new link.";
  const others = screens.size > 0 ? " Choose another from its tile." : "";
  if (!controls && (!chosen || chosen.ended)) return "This instance has ended.";
  if (!chosen && wanted) return `Instance ${wanted} is not running.${others}`;
  if (!chosen) return "No instance is running. One appears here as soon as it starts.";
  if (chosen.ended) return `Instance ${chosen.listed.instance} has ended, and this picture is its last.${others}`;
  if (chosen.lostInput) return `Some of your input did not arrive, so nothing after it was sent. ${chosen.lostInput}`;
  if (!controls && chosen.holder !== "agent")
    return "A person has control. The screen is hidden until they give it back.";
  return chosen.stalled && `No picture: ${chosen.stalled}.`;
}

/** The large picture, with the agent's pointer and last action, or why there is none. */
export function showStage(view: View): void {
  byId("resume").onclick = () => view.takeControl();
  view.onChange(() => {
    const { chosen, holder } = view;
    const text = curtainText(view);
    setText("curtain-text", text);
    byId("curtain").hidden = !text;
    byId("resume").hidden = !view.live?.lostInput;
    byId("frame").hidden = !chosen || chosen.canvas.width <= 1;
    if (!chosen) return;
    if (byId("pixels").firstChild !== chosen.canvas) byId("pixels").replaceChildren(chosen.canvas);
    const agents = holder === "agent";
    const step = chosen.steps.at(-1);
    annotate(chosen.canvas, agents ? chosen.pointer : undefined, agents && step?.by === "agent" ? step : undefined);
  });
}
