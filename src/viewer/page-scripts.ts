// Bundles page/ when glovebox runs from source. For the executable, build/compile.ts runs this module, and puts its
// result in this module's place.
import { bundle } from "../base/bundle.ts";

const [live, replay, app] = await Promise.all([
  bundle("viewer/page/live.ts"),
  bundle("viewer/page/replay.ts"),
  bundle("viewer/page/app.ts"),
]);

export const VIEWER_SCRIPTS = { live, replay, app };
