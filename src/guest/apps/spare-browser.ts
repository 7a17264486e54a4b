// A browser that is started with no window before anybody has asked for one, so that the first launch only opens a page.
import { rmSync } from "node:fs";
import { dropped } from "../../base/debug.ts";
import type { Browsers } from "../browser/browsers.ts";
import type { Child, ChildOptions } from "../children.ts";
import type { App, Launcher } from "./launcher.ts";

export class SpareBrowser {
  private spare: { app: App; child: Child } | undefined;

  constructor(
    private readonly launcher: Launcher,
    private readonly browsers: Browsers,
  ) {}

  async prepare(app: App, options: ChildOptions): Promise<void> {
    // Firefox cannot run without a window.
    if (app.kind !== "browser") return;
    const child = await this.launcher.start({ ...app, args: ["--no-startup-window", ...app.args] }, options);
    this.spare = { app, child };
  }

  /** Has the spare open an app's pages. Where the app is another one, or has flags of its own, the spare is ended. */
  async start(app: App, options: ChildOptions): Promise<Child | undefined> {
    const { spare } = this;
    if (!spare) return undefined;
    const commandOf = ({ start, args }: App) => JSON.stringify([start, args.filter((arg) => arg.startsWith("-"))]);
    if (commandOf(app) !== commandOf(spare.app) || !this.browsers.ownerOf(spare.child.pid)) return this.discard();
    this.spare = undefined;
    // A second copy that got to the profile first would become the browser, and have no driver.
    await this.browsers.ownerOf(spare.child.pid)?.driver?.ping?.().catch(dropped("waiting for the spare browser"));
    await this.launcher.start(app, options);
    return spare.child;
  }

  /** Leaves no trace of it, so that a copied profile can take its place. */
  async discard(): Promise<undefined> {
    const { spare } = this;
    this.spare = undefined;
    const browser = spare && this.browsers.ownerOf(spare.child.pid);
    if (!browser) return;
    await browser.end().catch(dropped("ending the spare browser"));
    rmSync(browser.profile, { recursive: true, force: true, maxRetries: 3 });
  }
}
