import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { runFlag } from "../../base/system/processes.ts";
import type { DesktopSpec } from "../../protocol/guest.ts";
import type { Browsers } from "../browser/browsers.ts";
import { type Child, type ChildOptions, startChild } from "../children.ts";
import { browserFlags, prepareProfile, snapFolder, temporaryFolder } from "./browser-profile.ts";

/** Starts browsers on this instance's profile, and hands them to `Browsers` to be driven. */
export class BrowserLauncher {
  private readonly throwaway = new Set<string>();

  constructor(
    private readonly spec: DesktopSpec,
    private readonly browsers: Browsers,
  ) {}

  async start(family: string, program: string, args: string[], options: ChildOptions): Promise<Child> {
    const { folders, devtools, run } = this.spec;
    const chosen = args.findLast((arg) => arg.startsWith("--user-data-dir="))?.replace("--user-data-dir=", "");
    const snap = snapFolder(program, folders.profile);
    if (snap && folders.profile.startsWith(folders.runtime)) this.throwaway.add(snap);
    const profile = chosen ? resolve(folders.files, chosen) : (snap ?? join(folders.profile, family));
    const running = this.browsers.hasOpen(profile);
    if (!running) await prepareProfile(profile, folders.files);
    const piped = devtools && !running;
    const opensPage = args.some((arg) => !arg.startsWith("-") || arg.startsWith("--app="));
    const argv = [
      program,
      ...browserFlags(profile, piped),
      runFlag(run),
      ...args,
      ...(opensPage ? [] : ["about:blank"]),
    ];
    const env = snap ? options.env : { ...temporaryFolder(this.spec), ...options.env };
    const child = await startChild(argv, { ...options, env, pipes: piped ? 2 : 0 });
    if (running) this.browsers.noteHandover(child, profile);
    else this.browsers.add(child, profile);
    return child;
  }

  /** Closes the browsers in good order, so that they save their profiles, and deletes those that are not kept. */
  async close(): Promise<void> {
    await this.browsers.close();
    for (const folder of this.throwaway) rmSync(folder, { recursive: true, force: true });
  }
}
