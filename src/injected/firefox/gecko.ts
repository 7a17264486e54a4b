// The parts of Firefox's privileged interfaces that this folder uses. Mozilla publishes no types for them.

/** An XPCOM interface, whose properties are its constants. */
type Interface<Constant extends string = never> = Record<Constant, number>;

export interface LocalFile {
  initWithPath(path: string): void;
}

export interface BrowsingContext {
  readonly id: number;
  readonly parent: BrowsingContext | null;
  readonly top: BrowsingContext;
  /** For a tab's own context, the `<browser>` that shows it. */
  readonly embedderElement: BrowserElement | null;
  readonly currentWindowGlobal: { innerWindowId: number; osPid: number } | null;
  readonly webProgress: WebProgress;
  readonly sessionHistory: { index: number; count: number } | null;
  /** Keeps a window's pages visible, to their scripts too, while another window covers it. */
  forceAppWindowActive: boolean;
  goToIndex(index: number): void;
}

export interface WebProgress {
  readonly browsingContext: BrowsingContext | null;
  readonly isTopLevel: boolean;
  readonly isLoadingDocument: boolean;
  addProgressListener(listener: object, flags: number): void;
}

export interface BrowserElement extends HTMLElement {
  readonly browsingContext: BrowsingContext | null;
  readonly currentURI: { spec: string } | null;
  readonly contentTitle: string;
  readonly fullZoom: number;
  loadURI(uri: object, options: object): void;
}

export interface ChromeWindow extends Window {
  readonly browsingContext: BrowsingContext;
  readonly gBrowser: {
    selectedTab: Element;
    readonly selectedBrowser: BrowserElement;
    getTabForBrowser(browser: BrowserElement): Element | undefined;
    reloadTab(tab: Element): void;
    removeTab(tab: Element, options: object): void;
  };
  readonly gBrowserInit: { uriToLoadPromise: unknown };
  readonly delayedStartupPromise: Promise<void>;
  readonly windowUtils: { sendContentCommandEvent(type: string, transferable: null, text: string): void };
}

export interface MessageManager {
  readonly osPid?: number;
  addMessageListener<Data>(name: string, listener: (message: { data: Data }) => void): void;
  sendAsyncMessage(name: string, data: unknown): void;
}

interface Gecko {
  Services: {
    appinfo: { processID: number };
    cpmm: MessageManager;
    ppmm: MessageManager & {
      childCount: number;
      getChildAt(index: number): MessageManager;
      loadProcessScript(url: string, inLaterProcesses: boolean): void;
    };
    els: { getListenerInfoFor(target: EventTarget): { type: string; inSystemEventGroup: boolean }[] };
    io: { newURI(url: string): object };
    obs: { addObserver<Subject>(observer: (subject: Subject) => void, topic: string): void };
    prefs: {
      clearUserPref(name: string): void;
      getDefaultBranch(root: string): {
        setBoolPref(name: string, value: boolean): void;
        setIntPref(name: string, value: number): void;
      };
    };
    scriptSecurityManager: { getSystemPrincipal(): object };
    startup: { quit(mode: number): void };
    uuid: { generateUUID(): object };
    wm: { getMostRecentWindow(type: string): ChromeWindow | null };
  };
  ChromeUtils: {
    importESModule<Exports>(url: string, options?: object): Exports;
    generateQI(interfaces: string[]): unknown;
    getXPCOMErrorName(status: number): string;
  };
  Components: { manager: { QueryInterface<As>(as: Interface): As } };
  Cc: Record<string, { createInstance<As>(as: Interface): As; getService<As>(as: Interface): As }>;
  Ci: Record<"nsIFile" | "nsISocketTransportService" | "nsIComponentRegistrar" | "nsIHangReport", Interface> & {
    nsIAppStartup: Interface<"eForceQuit">;
    nsIFilePicker: Interface<"modeOpen" | "modeOpenMultiple" | "returnOK" | "returnCancel">;
    nsILoadInfo: Interface<"SchemelessInputTypeSchemeful">;
    nsINSSErrorsService: Interface<"ERROR_CLASS_BAD_CERT">;
    nsIWebProgress: Interface<"NOTIFY_STATE_WINDOW" | "NOTIFY_LOCATION">;
    nsIWebProgressListener: Interface<
      "STATE_START" | "STATE_STOP" | "LOCATION_CHANGE_SAME_DOCUMENT" | "LOCATION_CHANGE_ERROR_PAGE"
    >;
  };
  Cu: {
    Sandbox(principal: Window, options: object): Record<string, unknown>;
    evalInSandbox<Result>(source: string, sandbox: object): Result;
    cloneInto<Value>(value: Value, scope: object): Value;
    exportFunction(exported: (...args: never[]) => unknown, scope: object): unknown;
    /** Shows an object of a page as the page sees it, with the properties that scripts have added. */
    waiveXrays<Value>(value: Value): Value;
    unwaiveXrays<Value>(value: Value): Value;
  };
  BrowsingContext: { get(id: number): BrowsingContext | null };
  WindowGlobalChild: { getByInnerWindowId(id: number): { contentWindow: Window & typeof globalThis } | null };
  File: { createFromFileName(path: string): Promise<File> };
}

/** Not every one of these exists in each process, so a module takes those that it needs. */
export const gecko = globalThis as unknown as Gecko;

function component(contract: string) {
  const found = gecko.Cc[contract];
  if (!found) throw new Error(`this Firefox has no ${contract}`);
  return found;
}

export const service = <As>(contract: string, as: Interface): As => component(contract).getService<As>(as);

export function localFile(path: string): LocalFile {
  const file = component("@mozilla.org/file/local;1").createInstance<LocalFile>(gecko.Ci.nsIFile);
  file.initWithPath(path);
  return file;
}

/** A module of Firefox's remote agent, which implements WebDriver BiDi. */
export const remoteModule = <Exports>(path: string): Exports =>
  gecko.ChromeUtils.importESModule<Exports>(`chrome://remote/content/${path}.sys.mjs`);
