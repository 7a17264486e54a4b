// The source text that starts the bundled scripts in Firefox and in its pages.
import { randomBytes } from "node:crypto";
import type { Start } from "../../../injected/firefox/parent.ts";
import { DEBUGGER_PREFERENCES } from "../../apps/mozilla.ts";
import { PAGE_SCRIPTS } from "../page-scripts.ts";
import { IS_PDF_VIEWER } from "./pdf-viewer.ts";

/** The name of the sandbox that the injected script runs in, and of the channel that it reports on. */
export const SANDBOX = "glovebox";
/** Random, so that a page cannot listen for them. */
const [PROBE_EVENT, API_EVENT] = [randomBytes(8).toString("hex"), randomBytes(8).toString("hex")];

/** For the DevTools console. The bridge gets a global of its own, since the console's goes with its window. */
export function startBridge(socket: string): string {
  const start: Start = {
    socket,
    contentScript: `${PAGE_SCRIPTS.firefoxContent}.start("${API_EVENT}")`,
    temporary: Object.keys(DEBUGGER_PREFERENCES),
  };
  const source = `${PAGE_SCRIPTS.firefoxParent}.start(${JSON.stringify(start)})`;
  return `{
    const globals = { wantGlobalProperties: ["ChromeUtils", "File"] };
    const sandbox = Cu.Sandbox(Services.scriptSecurityManager.getSystemPrincipal(), globals);
    sandbox.BrowsingContext = BrowsingContext;
    Cu.evalInSandbox(${JSON.stringify(source)}, sandbox);
  }`;
}

/** An element whose id is `glovebox` is a global too. */
export const IS_STARTED = `Object.hasOwn(globalThis, "glovebox")`;

/** What the injected script needs of the scheduler, which Firefox 140 lacks. */
const SCHEDULER = `{ postTask: (task, { delay } = {}) => new Promise((resolve) => setTimeout(resolve, delay)).then(task) }`;

/** The first report of a document. Its token tells it from the next one in its frame. */
export interface Started {
  type: "started";
  token: string;
  isPdfViewer: boolean;
}

/**
 * A function that takes the channel. It may be run twice in one document. Its first report makes the
 * document known. `document.open` erases every listener, and no observer.
 */
export const START_INJECTED = `(report) => {
  if (${IS_STARTED}) return;
  if (typeof scheduler === "undefined") Object.defineProperty(globalThis, "scheduler", { value: ${SCHEDULER} });
  const token = String(Math.random());
  report(JSON.stringify({ type: "started", token, isPdfViewer: ${IS_PDF_VIEWER} }));
  const api = ${PAGE_SCRIPTS.injected}.start("${PROBE_EVENT}", report);
  Object.defineProperty(globalThis, "glovebox", { value: { api, token } });
  const give = (event) => { event.detail.api = api; };
  const attach = () => addEventListener("${API_EVENT}", give);
  new MutationObserver(attach).observe(document, { childList: true });
  attach();
}`;

/** JSON, since BiDi's own form of a value is several times as large, and slow to make. */
export const CALL_INJECTED = `async (token, name, args) => {
  if (!${IS_STARTED} || glovebox.token !== token) throw new Error("the page has been left");
  return JSON.stringify(await glovebox.api[name](...JSON.parse(args).map(([value]) => value)));
}`;

export const START_PROBE = `${PAGE_SCRIPTS.listenerProbe}.start("${PROBE_EVENT}")`;

export const TO_JSON = `(result, maxLength) => ${PAGE_SCRIPTS.toJson}.toJson(result, maxLength)`;
