import { SETTLE_MS } from "../buttons.ts";
import { byId, plain, setText } from "../dom.ts";
import type { View } from "../view.ts";

/** Why an agent asks for its person, and a way to the other instances whose agents do. */
export function showRequest(view: View): void {
  const next = byId("waiting", HTMLButtonElement);
  const others = () =>
    [...view.screens.values()].filter((screen) => screen !== view.chosen && screen.status?.agent === "waiting");
  let shown: { run?: string; request?: string; since: number } = { since: 0 };
  let settling: number | undefined;

  /** A request that takes another's place, or follows right on its end, cannot be answered at once. */
  function show(run: string | undefined, request: string | undefined) {
    if (request === shown.request) return;
    const now = performance.now();
    const replaces = run === shown.run && (shown.request !== undefined || now - shown.since < SETTLE_MS);
    shown = { run, request, since: now };
    view.readRequest = replaces ? undefined : request;
    clearTimeout(settling);
    if (!replaces) return;
    settling = window.setTimeout(() => {
      view.readRequest = request;
      view.changed();
    }, SETTLE_MS);
  }

  function showBanner() {
    const { reason, request } = view.live?.status ?? {};
    show(view.live?.listed.run, request);
    byId("request").hidden = reason === undefined;
    setText("reason", plain(reason ?? ""));
    const { length } = view.online ? others() : [];
    next.hidden = length === 0;
    setText("waiting", `${length} waiting`);
  }

  view.onChange(() => {
    // Nothing may move the screen under the pointer of somebody who works in it.
    if (view.holder !== "you") showBanner();
    const isUnread = view.readRequest === undefined;
    byId("done", HTMLButtonElement).disabled = view.holder === "person" || isUnread;
    byId("decline", HTMLButtonElement).disabled = view.holder !== "agent" || isUnread;
    next.disabled = view.holder === "you";
  });

  next.onclick = () => {
    const [waiting, number] = [others(), view.chosen?.listed.instance ?? 0];
    const screen = waiting.find(({ listed }) => listed.instance > number) ?? waiting[0];
    if (screen) view.choose(screen);
  };
  const answer = (answer: "done" | "declined") => {
    const { run, request } = shown;
    if (run && request) view.socket.send({ type: "answer", run, request, answer });
  };
  byId("done").onclick = () => (view.holder === "you" ? view.giveBack() : answer("done"));
  byId("decline").onclick = () => answer("declined");
}
