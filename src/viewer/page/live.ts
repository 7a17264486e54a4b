// The live view's script.
import type { ListedInstance, PageMessage, ServerMessage } from "../messages.ts";
import { byId, make } from "./dom.ts";
import { listHosts } from "./hosts.ts";
import { captureInput } from "./input.ts";
import { LiveScreen, MAX_STEPS } from "./screen.ts";
import { annotate, describe } from "./steps.ts";

const [SHOWN_EVERY_MS, TILE_EVERY_MS, RETRY_MS] = [33, 400, 1000];
const screens = new Map<string, LiveScreen>();
let socket: WebSocket;
let [online, controls] = [false, false];
let chosen: LiveScreen | undefined;
/** Whose steps are in the list, and the last of them. */
let listedSteps: { screen?: LiveScreen; step: number } = { step: 0 };

const send = (message: PageMessage) => online && socket.send(JSON.stringify(message));
const setText = (id: string, text: string) => {
  if (byId(id).textContent !== text) byId(id).textContent = text;
};
const inControl = () => online && chosen?.holder === "you";

/** A page that nobody can see asks for nothing. */
function requestUpdate(screen: LiveScreen) {
  if (screen.asked || document.hidden || screens.get(screen.listed.run) !== screen) return;
  Object.assign(screen, { asked: true, askedAt: performance.now() });
  send({ type: "next", run: screen.listed.run });
}

function renderSteps() {
  const list = byId("feed");
  if (listedSteps.screen !== chosen) {
    list.replaceChildren();
    listedSteps = { screen: chosen, step: 0 };
  }
  for (const step of chosen?.steps.filter((one) => one.step > listedSteps.step) ?? []) {
    list.prepend(make("li", "step", ...describe(step)));
    listedSteps.step = step.step;
  }
  while (list.children.length > MAX_STEPS) list.lastChild?.remove();
}

function overlayText(): string {
  if (!online)
    return "The connection is lost, and this picture is old. Trying again… If glovebox has stopped, start it and open its new link.";
  if (!chosen)
    return controls ? "No instance is running. One appears here as soon as it starts." : "This instance has ended.";
  if (!controls && chosen.holder !== "agent")
    return "A person has control. The screen is hidden until they give it back.";
  return chosen.stalled && `No picture: ${chosen.stalled}.`;
}

function render() {
  const holder = online && chosen ? chosen.holder : "agent";
  const control = byId("control", HTMLButtonElement);
  const gained = holder === "you" && document.body.dataset.holder !== "you";
  Object.assign(document.body.dataset, { holder, online, controls });
  document.title = `${online ? "" : "Disconnected: "}${chosen ? `${chosen.listed.instance} ${chosen.title} · ` : ""}glovebox`;
  const states = {
    agent: controls ? "Watching" : "Watch only",
    you: "You have control",
    person: "A person has control",
  };
  setText("state", online ? states[holder] : "Disconnected");
  setText("title", chosen?.title ?? "");
  setText("facts", chosen ? `instance ${chosen.listed.instance} · ${chosen.listed.isolation} isolation` : "");
  setText("curtain", overlayText());
  setText("control", holder === "you" ? "Give back" : "Take control");
  control.disabled = !online || !chosen || holder === "person";
  byId("share", HTMLButtonElement).disabled = !online || !chosen;
  byId("frame").hidden = !chosen;
  byId("keys", HTMLTextAreaElement).disabled = holder !== "you";
  if (gained) byId("keys").focus();
  for (const screen of screens.values()) {
    screen.tile.ariaPressed = String(screen === chosen);
    screen.tile.disabled = holder === "you" && screen !== chosen;
  }
  byId("hosts").inert = !online;
  renderSteps();
  listHosts(chosen?.listed.network, (type, host) => chosen && send({ type, host, run: chosen.listed.run }));
  if (!chosen) return;
  if (byId("pixels").firstChild !== chosen.canvas) byId("pixels").replaceChildren(chosen.canvas);
  const agents = holder === "agent";
  const step = chosen.steps.at(-1);
  annotate(chosen.canvas, agents ? chosen.pointer : undefined, agents && step?.by === "agent" ? step : undefined);
}

function setInstances(instances: ListedInstance[]) {
  for (const [run, { tile }] of screens) {
    if (instances.some((listed) => listed.run === run)) continue;
    screens.delete(run);
    tile.remove();
  }
  for (const [index, listed] of instances.entries()) {
    const screen = screens.get(listed.run) ?? new LiveScreen(listed);
    if (!screens.has(listed.run)) byId("tiles").insertBefore(screen.tile, byId("tiles").children[index] ?? null);
    screens.set(listed.run, Object.assign(screen, { listed }));
    screen.tile.onclick = () => {
      history.replaceState(null, "", `#${listed.instance}`);
      chosen = screen;
      render();
    };
    requestUpdate(screen);
  }
  const all = [...screens.values()];
  if (!chosen || !all.includes(chosen))
    chosen = all.find(({ listed }) => `#${listed.instance}` === location.hash) ?? all[0];
}

async function receive(data: ArrayBuffer) {
  const end = 8 + new DataView(data).getUint32(0);
  const message: ServerMessage = JSON.parse(new TextDecoder().decode(data.slice(8, end)));
  if (message.type === "failure")
    return setText(
      "notice",
      message.error.replace(/^./, (first) => first.toUpperCase()),
    );
  if (message.type === "instances") {
    // A new connection starts from nothing.
    if (!online) setInstances([]);
    [online, controls] = [true, message.controls];
    setInstances(message.instances);
    // Tells an MCP App that its frame works.
    if (!controls && parent !== window) parent.postMessage("glovebox-live", "*");
    return render();
  }
  const screen = screens.get(message.run);
  if (!screen) return;
  if (message.type === "stalled") screen.stalled = message.error;
  else await screen.apply(message, new Uint8Array(data, end));
  render();
  screen.asked = false;
  const pause = screen.stalled ? RETRY_MS : screen === chosen ? SHOWN_EVERY_MS : TILE_EVERY_MS;
  setTimeout(() => requestUpdate(screen), screen.askedAt + pause - performance.now());
}

function connect() {
  socket = new WebSocket(`ws://${location.host}${location.pathname}socket`);
  socket.binaryType = "arraybuffer";
  // Starting again is the one way to be sure of the pixels after a patch that could not be drawn.
  socket.onmessage = ({ data }) =>
    receive(data).catch((cause) => {
      console.error(cause);
      socket.close();
    });
  socket.onclose = () => {
    online = false;
    render();
    setTimeout(connect, RETRY_MS);
  };
}

byId("control").onclick = () =>
  chosen && send({ type: inControl() ? "giveBack" : "takeControl", run: chosen.listed.run });
byId("share").onclick = async () => {
  const url = `${location.origin}${chosen?.listed.watchPath}`;
  const copied = await navigator.clipboard.writeText(url).then(
    () => true,
    (cause) => {
      console.error(cause);
      return false;
    },
  );
  setText("notice", copied ? "Copied a link that shows this instance and has no controls." : url);
};
byId("enlarge").onclick = () => {
  byId("enlarge").ariaPressed = String(document.body.classList.toggle("enlarged"));
};
byId("notice").onanimationend = () => setText("notice", "");
document.addEventListener("visibilitychange", () => screens.forEach(requestUpdate));
captureInput(
  () => (inControl() ? chosen?.canvas : undefined),
  (gesture) => chosen && send({ type: "gesture", run: chosen.listed.run, gesture }),
);
connect();
