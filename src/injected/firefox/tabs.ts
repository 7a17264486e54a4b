// A tab as Firefox's own window knows it. BiDi tells no titles, crashes or ends of failed loads, and cannot navigate a
// page that is frozen or has crashed.
import type { Dialog } from "../../protocol/desktop.ts";
import {
  type BrowserElement,
  type BrowsingContext,
  type ChromeWindow,
  gecko,
  remoteModule,
  service,
  type WebProgress,
} from "./gecko.ts";

const { Services, Ci, ChromeUtils } = gecko;
const PRINT_PREVIEW = "chrome://global/content/print.html";
const PRINTING = { type: "print", message: "The print preview is open." };
const PAGE_PROMPTS = ["alert", "confirm", "prompt"];

interface PromptWindow extends Window {
  args?: { promptType: string; text: string; value?: string; inPermitUnload?: boolean };
}

type Prompts = {
  findPrompt(where: { window: Window; contentBrowser: Element }): { window: PromptWindow | null } | null;
};

/** `context` is BiDi's id of the tab. */
type InTab<More = unknown> = { context: string } & More;

export interface TabEvents {
  changed: InTab<{ url: string; title: string }>;
  /** `frame` is undefined for the tab's own document. */
  loadStarted: InTab<{ frame?: number }>;
  /** `error` is Firefox's name for what ended it early. */
  loadEnded: InTab<{ frame?: number; error?: string; badCertificate?: boolean }>;
  moved: InTab<{ frame?: number; newDocument: boolean; errorPage: boolean }>;
  crashed: InTab;
  /** A dialog that the page had opened before its tab was watched. */
  dialogFound: InTab<Dialog & { defaultValue?: string }>;
  /** It comes before the answer to any command that the page has handled since it asked for the dialog. */
  dialogRequested: InTab;
  /** One of Firefox's own dialogs lies over the page. BiDi reports only those that a page opens. */
  promptOpened: Dialog;
  promptClosed: object;
}

type Navigables = { getBrowsingContextById(id: string): BrowsingContext | null };

export function contextById(id: string): BrowsingContext {
  // Firefox 140 has this in its TabManager.
  const { TabManager } = remoteModule<{ TabManager: Navigables | object }>("shared/TabManager");
  const navigables =
    "getBrowsingContextById" in TabManager
      ? TabManager
      : remoteModule<{ NavigableManager: Navigables }>("shared/NavigableManager").NavigableManager;
  const context = navigables.getBrowsingContextById(id);
  if (!context) throw new Error("the page has closed");
  return context;
}

function tabOf({ context }: InTab) {
  const browser = contextById(context).embedderElement;
  const window = browser?.ownerDocument.defaultView as ChromeWindow | null | undefined;
  const tab = browser && window?.gBrowser.getTabForBrowser(browser);
  if (!browser || !window || !tab) throw new Error("the page is in no tab");
  return { browser, window, tab };
}

const describe = (browser: BrowserElement) => ({ url: browser.currentURI?.spec ?? "", title: browser.contentTitle });

function isBadCertificate(status: number): boolean {
  const errors = service<{ getErrorClass(status: number): number }>(
    "@mozilla.org/nss_errors_service;1",
    Ci.nsINSSErrorsService,
  );
  // It throws for an error of any other module than this one, which is security's.
  const isSecurity = ((status >>> 16) & 0x1fff) === 0x45 + 21;
  return isSecurity && errors.getErrorClass(status) === Ci.nsINSSErrorsService.ERROR_CLASS_BAD_CERT;
}

export class Tabs {
  /** Firefox holds a progress listener weakly. */
  private readonly listeners = new WeakMap<Element, object>();
  private prompt: Window | undefined;

  constructor(private readonly emit: <Name extends keyof TabEvents>(name: Name, params: TabEvents[Name]) => void) {
    Services.obs.addObserver<Window>((window) => {
      if (window.location.href.startsWith(PRINT_PREVIEW)) this.notePrompt(window, PRINTING);
    }, "subdialog-loaded");
    Services.obs.addObserver<PromptWindow>((window) => this.noteOwnPrompt(window), "common-dialog-loaded");
  }

  readonly commands = {
    /** Starts the tab's events, and says how it stands. */
    watch: (target: InTab) => this.watch(target),
    describe: (target: InTab) => describe(tabOf(target).browser),
    measure: (target: InTab) => {
      const { window, browser } = tabOf(target);
      const { screenX: left, screenY: top, outerWidth: width, outerHeight: height } = window;
      return { bounds: { id: window.browsingContext.id, left, top, width, height }, zoom: browser.fullZoom };
    },
    navigate: (target: InTab<{ url: string }>) =>
      tabOf(target).browser.loadURI(Services.io.newURI(target.url), {
        triggeringPrincipal: Services.scriptSecurityManager.getSystemPrincipal(),
        hasValidUserGestureActivation: true,
        // Else `http:` is tried as `https:` first.
        schemelessInput: Ci.nsILoadInfo.SchemelessInputTypeSchemeful,
      }),
    reload: (target: InTab) => {
      const { window, tab } = tabOf(target);
      window.gBrowser.reloadTab(tab);
    },
    /** False where the history has no such entry. */
    traverse: ({ context, delta }: InTab<{ delta: number }>) => {
      const found = contextById(context);
      const { index = 0, count = 0 } = found.sessionHistory ?? {};
      if (index + delta < 0 || index + delta >= count) return false;
      found.goToIndex(index + delta);
      return true;
    },
    close: (target: InTab) => {
      const { window, tab } = tabOf(target);
      window.gBrowser.removeTab(tab, { skipPermitUnload: true });
    },
    activate: (target: InTab) => {
      const { window, tab } = tabOf(target);
      window.gBrowser.selectedTab = tab;
    },
    focus: (target: InTab) => tabOf(target).browser.focus(),
    insertText: (target: InTab<{ text: string }>) =>
      tabOf(target).window.windowUtils.sendContentCommandEvent("insertText", null, target.text),
    cancelPrompt: (_: object) => this.prompt?.close(),
  };

  private watch({ context }: InTab) {
    const { browser, tab, window } = tabOf({ context });
    const { emit } = this;
    // The tab that a window shows is known by its page being visible.
    window.browsingContext.forceAppWindowActive = true;
    const { STATE_START, STATE_STOP, LOCATION_CHANGE_SAME_DOCUMENT, LOCATION_CHANGE_ERROR_PAGE } =
      Ci.nsIWebProgressListener;
    const changed = () => emit("changed", { context, ...describe(browser) });
    const source = (progress: WebProgress) => ({
      context,
      frame: progress.isTopLevel ? undefined : progress.browsingContext?.id,
    });
    const listener = {
      onStateChange(progress: WebProgress, _request: unknown, flags: number, status: number) {
        if (flags & STATE_START) emit("loadStarted", source(progress));
        if (!(flags & STATE_STOP)) return;
        const failure = status && {
          error: ChromeUtils.getXPCOMErrorName(status),
          badCertificate: isBadCertificate(status),
        };
        emit("loadEnded", { ...source(progress), ...(failure || {}) });
      },
      onLocationChange(progress: WebProgress, _request: unknown, { spec }: { spec: string }, flags: number) {
        if (progress.isTopLevel) emit("changed", { context, ...describe(browser), url: spec });
        emit("moved", {
          ...source(progress),
          newDocument: !(flags & LOCATION_CHANGE_SAME_DOCUMENT),
          errorPage: Boolean(flags & LOCATION_CHANGE_ERROR_PAGE),
        });
        // The page that tells a person of a crash is no new start.
        if (flags & LOCATION_CHANGE_ERROR_PAGE && tab.hasAttribute("crashed")) emit("crashed", { context });
      },
      QueryInterface: ChromeUtils.generateQI(["nsIWebProgressListener", "nsISupportsWeakReference"]),
    };
    this.listeners.set(tab, listener);
    const { webProgress } = contextById(context);
    webProgress.addProgressListener(
      listener,
      Ci.nsIWebProgress.NOTIFY_STATE_WINDOW | Ci.nsIWebProgress.NOTIFY_LOCATION,
    );
    browser.addEventListener("pagetitlechanged", changed);
    browser.addEventListener("DOMWillOpenModalDialog", () => emit("dialogRequested", { context }));
    browser.addEventListener("oop-browser-crashed", (event: Event & { isTopFrame?: boolean }) => {
      if (event.isTopFrame) emit("crashed", { context });
    });
    changed();
    if (webProgress.isLoadingDocument) emit("loadStarted", { context });
    const { modal } = remoteModule<{ modal: Prompts }>("shared/Prompt");
    const open = modal.findPrompt({ window, contentBrowser: browser })?.window;
    if (!open?.args || open === this.prompt || this.noteOwnPrompt(open)) return;
    const { promptType: type, text: message, value: defaultValue } = open.args;
    emit("dialogFound", { context, type, message, defaultValue });
  }

  /** False for a dialog that a page has opened. */
  private noteOwnPrompt(window: PromptWindow): boolean {
    const { promptType = "", inPermitUnload, text: message = "" } = window.args ?? {};
    if (inPermitUnload || PAGE_PROMPTS.includes(promptType)) return false;
    this.notePrompt(window, { type: promptType === "promptUserAndPass" ? "sign-in" : "browser", message });
    return true;
  }

  private notePrompt(window: Window, dialog: Dialog): void {
    this.prompt = window;
    this.emit("promptOpened", dialog);
    window.addEventListener("unload", () => this.prompt === window && this.emit("promptClosed", {}), { once: true });
  }
}
