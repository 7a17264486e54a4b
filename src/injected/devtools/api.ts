import { hasAxe, runAxe } from "./accessibility.ts";
import { inspect, inspectAll } from "./inspect.ts";
import { elementBox, overflow, pageGeometry, reveal } from "./layout.ts";
import { clearStorage, listStorage, setStorage } from "./storage.ts";
import { loadTimings } from "./timings.ts";

/** The part of the injected script's calls that serves whoever debugs the page. */
export const devtoolsApi = {
  ...{ inspect, inspectAll, overflow, elementBox, pageGeometry, reveal },
  ...{ listStorage, setStorage, clearStorage },
  ...{ loadTimings, hasAxe, runAxe },
  isVisible: () => document.visibilityState === "visible",
};
