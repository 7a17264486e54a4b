// Bundles src/injected/ when glovebox runs from source, so that the scripts are never stale. For the executable,
// build/compile.ts runs this module, and puts its result in this module's place.
import { bundle } from "../../base/bundle.ts";

const [injected, listenerProbe, toJson, firefoxParent, firefoxContent] = await Promise.all([
  bundle("injected/main.ts"),
  bundle("injected/main-world/listener-probe.ts"),
  bundle("injected/main-world/to-json.ts"),
  bundle("injected/firefox/parent.ts"),
  bundle("injected/firefox/content.ts"),
]);

/** Each is an expression whose value is its module's exports. It leaves no variable behind in the page. */
export const PAGE_SCRIPTS = { injected, listenerProbe, toJson, firefoxParent, firefoxContent };
