// What glovebox needs of a browser, whatever the protocol. A driver implements these interfaces in a folder of its own.
// Its methods reject with the errors of errors.ts.
import type { Point } from "../../base/geometry.ts";
import type { InjectedApi } from "../../injected/api.ts";
import type { PageReport } from "../../injected/main.ts";
import type { Dialog } from "../../protocol/desktop.ts";
import type { StoredCookie } from "../../protocol/logins/formats.ts";
import type { Child } from "../children.ts";
import type { TabCapabilities } from "./capabilities.ts";

/** Connects to a browser that was just started. Undefined where it was not started for this driver's protocol. */
export type Driver = (child: Child, host: DriverHost) => BrowserDriver | undefined;

/** Where a driver reports what happens in its browser. */
export interface DriverHost {
  /** The Unix socket on which the browser was told to listen, in a private folder that the driver deletes. */
  readonly debugSocket?: string;
  readonly windowShown: Promise<void>;
  /** Called before the tab emits any event. */
  tabOpened(tab: TabDriver): void;
  tabClosed(tab: TabDriver): void;
  downloadStarted(id: string, name: string): void;
  /** `path` is the saved file's, where the browser gives it. */
  downloadEnded(id: string, state: "completed" | "failed", path?: string): void;
  /** A prompt of the browser's own has opened over the tab in front. */
  promptOpened(prompt: BrowserPrompt): void;
  /** A new value for `Frame.serial`. */
  nextFrameSerial(): string;
}

/** What the browser itself lays over a page: the print preview, or a question such as for a password. */
export interface BrowserPrompt {
  /** Missing for the print preview. */
  readonly dialog?: Dialog;
  readonly closed: Promise<void>;
  cancel(): Promise<void>;
}

/** All of a browser's cookies, with all that is needed to set them again in another. It needs no tab. */
export interface CookieStore {
  all(): Promise<StoredCookie[]>;
  clear(): Promise<void>;
  /** Leaves out those that the browser refuses. */
  add(cookies: StoredCookie[]): Promise<void>;
}

export interface BrowserDriver {
  readonly cookies?: CookieStore;
  /** For a driver that takes time to connect. It rejects where it cannot. */
  readonly ready?: Promise<unknown>;
  /** Resolves once the browser answers. By then it holds its profile, and a second start is handed over to it. */
  ping?(): Promise<unknown>;
  /** Asks the browser to exit in good order, so that it saves its profile. */
  quit(): Promise<void>;
}

export type TabEvent =
  | PageReport
  | { type: "dialogOpened"; dialog: Dialog; defaultAnswer: string }
  | { type: "dialogClosed" }
  | { type: "crashed" }
  /** The tab has a new address: with a new document, or within the same one. */
  | { type: "navigated"; newDocument: boolean }
  /** Any frame has navigated or stopped loading. Going back may move only an inner frame. */
  | { type: "frameMoved" }
  /** The tab's own document begins and ends loading. */
  | { type: "loadStarted" }
  | { type: "loadEnded" }
  /** The HTTP status of the tab's own document; undefined for one that was restored from the cache. */
  | { type: "status"; status: number | undefined }
  /** A request, or an inner frame's load, that is expected to end and may then change the page. A frame counts as a script. */
  | { type: "requestStarted"; id: string; at: number; isScript?: boolean }
  | { type: "requestEnded"; id: string }
  /** The page has opened a WebSocket or an event stream, or started a worker. Each can send it news unasked. */
  | { type: "channelOpened" }
  /** The page has sent anything at all: any request, or a WebSocket message. */
  | { type: "sent" };

/** A window's place on the screen, in the browser's own scaled pixels. */
export interface WindowBounds {
  /** The same for all tabs of a window. It is no X id. */
  id?: number;
  left?: number;
  top?: number;
  width?: number;
  height?: number;
}

export type NavigationStart =
  | { outcome: "started" | "download" }
  /** `reason` is the browser's name for the network error, and `shows` what it has put up for a person to answer. */
  | { outcome: "failed"; reason: string; shows?: "signIn" | "certificateWarning" };

/** `locked`: the viewer asks for a password. */
export type PdfText = { state: "read"; text: string } | { state: "loading" | "locked" | "failed" };

export interface FileChooser {
  /** Whether it takes more than one file. */
  multiple: boolean;
  setFiles(paths: string[]): Promise<void>;
}

/** Keeps file choosers from opening on the screen, until it is disposed of. */
export interface ChooserInterception extends Disposable {
  /** The first chooser that the page opens; undefined where that is not a file input's. */
  readonly opened: Promise<FileChooser | undefined>;
}

export interface TabDriver extends Partial<TabCapabilities<TabDriver, Frame>> {
  /** As last reported. `refresh` brings both up to date. */
  readonly url: string;
  readonly title: string;
  /** False for pages with which the browser draws its own interface, and for those that it loads ahead of time. */
  readonly isContent: boolean;
  /** False once its browser has closed. */
  readonly connected: boolean;
  /** The tab's own document; undefined between two documents. */
  readonly top: Frame | undefined;
  /** The documents of all its frames, of any origin. */
  frames(): Frame[];
  listen(listener: (event: TabEvent) => void): Disposable;

  refresh(): Promise<void>;
  windowBounds(): Promise<WindowBounds>;
  /** The zoom that the user has set; 1 is 100%. */
  zoom(ms: number): Promise<number>;
  /** Brings the tab to the front of its window. */
  activate(): Promise<void>;
  /** Takes the keyboard focus from the browser's own interface, such as the address bar. */
  focus(): Promise<void>;
  close(): Promise<void>;

  /** These three resolve when the navigation has begun. The events tell the rest. */
  navigate(url: string, ms: number): Promise<NavigationStart>;
  reload(ms: number): Promise<void>;
  /** False where there is no earlier page. */
  goBack(): Promise<boolean>;

  answerDialog(accept: boolean, text: string): Promise<void>;
  /** Runs a user's script among the page's own scripts. The JSON is cut at about `maxLength` characters. */
  evaluate(js: string, maxLength: number): Promise<{ json: string } | { thrown: string }>;
  /** Puts text in place of the selection, as an input method does, with no key events. */
  insertText(text: string): Promise<void>;
  /** One stage of a drag of files from outside the browser, at a point in the CSS pixels of the tab's own document. */
  dragFiles(stage: "dragEnter" | "dragOver" | "drop" | "dragCancel", point: Point, paths: string[]): Promise<void>;
  interceptFileChooser(): Promise<ChooserInterception>;
}

/**
 * One document, in which the driver has started `PAGE_SCRIPTS.injected` before the page's own scripts, and out of their
 * reach. Elements are named by the numbers that the script gives them.
 */
export interface Frame {
  /** Never given to another document of this instance. */
  readonly serial: string;
  readonly parent: Frame | undefined;
  children(): Frame[];
  /** Whether it is the browser's PDF viewer, whose document is not the PDF. */
  readonly isPdfViewer: boolean;
  /** For the PDF viewer. It leaves the text selected. */
  readPdf(): Promise<PdfText>;

  /** Calls a function of the injected script. Arguments and result are JSON. It rejects with `PageFrozen` after `ms`. */
  call<Name extends keyof InjectedApi>(
    name: Name,
    args: Parameters<InjectedApi[Name]>,
    ms?: number,
  ): Promise<Awaited<ReturnType<InjectedApi[Name]>>>;

  /** Rises whenever the browser works out a style or a layout in this frame's process. Missing where it does not tell. */
  renderCount?(ms: number): Promise<number | undefined>;
  /** The number, in the parent frame, of the element that holds this frame. */
  ownerElement(): Promise<number | undefined>;
  /** Lets later calls see which elements have click listeners. It does nothing where the protocol cannot tell. */
  exposeListeners(): void;
  /** Hands the injected script this element's closed shadow root, and those within it. False where it has none. */
  exposeClosedRoot(host: number): Promise<boolean>;
  /** The same for the whole document, which takes long in a large one. */
  exposeAllClosedRoots(ms?: number): Promise<boolean>;
  setFiles(input: number, paths: string[]): Promise<void>;
}
