import { byId, plain, setText } from "../dom.ts";
import type { View } from "../view.ts";

/** Why an agent asks for its person, and a way to the other instances whose agents do. */
export function showRequest(view: View): void {
  const next = byId("waiting", HTMLButtonElement);
  const others = () =>
    [...view.screens.values()].filter((screen) => screen !== view.chosen && screen.status?.agent === "waiting");

  view.onChange(() => {
    byId("done", HTMLButtonElement).disabled = view.holder === "person";
    byId("decline", HTMLButtonElement).disabled = view.holder !== "agent";
    next.disabled = view.holder === "you";
    // Nothing may move the screen under the pointer of somebody who works in it.
    if (view.holder === "you") return;
    const reason = view.live?.status?.reason;
    byId("request").hidden = reason === undefined;
    setText("reason", plain(reason ?? ""));
    const { length } = view.online ? others() : [];
    next.hidden = length === 0;
    setText("waiting", `${length} waiting`);
  });

  next.onclick = () => {
    const [waiting, number] = [others(), view.chosen?.listed.instance ?? 0];
    const screen = waiting.find(({ listed }) => listed.instance > number) ?? waiting[0];
    if (screen) view.choose(screen);
  };
  const answer = (answer: "done" | "declined") =>
    view.live && view.socket.send({ type: "answer", run: view.live.listed.run, answer });
  byId("done").onclick = () => (view.holder === "you" ? view.giveBack() : answer("done"));
  byId("decline").onclick = () => answer("declined");
}
