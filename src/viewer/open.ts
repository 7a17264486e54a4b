import { spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { dropped } from "../base/debug.ts";
import { replaceFile } from "../base/files.ts";
import { makePrivateFolder } from "../base/settings/folders.ts";
import type { Settings } from "../base/settings/settings.ts";
import { findProgram, selfEnvironment } from "../base/system/programs.ts";
import { findHostDisplay } from "../instances/host-display.ts";

const KEEP_MS = 60_000;

/**
 * Opens a link on the person's desktop, where there is one. Anybody can read a process's arguments, so the browser
 * gets a private file that leads on to the link. Returns what deletes that file.
 */
export async function openOnDesktop(url: string, settings: Settings): Promise<() => void> {
  const opener = findProgram("xdg-open");
  const host = opener && !settings.headless && !process.env.SSH_CONNECTION && (await findHostDisplay(settings));
  if (!opener || !host) return () => {};
  const path = join(makePrivateFolder(settings.folders.runtime), `view-${process.pid}.html`);
  replaceFile(path, `<!doctype html><title>glovebox</title><meta http-equiv="refresh" content="0; url=${url}">\n`);
  const env = selfEnvironment({ DISPLAY: host.display, XAUTHORITY: host.authority });
  spawn(opener, [path], { env, stdio: "ignore", detached: true })
    .on("error", dropped("opening the live view in a browser"))
    .unref();
  const remove = () => rmSync(path, { force: true });
  setTimeout(remove, KEEP_MS).unref();
  return remove;
}
