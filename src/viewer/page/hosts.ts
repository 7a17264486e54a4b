import type { NetworkState } from "../../protocol/network.ts";
import { byId, make } from "./dom.ts";
import type { View } from "./view.ts";

/** Shows the hosts that an instance was kept from and those that it may reach, each with its buttons. */
function listHosts(network: NetworkState | undefined, decide: (type: "allow" | "deny", host: string) => void): void {
  byId("network").hidden = !network?.filtered;
  const rules = network?.rules ?? [];
  const undecided = (network?.blocked ?? []).filter(({ host }) => !rules.some((rule) => rule.host === host));
  // By name, so that a host which is asked for again does not move under the person's pointer.
  undecided.sort((a, b) => a.host.localeCompare(b.host));
  const rows = [
    ...undecided.filter(({ chore }) => !chore).map(({ host }) => ({ host, state: "blocked" })),
    ...rules.map(({ host, allow }) => ({ host, state: allow ? "allowed" : "denied" })).reverse(),
    ...undecided.filter(({ chore }) => chore).map(({ host }) => ({ host, state: "chore" })),
  ];
  const [list, key] = [byId("hosts"), JSON.stringify(rows)];
  if (list.dataset.rows === key) return;
  list.dataset.rows = key;
  const hadFocus = list.contains(document.activeElement);
  list.replaceChildren(
    ...rows.map(({ host, state }) => {
      const button = (type: "allow" | "deny", label: string) =>
        Object.assign(make("button", "small", label), {
          ariaLabel: `${label} ${host}`,
          onclick: () => decide(type, host),
        });
      return make(
        "li",
        "",
        make("span", "host", host),
        make("small", state, state === "chore" ? "browser's own" : state),
        state === "allowed" ? "" : button("allow", "Allow"),
        state === "denied" ? "" : button("deny", "Deny"),
      );
    }),
  );
  if (hadFocus) list.focus();
}

export function showHosts(view: View): void {
  view.onChange(() => {
    const { chosen, socket } = view;
    byId("hosts").inert = !view.online;
    listHosts(chosen?.listed.network, (type, host) => chosen && socket.send({ type, host, run: chosen.listed.run }));
  });
}
