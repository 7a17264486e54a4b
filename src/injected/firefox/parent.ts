// Runs in Firefox's main process, with its privileges. It opens a WebDriver BiDi session there, and carries that over a
// Unix socket. So the remote agent never starts: no TCP port opens, `navigator.webdriver` stays false, and the agent's
// "recommended preferences", which turn off Safe Browsing and much else, are not applied.
import { ContentCalls, type ContentEvents } from "./content-calls.ts";
import { type DownloadEvents, watchDownloads } from "./downloads.ts";
import { FilePicker, type FilePickerEvents } from "./file-picker.ts";
import { gecko, type LocalFile, localFile, remoteModule, service } from "./gecko.ts";
import { type TabEvents, Tabs } from "./tabs.ts";

const { Services, Ci, ChromeUtils } = gecko;

const FIRST_PAGE_MS = 3000;

export interface Start {
  /** The Unix socket on which the guest waits. */
  socket: string;
  /** An expression that starts content.ts. */
  contentScript: string;
  /** The preferences that were set only to let this script in. */
  temporary: string[];
}

/** Set as defaults, which are never saved in the profile, and yield to the person's own choice. */
const DEFAULTS = {
  // Without the animation, a scroll is complete as soon as its input has been handled.
  "general.smoothScroll": false,
  // Firefox would drop, without a sign, a click on a page or a prompt that has only just appeared.
  "dom.input_events.security.minNumTicks": 0,
  "dom.input_events.security.minTimeElapsedInMS": 0,
  "security.notification_enable_delay": 0,
  // A dialog that soon follows another would get a box to tick against further ones, and BiDi does not know that kind.
  "dom.successive_dialog_time_limit": 0,
  // The most that is kept of requests' bodies.
  "remote.network.maxTotalDataSize": 20_000_000,
  // A page that is loaded ahead of time would count as a tab.
  "browser.newtab.preload": false,
  // Panels that would cover the page.
  "browser.download.alwaysOpenPanel": false,
  "browser.download.panel.shown": true,
  "browser.translations.automaticallyPopup": false,
  "signon.rememberSignons": false,
  "extensions.formautofill.addresses.capture.enabled": false,
  "extensions.formautofill.creditCards.enabled": false,
  "browser.newtabpage.activity-stream.asrouter.userprefs.cfr.features": false,
  "browser.newtabpage.activity-stream.asrouter.userprefs.cfr.addons": false,
};

interface Session {
  execute(module: string, command: string, params: unknown): Promise<unknown>;
  destroy(): void;
}

interface Transport {
  hooks: { onPacket(packet: { id: number; method: string; params: never }): void; onClosed(): void };
  ready(): void;
  send(packet: object): void;
}

export type BridgeEvents = TabEvents & FilePickerEvents & DownloadEvents & ContentEvents;
/** What BiDi has no command for. Each is sent as `glovebox:bridge.NAME`. */
export type BridgeCommands = ReturnType<typeof bridgeCommands>;

function bridgeCommands(session: Session, contentScript: string, emit: (name: string, params: object) => void) {
  const tabs = new Tabs(emit);
  return {
    ...tabs.commands,
    ...new FilePicker(emit).commands,
    ...new ContentCalls(contentScript, emit).commands,
    /** The first command. It is answered once Firefox has finished starting. */
    begin: async (_: object) => {
      closeDevTools();
      await firstPageRequested();
      await watchDownloads(emit);
    },
    quit: (_: object) => {
      // Ending the session throws where Firefox was not started for automation.
      try {
        session.destroy();
      } finally {
        Services.startup.quit(Ci.nsIAppStartup.eForceQuit);
      }
    },
  };
}

/** Until then the first tab holds an empty page, which would be taken for the one that was asked for. */
async function firstPageRequested(): Promise<void> {
  const window = Services.wm.getMostRecentWindow("navigator:browser");
  if (!window) return;
  await window.delayedStartupPromise;
  const wanted = await window.gBrowserInit.uriToLoadPromise;
  const isEmpty = () => window.gBrowser.selectedBrowser.currentURI?.spec === "about:blank";
  const isLoading = () => window.gBrowser.selectedBrowser.browsingContext?.webProgress.isLoadingDocument;
  const end = Date.now() + FIRST_PAGE_MS;
  while (wanted && String(wanted) !== "about:blank" && isEmpty() && !isLoading() && Date.now() < end)
    await new Promise((resolve) => window.setTimeout(resolve, 20));
}

function connect(path: string): Transport {
  type Socket = Record<"openInputStream" | "openOutputStream", (...sizes: number[]) => object>;
  const sockets = service<{ createUnixDomainTransport(file: LocalFile): Socket }>(
    "@mozilla.org/network/socket-transport-service;1",
    Ci.nsISocketTransportService,
  );
  const socket = sockets.createUnixDomainTransport(localFile(path));
  const { DebuggerTransport } = remoteModule<{ DebuggerTransport: new (input: object, output: object) => Transport }>(
    "marionette/transport",
  );
  return new DebuggerTransport(socket.openInputStream(0, 0, 0), socket.openOutputStream(0, 0, 0));
}

function openSession(sendEvent: (method: string, params: unknown) => void): Session {
  // Without this, BiDi runs no script in Firefox's own pages, such as about:preferences.
  remoteModule<{ RemoteAgent: { allowSystemAccess: boolean } }>(
    "components/RemoteAgent",
  ).RemoteAgent.allowSystemAccess = true;
  const { WebDriverSession } = remoteModule<{
    WebDriverSession: new (capabilities: object, flags: Set<string>, connection: object) => Session;
  }>("shared/webdriver/Session");
  const connection = { registerSession() {}, close() {}, sendEvent };
  return new WebDriverSession({ unhandledPromptBehavior: { default: "ignore" } }, new Set(["bidi"]), connection);
}

/** Closes the DevTools socket through which this script came. While it is open, the address bar says so. */
function closeDevTools(): void {
  type Loader = { require(url: string): { DevToolsServer: { closeAllSocketListeners(): void } } };
  const loaders = ChromeUtils.importESModule<{
    useDistinctSystemPrincipalLoader(user: object): Loader;
    releaseDistinctSystemPrincipalLoader(user: object): void;
  }>("resource://devtools/shared/loader/DistinctSystemPrincipalLoader.sys.mjs");
  const user = {};
  const loader = loaders.useDistinctSystemPrincipalLoader(user);
  loader.require("resource://devtools/server/devtools-server.js").DevToolsServer.closeAllSocketListeners();
  loaders.releaseDistinctSystemPrincipalLoader(user);
}

export function start({ socket, contentScript, temporary }: Start): void {
  for (const name of temporary) Services.prefs.clearUserPref(name);
  const defaults = Services.prefs.getDefaultBranch("");
  for (const [name, value] of Object.entries(DEFAULTS)) {
    if (typeof value === "boolean") defaults.setBoolPref(name, value);
    else defaults.setIntPref(name, value);
  }
  const transport = connect(socket);
  const sendEvent = (method: string, params: unknown) => transport.send({ type: "event", method, params });
  const session = openSession(sendEvent);
  const own = bridgeCommands(session, contentScript, (name, params) => sendEvent(`glovebox:bridge.${name}`, params));
  const execute = async (method: string, params: never) => {
    const [module = "", command = ""] = method.split(".");
    return module === "glovebox:bridge"
      ? own[command as keyof BridgeCommands](params)
      : session.execute(module, command, params);
  };
  transport.hooks = {
    onPacket: ({ id, method, params }) =>
      execute(method, params).then(
        (result) => transport.send({ type: "success", id, result }),
        (cause) => transport.send({ type: "error", id, error: cause.status ?? cause.name, message: cause.message }),
      ),
    onClosed() {},
  };
  transport.ready();
  // An observer lives as long as Firefox, and keeps all of this from being collected.
  Services.obs.addObserver(() => transport, "quit-application");
}
