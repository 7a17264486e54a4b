import { byId, notify, setText } from "./dom.ts";
import type { View } from "./view.ts";

/** The page's title, its state and its buttons. */
export function showHeader(view: View): void {
  const [control, share] = [byId("control", HTMLButtonElement), byId("share", HTMLButtonElement)];

  view.onChange(() => {
    const { holder, online, controls, chosen } = view;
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
    setText("control", holder === "you" ? "Give back" : "Take control");
    control.disabled = !online || !chosen || holder === "person";
    share.disabled = !online || !chosen;
  });

  control.onclick = () =>
    view.chosen &&
    view.socket.send({ type: view.controlled ? "giveBack" : "takeControl", run: view.chosen.listed.run });
  share.onclick = async () => {
    const url = `${location.origin}${view.chosen?.listed.watchPath}`;
    const copied = await navigator.clipboard.writeText(url).then(
      () => true,
      (cause) => {
        console.error(cause);
        return false;
      },
    );
    notify(copied ? "Copied a link that shows this instance and has no controls." : url);
  };
  byId("enlarge").onclick = () => {
    byId("enlarge").ariaPressed = String(document.body.classList.toggle("enlarged"));
  };
}
