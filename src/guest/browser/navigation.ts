import { abortable, until } from "../../base/deadline.ts";
import { dropped } from "../../base/debug.ts";
import { Failure, quote } from "../../base/errors.ts";
import type { BrowserReply } from "../../protocol/desktop.ts";
import { PageFrozen, ProtocolError, pageCrashed } from "./errors.ts";
import type { Tab } from "./tab.ts";

const LOAD_MS = 30_000;

const FIXES = {
  signIn: `The browser's sign-in prompt is open: fill "Username" and "Password", then click_element "Sign in".`,
  certificateWarning: `The browser's certificate warning is open. If you trust this server, click_element "Advanced", then the link or button that begins "Proceed to".`,
};

/** A browser may report a response late, or not at all. The document that came of it knows too. */
async function statusOfDocument({ top, dialog, url }: Tab): Promise<number | undefined> {
  if (dialog || !/^https?:/.test(url)) return undefined;
  return (await top?.call("httpStatus", []).catch(dropped("asking a page for its status"))) || undefined;
}

/** Runs what starts a navigation, and waits for the load. A dialog ends the wait: it is reported beside the result. */
export async function load(tab: Tab, start: () => Promise<unknown>, signal: AbortSignal): Promise<BrowserReply> {
  let [moved, crashed, isNew] = [false, false, false];
  using _ = tab.driver.listen((event) => {
    const { type } = event;
    isNew ||= event.type === "navigated" && event.newDocument;
    crashed ||= type === "crashed";
    moved ||= type === "frameMoved";
  });
  const end = performance.now() + LOAD_MS;
  const before = tab.dialog;
  const asking = () => tab.dialog !== undefined && tab.dialog !== before;
  const over = new AbortController();
  const outcome = await abortable(
    Promise.race([start(), until(asking, { ms: LOAD_MS + 1000, signal: over.signal })]),
    signal,
  ).finally(() => over.abort());
  const arrived = async () => {
    if (crashed) throw pageCrashed();
    if (!tab.driver.connected)
      throw new Failure("backend", "the browser has closed", 'Start it with action "navigate".');
    return asking() || (moved && (await tab.loaded()));
  };
  const done = outcome === "download" || (await until(arrived, { ms: end - performance.now(), every: 10, signal }));
  if (done && !tab.dialog) {
    // A new browser's address bar has the focus, and would keep it.
    await tab.focus();
    await tab.painted();
  }
  const warnings = done ? [] : [`The page was still loading after ${LOAD_MS / 1000} s.`];
  const detail =
    outcome === "download"
      ? "the address is a download"
      : tab.dialog?.type === "beforeunload"
        ? "the page asks before it is left"
        : undefined;
  const status = detail ? undefined : (tab.traffic.status ?? (done && isNew ? await statusOfDocument(tab) : undefined));
  return { ...(await tab.describe()), status, detail, warnings };
}

export async function navigate(tab: Tab, url: string): Promise<"started" | "download"> {
  tab.traffic.status = undefined;
  const started = await tab.driver.navigate(url, LOAD_MS).catch((cause) => {
    if (cause instanceof ProtocolError)
      throw new Failure("usage", `${quote(url)} cannot be opened: ${cause.message}`, "Check the address.");
    if (cause instanceof PageFrozen)
      throw new Failure(
        "backend",
        `${quote(url)} did not answer within ${LOAD_MS / 1000} s`,
        "Try again later, or another address.",
      );
    throw cause;
  });
  if (started.outcome !== "failed") return started.outcome;
  throw new Failure(
    "backend",
    `${quote(url)} did not load: ${started.reason}`,
    started.shows ? FIXES[started.shows] : "Check the address, and that its server is running and allowed.",
  );
}

export async function goBack(tab: Tab): Promise<void> {
  if (!(await tab.driver.goBack()))
    throw new Failure("refused", "this tab has no earlier page", 'Use action "navigate".');
}

export async function goForward(tab: Tab): Promise<void> {
  if (!(await tab.devtools.require("goForward", "go forward").goForward()))
    throw new Failure("refused", "this tab has no later page", 'Use action "navigate".');
}

export const reload = (tab: Tab): Promise<void> => tab.driver.reload(LOAD_MS);
