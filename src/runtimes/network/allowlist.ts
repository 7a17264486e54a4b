import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import { networkInterfaces } from "node:os";
import { dropped } from "../../base/debug.ts";
import { Failure, quote } from "../../base/errors.ts";
import { formatHost, HOST_FORMS, type Host, isLocalhost, parseHost, unbracketed } from "../../base/hosts.ts";
import type { BlockedHost, NetworkState } from "../../protocol/network.ts";
import { permits, permitsName, type Rule, withRule } from "./rules.ts";

const MAX_BLOCKED_HOSTS = 200;
const MAX_RULES = 1000;
const MAX_WARNINGS = 5;

/** Browsers ask these by themselves, whatever their flags. They are blocked and logged, with no warning. */
const BACKGROUND_HOSTS = [
  /^(clients\d|android\.clients|mtalk)\.google\.com$/,
  /^(update|content-autofill|optimizationguide-pa|passwordsleakcheck-pa|safebrowsing[\w-]*)\.googleapis\.com$/,
  /\.(services\.mozilla\.com|cdn\.mozilla\.net|telemetry\.mozilla\.org|gvt1\.com)$/,
  /^((ads|aus\d|services\.addons)\.mozilla\.org|detectportal\.firefox\.com|ciscobinary\.openh264\.org)$/,
];

type Target = Required<Host>;

const ownAddresses = (): string[] =>
  Object.values(networkInterfaces()).flatMap((all) => all?.map(({ address }) => address) ?? []);

async function resolveName(name: string): Promise<string[]> {
  if (isIP(unbracketed(name))) return [unbracketed(name)];
  if (isLocalhost(name)) return ["127.0.0.1", "::1"];
  const found = await lookup(name, { all: true }).catch(dropped("looking up a host", []));
  if (found.length === 0) throw new Failure("not-found", `${name} has no address`, "Check the name.");
  return found.map(({ address }) => address);
}

export const cablePulled = (instance: number): Failure =>
  new Failure(
    "refused",
    `the person has pulled the network cable of instance ${instance}, so it reaches no host`,
    "Only they can plug it in again, in `glovebox view`. Do not go round it, as with another instance.",
  );

/** What one instance may reach, and what it was kept from. */
export class Allowlist {
  /** While the cable is pulled, nothing is looked up or reached. */
  pulled = false;
  private rules: Rule[] = [];
  private readonly blocked = new Map<string, { target: Target; record: BlockedHost }>();
  private readonly unreported = new Set<string>();

  constructor(
    private readonly instance: number,
    allow: string[],
    private readonly log: (line: string) => void,
  ) {
    for (const host of allow) this.decide(host, true);
  }

  /** The addresses at which a host may be reached. The caller connects to these, and never resolves it again. */
  async resolve(target: Target): Promise<string[]> {
    this.requireCable();
    if (!permitsName(this.rules, target)) throw this.block(target, "unlisted");
    const addresses = (await resolveName(target.name)).filter((address) => this.permits(target, address));
    this.requireCable();
    if (addresses.length === 0) throw this.block(target, "private");
    return addresses;
  }

  permits(target: Target, address: string): boolean {
    return !this.pulled && permits(this.rules, target, address, ownAddresses());
  }

  requireCable(): void {
    if (this.pulled) throw cablePulled(this.instance);
  }

  decide(written: string, allow: boolean): void {
    const host = parseHost(String(written).trim());
    if (!host) throw new Failure("usage", `${quote(written)} is not a host`, `Give one such as ${HOST_FORMS}.`);
    const rules = withRule(this.rules, { allow, host });
    if (rules.length > MAX_RULES)
      throw new Failure("refused", `an instance has ${MAX_RULES} network rules at most`, "Start again with deny '*'.");
    this.rules = rules;
    for (const [
      key,
      {
        target,
        record: { reason },
      },
    ] of this.blocked) {
      if (allow && permitsName(rules, target) && (reason === "unlisted" || host.name === target.name)) this.forget(key);
    }
  }

  state(): Pick<NetworkState, "rules" | "blocked"> {
    const rules = this.rules.map(({ allow, host }) => ({ allow, host: formatHost(host) }));
    return { rules, blocked: [...this.blocked.values()].map(({ record }) => record).reverse() };
  }

  /** A warning for each host that was blocked since the last call. */
  takeWarnings(): string[] {
    const hosts = [...this.unreported].flatMap((host) => this.blocked.get(host)?.record ?? []);
    this.unreported.clear();
    const warnings = hosts.slice(0, MAX_WARNINGS).map((host) => {
      const { message, fix } = this.refusal(host);
      return `${message}. ${fix}`;
    });
    const more = hosts.length - MAX_WARNINGS;
    return more > 0 ? [...warnings, `${more} more hosts were blocked: see app_log.`] : warnings;
  }

  private block(target: Target, reason: BlockedHost["reason"]): Failure {
    const host = formatHost(target);
    const count = (this.blocked.get(host)?.record.count ?? 0) + 1;
    const chore = BACKGROUND_HOSTS.some((pattern) => pattern.test(target.name));
    const record = { host, reason, chore, count, lastMs: Date.now() };
    // A map keeps the order of insertion, so the first entry is the one blocked longest ago.
    this.blocked.delete(host);
    this.blocked.set(host, { target, record });
    if (!chore) this.unreported.add(host);
    const [oldest = ""] = this.blocked.keys();
    if (this.blocked.size > MAX_BLOCKED_HOSTS) this.forget(oldest);
    const refusal = this.refusal(record);
    if (count === 1) this.log(refusal.message);
    return refusal;
  }

  private forget(host: string): void {
    this.blocked.delete(host);
    this.unreported.delete(host);
  }

  private refusal({ host, reason }: BlockedHost): Failure {
    const why = reason === "private" ? "a private address needs an entry of its own" : "it is not on the allowlist";
    const word = host.startsWith("[") ? `'${host}'` : host;
    const fix = `Only the person can allow it, with: glovebox allow ${this.instance} ${word}`;
    return new Failure("refused", `${host} was blocked: ${why}`, fix);
  }
}
