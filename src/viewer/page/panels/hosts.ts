import type { NetworkState } from "../../../protocol/network.ts";
import { SETTLE_MS } from "../buttons.ts";
import { byId, make } from "../dom.ts";
import type { View } from "../view.ts";

type State = "blocked" | "chore" | "allowed" | "denied";

/** One host. Deciding about it changes its words, and moves nothing. */
class Row {
  readonly element: HTMLLIElement;
  private readonly label = make("small", "");
  private readonly buttons: [allow: HTMLButtonElement, deny: HTMLButtonElement];
  private place: number | undefined;
  private settling: number | undefined;

  constructor(
    host: string,
    readonly isChore: boolean,
    decide: (type: "allow" | "deny") => void,
  ) {
    const button = (type: "allow" | "deny", label: string) => {
      const made = Object.assign(make("button", "small", label), { ariaLabel: `${label} ${host}` });
      made.onclick = () => this.settling === undefined && decide(type);
      return made;
    };
    this.buttons = [button("allow", "Allow"), button("deny", "Deny")];
    this.element = make("li", "", make("span", "host", host), this.label, ...this.buttons);
  }

  show(state: State, place: number): void {
    Object.assign(this.label, { className: state, textContent: state === "chore" ? "browser's own" : state });
    this.buttons[0].ariaPressed = String(state === "allowed");
    this.buttons[1].ariaPressed = String(state === "denied");
    if (this.place === place) return;
    this.place = place;
    clearTimeout(this.settling);
    this.setSettling(window.setTimeout(() => this.setSettling(undefined), SETTLE_MS));
  }

  private setSettling(timer: number | undefined): void {
    this.settling = timer;
    for (const button of this.buttons) button.ariaDisabled = String(timer !== undefined);
  }
}

function statesOf({ rules, blocked }: NetworkState): Map<string, State> {
  return new Map<string, State>([
    ...blocked.map(({ host, chore }) => [host, chore ? "chore" : "blocked"] as const).reverse(),
    ...rules.map(({ host, allow }) => [host, allow ? "allowed" : "denied"] as const),
  ]);
}

/** The hosts that an instance was kept from and those that it may reach, in the order in which they came. */
export function showHosts(view: View): void {
  const list = byId("hosts");
  const rows = new Map<string, Row>();
  let shown: { run?: string; network?: NetworkState } = {};

  view.onChange(() => {
    const { run, network } = view.chosen?.listed ?? {};
    list.inert = !view.live;
    byId("network").hidden = !network?.filtered;
    if (network === shown.network) return;
    const states = network ? statesOf(network) : new Map<string, State>();
    for (const [host, { element }] of rows) {
      if (run === shown.run && states.has(host)) continue;
      rows.delete(host);
      element.remove();
    }
    shown = { run, network };
    for (const [host, state] of states) {
      const decide = (type: "allow" | "deny") => run && view.socket.send({ type, host, run });
      if (!rows.has(host)) rows.set(host, new Row(host, state === "chore", decide));
    }
    const ordered = [...rows].sort(([, a], [, b]) => Number(a.isChore) - Number(b.isChore));
    for (const [place, [host, row]] of ordered.entries()) {
      if (list.children[place] !== row.element) list.insertBefore(row.element, list.children[place] ?? null);
      row.show(states.get(host) ?? "blocked", place);
    }
  });
}
