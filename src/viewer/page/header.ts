import { byId, notify, plain, setText } from "./dom.ts";
import type { View } from "./view.ts";

const CLAIMS = { taking: "Taking control…", held: "You have control", leaving: "Giving back…" };

function stateOf({ online, chosen, holder, controls }: View): string {
  if (!online) return "Disconnected";
  if (chosen?.ended) return "Ended";
  if (chosen?.claim) return CLAIMS[chosen.claim];
  if (holder === "person") return "A person has control";
  return controls ? "Watching" : "Watch only";
}

/** The page's title, its state and its buttons. */
export function showHeader(view: View): void {
  const [control, share] = [byId("control", HTMLButtonElement), byId("share", HTMLButtonElement)];

  view.onChange(() => {
    const { holder, online, controls, chosen, live } = view;
    Object.assign(document.body.dataset, { holder, online, controls, ended: chosen?.ended ?? false });
    const isAsked = [...view.screens.values()].some(({ status }) => status?.agent === "waiting");
    const warning = online ? (isAsked ? "An agent asks for you · " : "") : "Disconnected: ";
    const title = `${warning}${chosen ? `${chosen.listed.instance} ${plain(chosen.name)} · ` : ""}glovebox`;
    if (document.title !== title) document.title = title;
    setText("state", stateOf(view));
    setText("title", plain(chosen?.name ?? ""));
    setText("facts", chosen ? `instance ${chosen.listed.instance} · ${chosen.listed.isolation} isolation` : "");
    setText("control", holder === "you" ? "Give back" : "Take control");
    // Not `disabled`, which would take the keyboard's focus from it.
    control.ariaDisabled = String(live?.claim === "leaving");
    control.disabled = !live || holder === "person";
    share.disabled = !live;
  });

  control.onclick = () => (view.holder === "you" ? view.giveBack() : view.takeControl());
  // Ctrl+W, meant for an app inside, would hand half a login to the agent.
  window.addEventListener("beforeunload", (event) => view.controlled && event.preventDefault());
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
