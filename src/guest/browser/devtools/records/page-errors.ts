import { shorten } from "../../../../base/text.ts";
import type { GuestReply } from "../../../../protocol/methods.ts";
import type { Desktop } from "../../../desktop.ts";
import type { Tab } from "../../tab.ts";
import { hasFailed } from "./records.ts";
import { placeText, relativeUrl, withoutQuery } from "./wording.ts";

const MAX_LINES = 5;
const MAX_TEXT = 160;

interface Fault {
  id: number;
  text: string;
  /** How `browser_network` finds it. */
  request?: number;
}

function faultsOf({ devtools: { records }, url: pageUrl }: Tab, since: number): Fault[] {
  const errors = records.errors.items
    .filter(({ at, uncaught, handled }) => at >= since && uncaught && !handled)
    .map(({ id, text, stack: [place] }) => {
      const words = shorten(
        text.replace(/^Uncaught (\(in promise\) )?(?=\w*Error\b)/, "").replace(/\s+/g, " "),
        MAX_TEXT,
      );
      const at = place && placeText(place, pageUrl);
      return { id, text: at ? `${words} at ${at}` : words };
    });
  // A failed preflight fails its request too.
  const requests = records.requests.items
    .filter((request) => request.at >= since && request.kind !== "preflight" && hasFailed(request))
    .map(({ id, method, url, status = 0, error, cancelled }) => {
      const outcome = [status >= 400 && status, !cancelled && error && shorten(error, MAX_TEXT)]
        .filter(Boolean)
        .join(" ");
      return { id, text: `${method} ${relativeUrl(withoutQuery(url), pageUrl, MAX_TEXT)} ${outcome}`, request: id };
    });
  return [...errors, ...requests];
}

/** Why there may have been more than are recorded. X is asked only while a browser without a driver runs. */
async function gapSince({ browsers, windows }: Desktop, since: number): Promise<string | undefined> {
  if (browsers.tabs().some(({ devtools }) => devtools.records.faultLostAt >= since))
    return "a full buffer has dropped the first";
  const active = browsers.anyUndriven && (await windows.activeId());
  const owner = active ? browsers.ownerOf(await windows.pid(active)) : undefined;
  return owner && !owner.driver ? "this browser runs without DevTools, so none are collected" : undefined;
}

/** The uncaught errors since a time, and the failures of the requests that began since then. The first come first. */
export async function pageErrorsSince(desktop: Desktop, since: number): Promise<GuestReply<"events">["pageErrors"]> {
  const tabs = desktop.browsers.tabs();
  const faults = tabs.flatMap((tab) => faultsOf(tab, since)).sort((a, b) => a.id - b.id);
  const gap = await gapSince(desktop, since);
  if (faults.length === 0 && !gap) return undefined;
  const lines = [...Map.groupBy(faults, ({ text }) => text)].map(([text, same]) => {
    const request = same.at(-1)?.request;
    return `${text}${request ? ` (request ${request})` : ""}${same.length > 1 ? ` ×${same.length}` : ""}`;
  });
  return { lines: lines.slice(0, MAX_LINES), omitted: Math.max(0, lines.length - MAX_LINES), gap };
}
