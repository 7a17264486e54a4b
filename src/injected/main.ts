// The entry point of the injected script. It runs in every frame before the page's own scripts, in an isolated world:
// one that shares the page's DOM, but none of its variables. guest/browser/page-scripts.ts bundles it.
import { api } from "./api.ts";
import { listen } from "./dom/listen.ts";
import { watchPresses } from "./input/hit-target.ts";
import { watchForIdle } from "./input/idle.ts";
import { watchFirstPaint } from "./input/paint.ts";
import { watchInput } from "./input/received.ts";
import { useListenerProbe } from "./listing/infer.ts";

export function start(probeEvent: string, reportVisibility: (state: DocumentVisibilityState) => void): typeof api {
  if (window === top) {
    const report = () => reportVisibility(document.visibilityState);
    listen("visibilitychange", report);
    listen("pageshow", report);
    report();
  }
  useListenerProbe(probeEvent);
  watchInput();
  watchFirstPaint();
  watchForIdle();
  // Last, since it may keep an event from later listeners.
  watchPresses();
  return api;
}
