// A Flatpak app runs in a sandbox of its own, with its own files and process ids.
import { readIfPresent } from "../../base/files.ts";

/** `start` is `flatpak run ... ID`. The app is let into these folders, for this run only. */
export function sharingFolders(start: string[], folders: string[]): string[] {
  const options = folders.map((folder) => `--filesystem=${folder.replace(/[\\:]/g, "\\$&")}`);
  return [...start.slice(0, -1), ...options, ...start.slice(-1)];
}

/** Flatpak puts this file at the root of a sandbox, and of the sandbox's D-Bus proxy. */
const sandboxOf = (pid: number): string | undefined =>
  /^instance-id=(\d+)$/m.exec(readIfPresent(`/proc/${pid}/root/.flatpak-info`) ?? "")?.[1];

/**
 * The process that draws the windows of a client of the accessibility bus. That is the client itself, but a Flatpak
 * app reaches the bus through a proxy. Undefined while no process of its sandbox has a window, or several have.
 */
export async function processWithWindows(
  client: number | undefined,
  windows: () => Promise<{ pid: number | null }[]>,
): Promise<number | undefined> {
  const sandbox = client && sandboxOf(client);
  if (!sandbox) return client;
  const pids = new Set((await windows()).flatMap(({ pid }) => pid ?? []));
  const [only, ...others] = [...pids].filter((pid) => sandboxOf(pid) === sandbox);
  return others.length ? undefined : only;
}
