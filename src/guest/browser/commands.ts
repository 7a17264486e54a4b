import { abortable, until } from "../../base/deadline.ts";
import { Failure } from "../../base/errors.ts";
import type { BrowserReply, BrowserRequest } from "../../protocol/desktop.ts";
import type { Desktop } from "../desktop.ts";
import type { Browsers } from "./browsers.ts";
import { unlessRefused } from "./devtools.ts";
import { evaluate, MAX_CONTENT } from "./evaluate.ts";
import type { Frame } from "./frame.ts";
import { goBack, load, navigate, reload } from "./navigation.ts";
import { DialogOpen, type Tab } from "./tab.ts";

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

async function textOf(tab: Tab, frame: Frame): Promise<string> {
  const inner = tab.documents.childrenOf(frame).map((child) => textOf(tab, child).catch(() => ""));
  const texts = await Promise.all([frame.call("text", [MAX_CONTENT], 10_000), ...inner]);
  return texts.filter((text) => text.trim()).join("\n\n");
}

async function chooseTab(desktop: Desktop, { action, tab: number }: BrowserRequest, signal: AbortSignal): Promise<Tab> {
  const { browsers, apps } = desktop;
  if (number !== undefined) {
    const tab = browsers.tabs().find((one) => one.number === number);
    if (tab) return tab;
    throw new Failure("not-found", `there is no tab ${number}`, 'List them with browser(action="tabs").');
  }
  if (action === "navigate" && browsers.tabs().length === 0 && !browsers.withoutDevTools)
    await apps.launchBrowser(signal);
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
      return load(tab, () => reload(tab), signal);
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
