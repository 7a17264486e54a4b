import { installedBrowser } from "../../base/browsers.ts";
import { abortable, until } from "../../base/deadline.ts";
import { Failure, quote } from "../../base/errors.ts";
import type { BrowserReply, BrowserRequest } from "../../protocol/desktop.ts";
import type { Desktop } from "../desktop.ts";
import type { Browsers } from "./browsers.ts";
import { DevToolsError, PageFrozen, unlessRefused } from "./devtools.ts";
import type { Frame } from "./frame.ts";
import { childFrames } from "./frames.ts";
import { DialogOpen, type Tab } from "./tab.ts";

const LOAD_MS = 30_000;
const EVAL_MS = 30_000;
const MAX_CONTENT = 4_000_000;

export function noBrowser(browsers: Browsers): Failure {
  if (browsers.withoutDevTools) {
    return new Failure(
      "refused",
      "this instance's browser runs without DevTools",
      "Use the pointer and keys, or have it started without --no-devtools.",
    );
  }
  return new Failure(
    "not-found",
    "no browser is running in this instance",
    'Start one with browser(action="navigate").',
  );
}

/** Brings a tab to the front of its window, and that window to the front of the screen. */
export async function showTab({ browsers, windows, arranger }: Desktop, tab: Tab): Promise<void> {
  await tab.devtools.send("Target.activateTarget", { targetId: tab.targetId });
  const windowOf = async () => {
    for (const id of await windows.ids()) if ((await browsers.shownIn(id)) === tab) return id;
    return undefined;
  };
  const id = await until(windowOf, { ms: 2000 });
  if (id) await arranger.focus(id);
}

/** Runs what starts a navigation, and waits for the load. A dialog ends the wait: it is reported beside the result. */
async function load(tab: Tab, start: () => Promise<unknown>, signal: AbortSignal): Promise<BrowserReply> {
  let moved = false;
  using _ = tab.listen(({ method, sessionId }) => {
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
  const done =
    outcome === "download" ||
    (await until(async () => asking() || (moved && (await tab.loaded())), {
      ms: end - performance.now(),
      every: 10,
      signal,
    }));
  if (done && !tab.dialog) {
    // A new browser's address bar has the focus, and would keep it.
    await tab.devtools.send("Page.bringToFront", undefined, tab.sessionId).catch(() => {});
    await tab.painted();
  }
  const warnings = done ? [] : [`The page was still loading after ${LOAD_MS / 1000} s.`];
  const detail =
    outcome === "download"
      ? "the address is a download"
      : tab.dialog?.type === "beforeunload"
        ? "the page asks before it is left"
        : undefined;
  return { ...(await tab.describe()), status: detail ? undefined : tab.status, detail, warnings };
}

async function navigate(tab: Tab, url: string): Promise<"download" | undefined> {
  tab.status = undefined;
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

async function goBack(tab: Tab): Promise<void> {
  const { currentIndex, entries } = await tab.devtools.send("Page.getNavigationHistory", undefined, tab.sessionId);
  const entry = entries[currentIndex - 1];
  if (!entry) throw new Failure("refused", "this tab has no earlier page", 'Use action "navigate".');
  await tab.devtools.send("Page.navigateToHistoryEntry", { entryId: entry.id }, tab.sessionId);
}

async function textOf(tab: Tab, frame: Frame): Promise<string> {
  const inner = childFrames(tab, frame).map((child) => textOf(tab, child).catch(() => ""));
  const texts = await Promise.all([frame.call("text", [MAX_CONTENT], 10_000), ...inner]);
  return texts.filter((text) => text.trim()).join("\n\n");
}

async function evaluate(tab: Tab, js: string): Promise<string> {
  const run = (expression: string, replMode: boolean) =>
    tab.devtools.send(
      "Runtime.evaluate",
      { expression, replMode, awaitPromise: true, userGesture: true, timeout: 10_000, objectGroup: "eval" },
      tab.sessionId,
      EVAL_MS,
    );
  try {
    let { result, exceptionDetails } = await run(js, true);
    // Models write a function's body as often as an expression. One that does not parse has not run.
    if (/^SyntaxError: Illegal return/.test(exceptionDetails?.exception?.description ?? ""))
      ({ result, exceptionDetails } = await run(`(async () => {${js}\n})()`, false));
    if (!exceptionDetails && result.objectId) {
      const functionDeclaration = `async function () { const value = await (typeof this === "function" ? this() : this); return (${toJson})(value, ${MAX_CONTENT}); }`;
      const call = { functionDeclaration, objectId: result.objectId, awaitPromise: true, returnByValue: true };
      ({ result, exceptionDetails } = await tab.devtools.send("Runtime.callFunctionOn", call, tab.sessionId, EVAL_MS));
      if (!exceptionDetails) return result.value;
    }
    if (!exceptionDetails)
      return JSON.stringify(
        result.unserializableValue ??
          (typeof result.value === "string" ? result.value.slice(0, MAX_CONTENT) : result.value) ??
          null,
      );
    const thrown =
      exceptionDetails.exception?.description ?? exceptionDetails.exception?.value ?? exceptionDetails.text;
    throw new Failure(
      "usage",
      `the script threw: ${String(thrown).split("\n    at ")[0]?.slice(0, 1000)}`,
      "Correct `js`.",
    );
  } catch (cause) {
    if (!(cause instanceof DevToolsError)) throw cause;
    throw new Failure(
      "backend",
      `the script did not finish: ${cause.message}`,
      "A script may run for 10 s, and must not outlast its page.",
    );
  } finally {
    tab.devtools.send("Runtime.releaseObjectGroup", { objectGroup: "eval" }, tab.sessionId).catch(() => {});
  }
}

/** Runs in the page. */
function toJson(value: unknown, longest: number): string {
  const plain = (_: string, one: unknown) => {
    if (one instanceof Node) return one instanceof Element ? one.outerHTML.slice(0, 2000) : one.textContent;
    if (one instanceof NodeList || one instanceof HTMLCollection || one instanceof Set || one instanceof Map)
      return Array.from(one as Iterable<unknown>);
    return typeof one === "bigint" || one instanceof Error ? String(one) : one;
  };
  const json = JSON.stringify(value, plain) ?? "null";
  return json.length > longest ? JSON.stringify(json.slice(0, longest)) : json;
}

async function chooseTab(desktop: Desktop, { action, tab: number }: BrowserRequest, signal: AbortSignal): Promise<Tab> {
  const { browsers, apps } = desktop;
  if (number !== undefined) {
    const tab = browsers.tabs().find((one) => one.number === number);
    if (tab) return tab;
    throw new Failure("not-found", `there is no tab ${number}`, 'List them with browser(action="tabs").');
  }
  const program =
    action === "navigate" && browsers.tabs().length === 0 && !browsers.withoutDevTools && installedBrowser();
  if (program) await apps.launch([program], signal);
  const tab = (action === "dialog" && browsers.tabs().find(({ dialog }) => dialog)) || (await browsers.current());
  if (!tab) throw noBrowser(browsers);
  return tab;
}

export async function runBrowserCommand(
  desktop: Desktop,
  request: BrowserRequest,
  signal: AbortSignal,
): Promise<BrowserReply> {
  const { browsers } = desktop;
  const tab = await chooseTab(desktop, request, signal);
  const { devtools, sessionId, targetId } = tab;
  if (["navigate", "back", "reload"].includes(request.action)) {
    if (tab.dialog) throw new DialogOpen(tab.dialog);
    if ((await browsers.shownIn((await desktop.windows.activeId()) ?? 0)) !== tab) await showTab(desktop, tab);
  }
  switch (request.action) {
    case "navigate":
      return load(tab, () => navigate(tab, request.url), signal);
    case "back":
      return load(tab, () => goBack(tab), signal);
    case "reload":
      return load(tab, () => devtools.send("Page.reload", {}, sessionId, LOAD_MS), signal);
    case "text": {
      const top = await until(() => tab.top, { ms: 3000, signal });
      const content = await tab.unblocked(async () => (top ? textOf(tab, top) : ""));
      const warnings =
        content.length >= MAX_CONTENT ? [`Only the first ${MAX_CONTENT} characters of the page were read.`] : [];
      return { ...(await tab.describe()), content: content.slice(0, MAX_CONTENT), warnings };
    }
    case "eval": {
      const blocked = tab.dialog;
      return abortable(
        tab.unblocked(() => evaluate(tab, request.js)),
        signal,
      ).then(
        (content) => ({ content }),
        (cause) =>
          cause instanceof DialogOpen && !blocked
            ? { content: "null", detail: "the script is waiting for a dialog" }
            : Promise.reject(cause),
      );
    }
    case "tabs":
      return {
        tabs: await Promise.all(
          browsers.tabs().map(async (one) => ({ ...(await one.describe()), active: one === tab })),
        ),
      };
    case "switch_tab":
      await showTab(desktop, tab);
      return tab.describe();
    case "close_tab": {
      const info = await tab.describe();
      await unlessRefused(devtools.send("Target.closeTarget", { targetId }));
      if (await until(() => !browsers.tabs().includes(tab), { ms: 10_000, signal }))
        return { ...info, detail: "closed" };
      throw new Failure(
        "backend",
        `tab ${tab.number} did not close`,
        "Look at the screen: it may be asking something.",
      );
    }
    case "dialog": {
      const { dialog } = tab;
      if (!dialog)
        throw new Failure(
          "not-found",
          "no dialog is open",
          "A dialog that a page or an app draws itself is answered with click_element.",
        );
      const promptText = request.text || tab.defaultAnswer;
      await devtools.send("Page.handleJavaScriptDialog", { accept: request.accept, promptText }, sessionId);
      await until(() => tab.dialog !== dialog, { ms: 2000, every: 5 });
      // The script goes on from here, and may open another.
      await tab.painted();
      return { detail: `${request.accept ? "accepted" : "dismissed"} the ${dialog.type}` };
    }
  }
}
