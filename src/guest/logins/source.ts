// An instance as the source of forks: it hands over its logins, and a name keeps its session cookies for later ones.
import { join } from "node:path";
import { sleep, within } from "../../base/deadline.ts";
import { dropped } from "../../base/debug.ts";
import { replaceFile } from "../../base/files.ts";
import type { DesktopSpec } from "../../protocol/guest.ts";
import { type Logins, packFiles, SAVED_COOKIES } from "../../protocol/logins/formats.ts";
import { readProfile } from "../../protocol/logins/profile-files.ts";
import type { App } from "../apps/launcher.ts";
import type { Browser } from "../browser/browser.ts";
import { formatCookies } from "./cookie-files.ts";
import { pathInCopy } from "./paths.ts";

/** How long after a change each has written its localStorage, which no protocol can hasten, and half a second more. */
const FLUSH_MS = { chromium: 1500, mozilla: 5500 };
const SAVE_AFTER_LOAD_MS = 250;
const LAST_SAVE_MS = 500;

export class LoginSource {
  /** The browsers that run, each with its `FLUSH_MS`. */
  private readonly running = new Map<Browser, number>();

  constructor(private readonly spec: DesktopSpec) {}

  add(browser: Browser, { kind }: App): void {
    if (this.running.has(browser)) return;
    this.running.set(browser, kind === "mozilla" ? FLUSH_MS.mozilla : FLUSH_MS.chromium);
    browser.child.exited.then(() => this.running.delete(browser));
    // A browser that is closed by its own button, or killed, gives no chance to ask at the end.
    let due = false;
    browser.loadListeners.add(() => {
      if (due) return;
      due = true;
      setTimeout(() => {
        due = false;
        this.save(browser);
      }, SAVE_AFTER_LOAD_MS);
    });
  }

  /** For just before the browsers are closed. */
  async saveAll(): Promise<void> {
    await within(LAST_SAVE_MS, Promise.all(this.running.keys().map((browser) => this.save(browser))));
  }

  async export(signal: AbortSignal): Promise<Logins> {
    await sleep(Math.max(0, ...this.running.values()), signal);
    const { confined, folders } = this.spec;
    const read = await readProfile({ root: folders.profile, snaps: !confined }, signal);
    const files = new Map(read.files.map(({ path, content }) => [path, content]));
    for (const browser of this.running.keys()) {
      const folder = pathInCopy(browser.profile, this.spec);
      if (folder === undefined) continue;
      const cookies = await browser.driver?.cookies?.all();
      if (cookies) files.set(join(folder, SAVED_COOKIES), Buffer.from(formatCookies(cookies, true)));
      else files.delete(join(folder, SAVED_COOKIES));
    }
    return { ...packFiles([...files].map(([path, content]) => ({ path, content }))), warnings: read.warnings };
  }

  private async save({ driver, profile, tabs }: Browser): Promise<void> {
    if (!this.spec.keepsProfile || pathInCopy(profile, this.spec) === undefined) return;
    const write = async () => {
      const session = (await driver?.cookies?.all())?.filter(({ expires }) => expires === undefined);
      // With its last tab, a browser has deleted them.
      if (session && tabs.size > 0) replaceFile(join(profile, SAVED_COOKIES), formatCookies(session, false));
    };
    await write().catch(dropped("saving session cookies"));
  }
}
