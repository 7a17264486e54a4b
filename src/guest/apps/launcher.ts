// Browsers, Mozilla's apps and Electron's keep one process for each profile, and hand a second start over to it. On
// the person's profile they would open on the person's screen, so each instance gives them a profile of its own.
import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { Readable, Writable } from "node:stream";
import { dropped } from "../../base/debug.ts";
import { userId } from "../../base/settings/folders.ts";
import { type AppCommand, parseAppCommand } from "../../base/system/app-command.ts";
import { browserFamily, isFirefox, isMozilla } from "../../base/system/browsers.ts";
import { runFlag } from "../../base/system/processes.ts";
import { snapFolder } from "../../base/system/snap-folders.ts";
import type { DesktopSpec } from "../../protocol/guest.ts";
import type { Browsers } from "../browser/browsers.ts";
import { type Child, type ChildOptions, startChild } from "../children.ts";
import { browserFlags, isolationFlags, withoutFeatures } from "./browser-flags.ts";
import { prepareProfile, refuseLockedProfile, temporaryFolder } from "./browser-profile.ts";
import { isElectron, npmElectron, passesPipeOn } from "./electron.ts";
import { sharingFolders } from "./flatpak.ts";
import { withJavaBridge } from "./java.ts";
import { DEBUGGER_PREFERENCES, mozillaEnvironment, prepareMozillaProfile } from "./mozilla.ts";
import { asSnap, prepareSnapFolder } from "./snap.ts";

export type App = AppCommand & ({ kind: "browser"; family: string } | { kind: "electron" | "mozilla" | "other" });

/** `configured` are the words of the `browser` setting, where the command begins with them. */
export function recognise(program: string, args: string[], configured?: string[]): App {
  const app = parseAppCommand(program, args);
  const family = browserFamily(app.name);
  if (family) return { ...app, kind: "browser", family };
  if (isMozilla(app.name)) return { ...app, kind: "mozilla" };
  if (configured) {
    // The setting vouches for a name that we do not know, such as a wrapper's. Our flags follow all of its words.
    const own = args.slice(0, configured.length - 1);
    const whole: Partial<AppCommand> = app.packaged ? {} : { start: [program, ...own], args: args.slice(own.length) };
    return { ...app, ...whole, kind: "browser", family: own.map(browserFamily).find(Boolean) ?? `other/${app.name}` };
  }
  if (!isElectron(app)) return { ...app, kind: "other" };
  return { ...app, kind: "electron", start: app.packaged ? app.start : [npmElectron(program) ?? program] };
}

const MOZILLA_PROFILE_FLAG = /^--?(P|profile|ProfileManager)(=|$)/i;
/** An Electron app's own `--profile`, such as VS Code's, only picks one inside the person's folder. */
const CHROMIUM_PROFILE_FLAG = /^--user-data-dir(=|$)/;

export const namesProfile = ({ kind, args }: App): boolean =>
  args.some((arg) => (kind === "electron" ? CHROMIUM_PROFILE_FLAG : MOZILLA_PROFILE_FLAG).test(arg));

/** The addresses and files that a browser's command opens. */
export const pagesOf = ({ args }: App): string[] =>
  args.map((arg) => arg.replace(/^--app=/, "")).filter((arg) => !arg.startsWith("-"));

/** A browser would otherwise show its own start page. */
const blankPage = (app: App): string[] => (pagesOf(app).length > 0 ? [] : ["about:blank"]);

/** Starts apps on this instance's profiles, and hands those that can be driven to `Browsers`. */
export class Launcher {
  /** The folders outside the runtime folder that go with this instance. */
  private readonly temporary = new Set<string>();

  constructor(
    private readonly spec: DesktopSpec,
    private readonly browsers: Browsers,
  ) {}

  start(app: App, given: ChildOptions): Promise<Child> {
    const options =
      app.kind === "mozilla" ? { ...given, env: { ...mozillaEnvironment(this.spec), ...given.env } } : given;
    if (app.packaged?.kind === "snap") this.prepareSnap(app.packaged.name);
    if (app.kind === "browser") return this.startBrowser(app, app.family, options);
    if (app.kind === "other" && !app.packaged) {
      const { args, env } = withJavaBridge(app, options.env);
      return this.spawn(app, args, [], { ...options, env });
    }
    if (app.kind === "other" || namesProfile(app)) return this.spawn(app, app.args, [], options);
    if (app.kind === "electron") return this.startElectron(app, options);
    if (isFirefox(app.name)) return this.startFirefox(app, options);
    const profile = this.profileOf(app, app.name);
    prepareMozillaProfile(profile, this.spec);
    return this.spawn(app, ["--profile", profile, ...app.args], [profile], options);
  }

  /** Closes the browsers in good order, so that they save their profiles, and deletes those that are not kept. */
  async close(): Promise<void> {
    await this.browsers.close();
    for (const folder of this.temporary) rmSync(folder, { recursive: true, force: true });
  }

  prepareSnap(name: string): void {
    const temporary = prepareSnapFolder(name, this.spec.folders);
    if (temporary) this.temporary.add(temporary);
  }

  /** The instance's profile on which an app is started. Undefined where it gets none, or its command names its own. */
  profileFor(app: App): string | undefined {
    if (app.kind === "browser")
      return app.args.some((arg) => CHROMIUM_PROFILE_FLAG.test(arg)) ? undefined : this.profileOf(app, app.family);
    if (app.kind === "other" || namesProfile(app)) return undefined;
    return this.profileOf(app, app.kind === "electron" ? join("electron", basename(app.name)) : app.name);
  }

  private profileOf({ name, packaged }: App, folder: string): string {
    const { profile } = this.spec.folders;
    if (packaged?.kind === "snap") return snapFolder(packaged.name, profile);
    // Apart from the ordinary package's, which may be of another version, and may be open.
    if (packaged) return join(profile, "flatpak", packaged.id);
    // Profiles v1 put these two commands' profiles with the snap's wherever that was installed too.
    const besideSnap = snapFolder(name.replace(/-browser$/, ""), profile);
    const wasMoved = ["chromium-browser", "firefox"].includes(name) && !existsSync(join(profile, folder));
    return wasMoved && existsSync(besideSnap) ? besideSnap : join(profile, folder);
  }

  /** A running browser opens a page in the window that was active last, which may be on the person's workspace. */
  private placed(profile: string, args: string[]): string[] {
    const page = args.findIndex((arg) => !arg.startsWith("-"));
    const needsWindow =
      page >= 0 && this.browsers.withholdsOn(profile) && !args.some((arg) => /^-.*-window$/.test(arg));
    return needsWindow ? args.toSpliced(page, 0, "--new-window") : args;
  }

  private async startBrowser(app: App, family: string, options: ChildOptions): Promise<Child> {
    const { folders, devtools, run } = this.spec;
    const words = [...app.start, ...app.args];
    const chosen = words.findLast((word) => word.startsWith("--user-data-dir="))?.replace("--user-data-dir=", "");
    const own = this.profileOf(app, family);
    const profile = chosen ? resolve(folders.files, chosen) : own;
    const running = this.browsers.hasOpen(profile);
    if (!running && chosen && app.packaged) refuseLockedProfile(profile);
    if (!running) await prepareProfile(profile, folders.files);
    const piped = devtools && !running;
    const args = [
      ...browserFlags(app, profile, piped),
      runFlag(run),
      ...isolationFlags(this.spec, options.env),
      ...this.placed(profile, [...withoutFeatures(app.args), ...blankPage(app)]),
    ];
    const env = {
      ...(!app.packaged && temporaryFolder(this.spec)),
      ...options.env,
      // Google Chrome refuses DevTools on its default profile. For all other processes of the instance the default
      // stays this very profile, so that a link which an app opens is handed to this browser.
      CHROME_CONFIG_HOME: join(own, "glovebox-config-home"),
    };
    const child = await this.spawn(app, args, [profile], { ...options, env, pipes: piped ? 2 : 0 });
    if (running) this.browsers.noteHandover(child, profile);
    else this.browsers.add(child, profile);
    return child;
  }

  private async startFirefox(app: App, options: ChildOptions): Promise<Child> {
    const profile = this.profileOf(app, app.name);
    const args = ["--profile", profile, ...this.placed(profile, [...app.args, ...blankPage(app)])];
    if (this.browsers.hasOpen(profile)) {
      const child = await this.spawn(app, args, [profile], options);
      this.browsers.noteHandover(child, profile);
      return child;
    }
    const { devtools, folders } = this.spec;
    prepareMozillaProfile(profile, this.spec, devtools ? DEBUGGER_PREFERENCES : {});
    if (!devtools) {
      const child = await this.spawn(app, args, [profile], options);
      this.browsers.add(child, profile);
      return child;
    }
    // Only its owner can enter this folder. A snap cannot reach the runtime folder.
    const sockets = mkdtempSync(join(app.packaged?.kind === "snap" ? profile : folders.runtime, "ff"));
    const debugSocket = join(sockets, "rdp");
    const child = await this.spawn(app, ["--start-debugger-server", debugSocket, ...args], [profile, sockets], options);
    this.browsers
      .add(child, profile, { debugSocket })
      .fault.then(() => prepareMozillaProfile(profile, this.spec))
      .catch(dropped("rewriting Firefox's preferences"));
    return child;
  }

  private async startElectron(app: App, options: ChildOptions): Promise<Child> {
    const profile = this.profileOf(app, join("electron", basename(app.name)));
    mkdirSync(profile, { recursive: true, mode: 0o700 });
    const running = this.browsers.hasOpen(profile);
    const piped = this.spec.devtools && !running && passesPipeOn(app);
    const args = [
      `--user-data-dir=${profile}`,
      "--ozone-platform=x11",
      // Its pages are read from the accessibility tree where it has no pipe, or is too old to answer on one.
      "--force-renderer-accessibility",
      ...(piped ? ["--remote-debugging-pipe"] : []),
      ...isolationFlags(this.spec, options.env),
      ...(userId() === 0 ? ["--no-sandbox"] : []),
      runFlag(this.spec.run),
      ...app.args,
    ];
    const child = await this.spawn(app, args, [profile], { ...options, pipes: piped ? 2 : 0 });
    if (running) this.browsers.noteHandover(child, profile);
    if (piped) onceAnswering(child, () => this.browsers.add(child, profile, { isApp: true }));
    return child;
  }

  /** `profiles` are the folders that the app must reach, beside the staging folder. */
  private async spawn({ start, packaged }: App, args: string[], profiles: string[], options: ChildOptions) {
    const { files, profile } = this.spec.folders;
    if (!packaged) return startChild([...start, ...args], options);
    if (packaged.kind === "flatpak")
      return startChild([...sharingFolders(start, [files, ...profiles]), ...args], options);
    const { argv, env } = await asSnap(packaged, [...start, ...args], options.env, profile);
    return startChild(argv, { ...options, env });
  }
}

/** Asks a question on a child's DevTools pipe, and calls `then` when the whole answer has been read. */
function onceAnswering({ process }: Child, then: () => void): void {
  const [, , , commands, replies] = process.stdio;
  if (!(commands instanceof Writable && replies instanceof Readable)) return;
  const read = (bytes: Buffer) => {
    if (!bytes.includes(0)) return;
    replies.off("data", read);
    then();
  };
  replies.on("data", read).on("error", dropped("reading an app's DevTools pipe"));
  commands.on("error", dropped("writing to an app's DevTools pipe"));
  commands.write(`${JSON.stringify({ id: 1, method: "Browser.getVersion" })}\0`);
}
