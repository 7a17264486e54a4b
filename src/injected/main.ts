// The entry point of the injected script. It runs in every frame before the page's own scripts, in an isolated world:
// one that shares the page's DOM, but none of its variables. guest/browser/page-scripts.ts bundles it.
import { api } from "./api.ts";
import { listen } from "./dom/listen.ts";
import { useListenerProbe } from "./dom/listeners.ts";
import { type Arrival, watchArrivals } from "./input/arrival.ts";
import { watchPresses } from "./input/hit-target.ts";
import { watchForIdle } from "./input/idle.ts";
import { watchKeys } from "./input/key-guard.ts";
import { watchLinks } from "./input/links.ts";
import { watchMutations } from "./input/mutations.ts";
import { watchFirstPaint } from "./input/paint.ts";
import { watchInput } from "./input/received.ts";

/** What the script tells its driver without being asked. */
export type PageReport =
  | { type: "visibility"; visible: boolean }
  | { type: "linkClicked"; at: number }
  | ({ type: "pointerArrived" } & Arrival);

/** `send` takes a `PageReport` as JSON. */
export function start(probeEvent: string, send: (json: string) => void): typeof api {
  const report = (what: PageReport) => send(JSON.stringify(what));
  if (window === top) {
    const reportVisibility = () => report({ type: "visibility", visible: document.visibilityState === "visible" });
    listen("visibilitychange", reportVisibility);
    listen("pageshow", reportVisibility);
    reportVisibility();
    watchMutations();
    watchLinks(() => report({ type: "linkClicked", at: Date.now() }));
  }
  useListenerProbe(probeEvent);
  watchInput();
  watchArrivals((arrival) => report({ type: "pointerArrived", ...arrival }));
  watchFirstPaint();
  watchForIdle();
  // Last, since they may keep an event from later listeners.
  watchKeys();
  watchPresses();
  return api;
}
