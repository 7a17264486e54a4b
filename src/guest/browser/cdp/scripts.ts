// The source text that starts the bundled scripts in a page.
import { randomBytes } from "node:crypto";
import { PAGE_SCRIPTS } from "../page-scripts.ts";

/** The name of the isolated world that the injected script runs in. */
export const WORLD = "glovebox";
export const REPORT_BINDING = "gloveboxReport";
/** Random, so that a page cannot listen for it. */
const PROBE_EVENT = randomBytes(8).toString("hex");

/** It may be run twice in one document. `hasOwn`, since an element whose id is `glovebox` is a global too. */
export const START_INJECTED = `if (!Object.hasOwn(globalThis, "glovebox")) globalThis.glovebox = ${PAGE_SCRIPTS.injected}.start("${PROBE_EVENT}", (json) => globalThis.${REPORT_BINDING}?.(json));`;

export const CALL_INJECTED = "(name, ...args) => glovebox[name](...args)";

export const START_PROBE = `${PAGE_SCRIPTS.listenerProbe}.start("${PROBE_EVENT}")`;

/** A function that turns its `this` into JSON. */
export const THIS_TO_JSON = `function (maxLength) { return ${PAGE_SCRIPTS.toJson}.toJson(this, maxLength); }`;
