import { abortable, until, within } from "../../base/deadline.ts";
import { dropped } from "../../base/debug.ts";
import { Failure } from "../../base/errors.ts";
import type { BrowserReply, BrowserRequest } from "../../protocol/desktop.ts";
import type { Arranger } from "../display/arrange.ts";
import type { Windows } from "../display/windows.ts";
import type { Staging } from "../workspace/staging.ts";
import type { Browsers } from "./browsers.ts";
import { withTop } from "./devtools/in-page.ts";
import { DialogOpen, ProtocolError, unlessRefused } from "./errors.ts";
import { goBack, goForward, load, navigate, reload } from "./navigation.ts";
import { readText } from "./page-text.ts";
import { readPdfs } from "./pdf-text.ts";
import type { Tab } from "./tab.ts";

const MAX_CONTENT = 4_000_000;
const OPEN_TAB_MS = 5000;
const PROMPT_CLOSE_MS = 3000;
const PROMPT_PING_MS = 1000;

/** The parts of the desktop that bring a tab to the front. */
export interface TabParts {
  browsers: Browsers;
  windows: Windows;
  arranger: Arranger;
}

interface CommandParts extends TabParts {
  staging: Staging;
  apps: { launchBrowser(signal: AbortSignal): Promise<unknown> };
}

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
export async function showTab({ browsers, windows, arranger }: TabParts, tab: Tab): Promise<void> {
  await tab.driver.activate();
  const windowOf = async () => {
    for (const id of await windows.ids()) if ((await browsers.shownIn(id)) === tab) return id;
    return undefined;
  };
  const id = await until(windowOf, { ms: 2000 });
  if (id) await arranger.focus(id);
}

/** Runs a user's script, and returns its result as JSON. */
async function evaluate(tab: Tab, js: string): Promise<string> {
  const result = await tab.driver.evaluate(js, MAX_CONTENT).catch((cause) => {
    if (!(cause instanceof ProtocolError)) throw cause;
    const fix = "A script may run for 10 s, and must not outlast its page.";
    throw new Failure("backend", `the script did not finish: ${cause.message}`, fix);
  });
  if ("json" in result) return result.json;
  const withoutStack = result.thrown.split("\n    at ")[0]?.slice(0, 1000);
  throw new Failure("usage", `the script threw: ${withoutStack}`, "Correct `js`.");
}

async function cancelPrompt({ browserPrompt }: Tab): Promise<void> {
  if (!browserPrompt) return;
  await unlessRefused("closing the browser's prompt", browserPrompt.cancel());
  await within(PROMPT_CLOSE_MS, browserPrompt.closed);
}

/** As `Tab.unblocked`. But a page goes on running under a print preview that it has not opened itself. */
async function inPage<T>(tab: Tab, work: () => Promise<T>): Promise<T> {
  const ping = tab.browserPrompt && tab.top?.call("ping", [], PROMPT_PING_MS);
  return (await ping?.catch(dropped("calling a page that is being printed"))) ? work() : tab.unblocked(work);
}

/** The tab with a number, else the one in front. */
export async function findTab(browsers: Browsers, number?: number, among?: Tab[]): Promise<Tab> {
  const tab =
    number === undefined ? await browsers.current(among) : browsers.tabs().find((one) => one.number === number);
  if (tab) return tab;
  if (number === undefined) throw noBrowser(browsers);
  throw new Failure("not-found", `there is no tab ${number}`, 'List them with browser(action="tabs").');
}

async function openTab(parts: TabParts, beside: Tab): Promise<Tab> {
  const { browsers } = parts;
  // Chromium opens a tab in the window that was active last, on whichever workspace that is.
  if (browsers.everyTab().some(({ withheld }) => withheld)) await showTab(parts, beside);
  const driver = await beside.devtools.require("openTab", "open a tab").openTab();
  // Until its first document is there, that one's load could be taken for the next one's.
  const find = () => browsers.tabs().find((one) => one.driver === driver && one.top && !one.traffic.loading);
  const tab = await until(() => browsers.withholdTabs().then(find), { ms: OPEN_TAB_MS });
  if (!tab) throw new Failure("backend", "the new tab did not open", "Look at the screen.");
  return tab;
}

async function chooseTab(
  parts: CommandParts,
  { action, tab: number }: BrowserRequest,
  signal: AbortSignal,
): Promise<Tab> {
  const { browsers, apps } = parts;
  const asking = action === "dialog" && number === undefined && browsers.tabs().find(({ dialog }) => dialog);
  if (asking) return asking;
  if (action !== "navigate" && action !== "new_tab") return findTab(browsers, number);
  // Unless its tab is named, an Electron app is never sent away from its own page.
  const launches = number === undefined && browsers.tabs({ apps: false }).length === 0 && !browsers.withoutDevTools;
  if (launches) await apps.launchBrowser(signal);
  const tab = await findTab(browsers, number, browsers.tabs({ apps: false }));
  return action === "new_tab" && !launches ? openTab(parts, tab) : tab;
}

export async function runBrowserCommand(
  parts: CommandParts,
  request: BrowserRequest,
  signal: AbortSignal,
): Promise<BrowserReply> {
  const { browsers } = parts;
  const tab = await chooseTab(parts, request, signal);
  if (["navigate", "new_tab", "back", "forward", "reload"].includes(request.action)) {
    await cancelPrompt(tab);
    if (tab.dialog) throw new DialogOpen(tab.dialog);
    if ((await browsers.shownIn((await parts.windows.activeId()) ?? 0)) !== tab) await showTab(parts, tab);
  }
  switch (request.action) {
    case "navigate":
      return load(tab, () => navigate(tab, request.url), signal);
    case "back":
      return load(tab, () => goBack(tab), signal);
    case "forward":
      return load(tab, () => goForward(tab), signal);
    case "new_tab":
      return request.url ? load(tab, () => navigate(tab, request.url), signal) : tab.describe();
    case "pdf": {
      const driver = tab.devtools.require("printToPdf", "save a page as a PDF");
      const pdf = await withTop(tab, () => driver.printToPdf());
      const info = await tab.describe();
      return { ...info, saved: parts.staging.save(request.masked ? "page" : info.title, "pdf", pdf) };
    }
    case "reload":
      return load(tab, () => reload(tab), signal);
    case "text": {
      const top = await until(() => tab.top, { ms: 3000, signal });
      const [page, pdfs] = await inPage(tab, () =>
        Promise.all([top && !top.isPdfViewer ? readText(top, MAX_CONTENT) : undefined, readPdfs(tab, signal)]),
      );
      if (!top && pdfs.texts.length === 0)
        throw new Failure("backend", "the page is still loading, so its text is not known", "Call it again.");
      const content = [page?.text, ...pdfs.texts].filter(Boolean).join("\n\n");
      const warnings = [...(page?.warnings ?? []), ...pdfs.warnings];
      if (content.length >= MAX_CONTENT)
        warnings.push(`Only the first ${MAX_CONTENT} characters of the page were read.`);
      return { ...(await tab.describe()), content: content.slice(0, MAX_CONTENT), warnings };
    }
    case "eval": {
      const blocked = tab.dialog;
      return abortable(
        inPage(tab, async () => {
          await browsers.secretDocuments.requireNoneInReach(tab, browsers.everyTab());
          return evaluate(tab, request.js);
        }),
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
      await showTab(parts, tab);
      return tab.describe();
    case "close_tab": {
      const info = await tab.describe();
      await unlessRefused("closing a tab", tab.driver.close());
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
      if (tab.browserPrompt && request.accept) throw new DialogOpen(dialog);
      await (tab.browserPrompt
        ? cancelPrompt(tab)
        : tab.driver.answerDialog(request.accept, request.text || tab.defaultAnswer));
      await until(() => tab.dialog !== dialog, { ms: 2000, every: 5 });
      // The script goes on from here, and may open another.
      await tab.painted();
      return { detail: `${request.accept ? "accepted" : "dismissed"} the ${dialog.type}` };
    }
  }
}
