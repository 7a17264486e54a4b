// The script of a trace's replay.
import type { Replay } from "../messages.ts";
import { byId, make } from "./dom.ts";
import { annotate, describe } from "./steps.ts";

const STEP_MS = 900;
const { instance, steps }: Replay = JSON.parse(byId("replay").textContent);
const [image, slider] = [byId("picture", HTMLImageElement), byId("slider", HTMLInputElement)];
const rows = steps.map((step, index) =>
  Object.assign(make("button", "step", ...describe(step)), { onclick: () => show(index) }),
);
let current = 0;
let playing: number | undefined;

function mark() {
  const pointer = steps
    .slice(0, current + 1)
    .findLast(({ points }) => points)
    ?.points?.at(-1);
  annotate({ width: image.naturalWidth, height: image.naturalHeight }, pointer, steps[current]);
}

function show(index: number) {
  rows[current]?.removeAttribute("aria-current");
  current = Math.max(0, Math.min(steps.length - 1, index));
  rows[current]?.setAttribute("aria-current", "step");
  rows[current]?.scrollIntoView({ block: "nearest" });
  slider.value = String(current);
  byId("state").textContent = `Step ${current + 1} of ${steps.length}`;
  const screen = steps[current]?.screen;
  const png = document.getElementById(`screen-${screen}`)?.textContent;
  byId("frame").hidden = !png;
  const why =
    screen === undefined
      ? "No screen was kept for this step."
      : "This screen could not be kept, or was dropped at the disk limit.";
  byId("curtain").textContent = png ? "" : why;
  if (png) image.src = `data:image/png;base64,${png}`;
}

function play(on: boolean) {
  clearInterval(playing);
  if (on && current === steps.length - 1) show(0);
  const advance = () => (current < steps.length - 1 ? show(current + 1) : play(false));
  playing = on ? window.setInterval(advance, STEP_MS) : undefined;
  byId("play").textContent = on ? "Pause" : "Play";
}

document.title = `Trace of instance ${instance} · glovebox`;
byId("title").textContent = `Trace of instance ${instance}`;
byId("facts").textContent = steps[0] ? new Date(steps[0].at).toLocaleString() : "";
for (const row of rows) byId("feed").append(make("li", "", row));
image.onload = mark;
slider.max = String(steps.length - 1);
slider.oninput = () => show(Number(slider.value));
byId("play").onclick = () => play(playing === undefined);
document.onkeydown = (event) => {
  const moves: Record<string, number> = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
  const move = moves[event.key];
  if (!move || event.target === slider || event.altKey) return;
  event.preventDefault();
  show(current + move);
};
show(steps.findIndex(({ screen }) => document.getElementById(`screen-${screen}`)));
