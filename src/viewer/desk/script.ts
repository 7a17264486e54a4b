// Like ../page-scripts.ts, and apart from it so that Three.js is loaded only by a server that is asked for the desk.
import { bundle } from "../../base/bundle.ts";

export const DESK_SCRIPT = `export default ${await bundle("viewer/desk/desk.ts")}`;
