import { abortable, until, within } from "../../base/deadline.ts";
import { dropped } from "../../base/debug.ts";
import { Failure } from "../../base/errors.ts";
import type { BrowserReply, BrowserRequest } from "../../protocol/desktop.ts";
import type { Arranger } from "../display/arrange.ts";
import type { Windows } from "../display/windows.ts";
import type { Browsers } from "./browsers.ts";
import { DialogOpen, ProtocolError, unlessRefused } from "./errors.ts";
import { goBack, load, navigate, reload } from "./navigation.ts";
import { readText } from "./page-text.ts";
import { readPdfs } from "./pdf-text.ts";
import type { Tab } from "./tab.ts";

const MAX_CONTENT = 4_000_000;
const PREVIEW_CLOSE_MS = 3000;
const PREVIEW_PING_MS = 1000;

/** The parts of the desktop that bring a tab to the front. */
export interface TabParts {
  browsers: Browsers;
  windows: Windows;
  arranger: Arranger;
}

interface CommandParts extends TabParts {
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

async function cancelPrinting({ printPreview }: Tab): Promise<void> {
  if (!printPreview) return;
  await unlessRefused("closing the print preview", printPreview.cancel());
  await within(PREVIEW_CLOSE_MS, printPreview.closed);
}

/** As `Tab.unblocked`. But a page goes on running under a print preview that it has not opened itself. */
async function inPage<T>(tab: Tab, work: () => Promise<T>): Promise<T> {
  const ping = tab.printPreview && tab.top?.call("ping", [], PREVIEW_PING_MS);
  return (await ping?.catch(dropped("calling a page that is being printed"))) ? work() : tab.unblocked(work);
}

async function chooseTab(
  parts: CommandParts,
  { action, tab: number }: BrowserRequest,
  signal: AbortSignal,
): Promise<Tab> {
  const { browsers, apps } = parts;
  if (number !== undefined) {
    const tab = browsers.tabs().find((one) => one.number === number);
    if (tab) return tab;
    throw new Failure("not-found", `there is no tab ${number}`, 'List them with browser(action="tabs").');
  }
  // Unless its tab is named, an Electron app is never sent away from its own page.
  const browserTabs = () => (action === "navigate" ? browsers.tabs({ apps: false }) : undefined);
  if (browserTabs()?.length === 0 && !browsers.withoutDevTools) await apps.launchBrowser(signal);
  const tab =
    (action === "dialog" && browsers.tabs().find(({ dialog }) => dialog)) || (await browsers.current(browserTabs()));
  if (!tab) throw noBrowser(browsers);
  return tab;
}

export async function runBrowserCommand(
  parts: CommandParts,
  request: BrowserRequest,
  signal: AbortSignal,
): Promise<BrowserReply> {
  const { browsers } = parts;
  const tab = await chooseTab(parts, request, signal);
  if (["navigate", "back", "reload"].includes(request.action)) {
    await cancelPrinting(tab);
    if (tab.dialog) throw new DialogOpen(tab.dialog);
    if ((await browsers.shownIn((await parts.windows.activeId()) ?? 0)) !== tab) await showTab(parts, tab);
  }
  switch (request.action) {
    case "navigate":
      return load(tab, () => navigate(tab, request.url), signal);
    case "back":
      return load(tab, () => goBack(tab), signal);
    case "reload":
      return load(tab, () => reload(tab), signal);
    case "text": {
      const top = await until(() => tab.top, { ms: 3000, signal });
      const [page, pdfs] = await inPage(tab, () =>
        Promise.all([top && !top.isPdfViewer ? readText(top, MAX_CONTENT) : undefined, readPdfs(tab, signal)]),
      );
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
          await browsers.secretDocuments.requireNoneInReach(tab, browsers.tabs());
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
      if (tab.printPreview && request.accept) throw new DialogOpen(dialog);
      await (tab.printPreview
        ? cancelPrinting(tab)
        : tab.driver.answerDialog(request.accept, request.text || tab.defaultAnswer));
      await until(() => tab.dialog !== dialog, { ms: 2000, every: 5 });
      // The script goes on from here, and may open another.
      await tab.painted();
      return { detail: `${request.accept ? "accepted" : "dismissed"} the ${dialog.type}` };
    }
  }
}
