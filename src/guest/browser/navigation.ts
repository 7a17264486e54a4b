import { abortable, until } from "../../base/deadline.ts";
import { Failure, quote } from "../../base/errors.ts";
import type { BrowserReply } from "../../protocol/desktop.ts";
import { DevToolsError, PageFrozen, pageCrashed } from "./devtools.ts";
import type { Tab } from "./tab.ts";

const LOAD_MS = 30_000;

/** Runs what starts a navigation, and waits for the load. A dialog ends the wait: it is reported beside the result. */
export async function load(tab: Tab, start: () => Promise<unknown>, signal: AbortSignal): Promise<BrowserReply> {
  let [moved, crashed] = [false, false];
  using _ = tab.listen(({ method, sessionId }) => {
    crashed ||= sessionId === tab.sessionId && method === "Inspector.targetCrashed";
    moved ||=
      sessionId === tab.sessionId &&
      /^Page\.(frameNavigated|navigatedWithinDocument|frameStoppedLoading)$/.test(method);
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
    if (!tab.devtools.open) throw new Failure("backend", "the browser has closed", 'Start it with action "navigate".');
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
  return { ...(await tab.describe()), status: detail ? undefined : tab.traffic.status, detail, warnings };
}

export async function navigate(tab: Tab, url: string): Promise<"download" | undefined> {
  tab.traffic.status = undefined;
  const { errorText, isDownload } = await tab.devtools
    .send("Page.navigate", { url }, tab.sessionId, LOAD_MS)
    .catch((cause) => {
      if (cause instanceof DevToolsError)
        throw new Failure("usage", `${quote(url)} cannot be opened: ${cause.message}`, "Check the address.");
      if (cause instanceof PageFrozen)
        throw new Failure(
          "backend",
          `${quote(url)} did not answer within ${LOAD_MS / 1000} s`,
          "Try again later, or another address.",
        );
      throw cause;
    });
  if (isDownload) return "download";
  // An HTTP error with no body still is the server's answer.
  if (!errorText || errorText === "net::ERR_HTTP_RESPONSE_CODE_FAILURE") return undefined;
  throw new Failure(
    "backend",
    `${quote(url)} did not load: ${errorText}`,
    "Check the address, and that its server is running and allowed.",
  );
}

export async function goBack(tab: Tab): Promise<void> {
  const { currentIndex, entries } = await tab.devtools.send("Page.getNavigationHistory", undefined, tab.sessionId);
  const entry = entries[currentIndex - 1];
  if (!entry) throw new Failure("refused", "this tab has no earlier page", 'Use action "navigate".');
  await tab.devtools.send("Page.navigateToHistoryEntry", { entryId: entry.id }, tab.sessionId);
}

export const reload = (tab: Tab): Promise<unknown> => tab.devtools.send("Page.reload", {}, tab.sessionId, LOAD_MS);
