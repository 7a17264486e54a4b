import { Failure } from "../../base/errors.ts";
import type { InputApi } from "../../protocol/desktop.ts";
import type { Params } from "../../protocol/link.ts";
import type { Desktop } from "../desktop.ts";

export async function upload(
  desktop: Desktop,
  { path: written, selector }: Params<InputApi, "upload">,
  _signal: AbortSignal,
) {
  const path = desktop.staging.existing(written, "file");
  const tab = await desktop.browsers.current();
  for (const frame of tab?.frames.values() ?? []) {
    const handle = await frame.handle("select", [selector]);
    if (!handle) continue;
    await frame.send("DOM.setFileInputFiles", { files: [path], objectId: handle.objectId });
    return { page: tab?.url ?? "", path, warnings: [] };
  }
  throw new Failure("not-found", "no element matches the selector", "Give another selector.");
}
