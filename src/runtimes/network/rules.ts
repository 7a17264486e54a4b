import { isIPv6 } from "node:net";
import { canonicalName, covers, type Host, isWildcard } from "../../base/hosts.ts";
import { isPublic } from "./addresses.ts";

export interface Rule {
  allow: boolean;
  host: Host;
}

/** A later rule overrides the earlier ones. Those that it makes pointless are dropped. */
export function withRule(rules: Rule[], rule: Rule): Rule[] {
  // A wildcard does not lift a denial for private addresses, so that denial still has work to do.
  const replaced = ({ allow, host }: Rule) =>
    rule.allow ? grants(rule.host, host) && (allow || !isWildcard(host)) : covers(rule.host, host);
  return [...rules.filter((earlier) => !replaced(earlier)), rule];
}

/** Whether allowing `outer` allows all that allowing `inner` does. Only an exact entry reaches a private address. */
export const grants = (outer: Host, inner: Host): boolean =>
  covers(outer, inner) && (isWildcard(inner) || !isWildcard(outer));

/** Whether a name may be looked up at all. A look-up already carries data out. */
export const permitsName = (rules: Rule[], target: Required<Host>): boolean =>
  rules.findLast(({ host }) => covers(host, target))?.allow ?? false;

/** Whether a name may be reached at the address that it resolved to. */
export function permits(rules: Rule[], target: Required<Host>, address: string, own: string[] = []): boolean {
  const literal = { name: canonicalName(isIPv6(address) ? `[${address}]` : address) ?? "", port: target.port };
  const decides = ({ allow, host }: Rule) =>
    isWildcard(host)
      ? covers(host, target) && (!allow || isPublic(address, own))
      : covers(host, target) || covers(host, literal);
  return permitsName(rules, target) && (rules.findLast(decides)?.allow ?? false);
}
