// An instance as a fork: it is given another's profiles before any app starts, and its browsers get their cookies.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { within } from "../../base/deadline.ts";
import type { DesktopSpec } from "../../protocol/guest.ts";
import {
  type CookieFile,
  INHERITED_COOKIES,
  type Logins,
  SAVED_COOKIES,
  type StoredCookie,
  unpackFiles,
} from "../../protocol/logins/formats.ts";
import type { App, Launcher } from "../apps/launcher.ts";
import type { Browser } from "../browser/browser.ts";
import type { Browsers } from "../browser/browsers.ts";
import type { Child, ChildOptions } from "../children.ts";
import { readCookieFile } from "./cookie-files.ts";
import { placeOf } from "./paths.ts";

const EXIT_MS = 1000;
const YEAR_SECONDS = 365 * 86_400;

const identity = ({ name, value, domain, path, partitionKey }: StoredCookie) =>
  JSON.stringify([name, value, domain, path, partitionKey?.topLevelSite]);

/** A fork's profile ends with the fork, so such a cookie still lasts for one session. */
const outlastingExit = (cookie: StoredCookie): StoredCookie => ({
  ...cookie,
  expires: cookie.expires ?? Date.now() / 1000 + YEAR_SECONDS,
});

export class Fork {
  /** The files that were copied here. Undefined in an instance that is no fork. */
  private copied: string[] | undefined;
  /** The profiles on which an app has been started. */
  private readonly started = new Set<string>();
  private readonly warnings: string[] = [];

  constructor(
    private readonly spec: DesktopSpec,
    private readonly launcher: Launcher,
    private readonly browsers: Browsers,
  ) {}

  import(logins: Omit<Logins, "warnings">): void {
    const files = unpackFiles(logins).map(({ path, content }) => {
      const own = basename(path) === SAVED_COOKIES ? join(dirname(path), INHERITED_COOKIES) : path;
      return { ...placeOf(own, this.spec), content };
    });
    for (const snap of new Set(files.map(({ snap }) => snap))) if (snap) this.launcher.prepareSnap(snap);
    for (const { place, content } of files) {
      mkdirSync(dirname(place), { recursive: true, mode: 0o700 });
      writeFileSync(place, content, { mode: 0o600 });
    }
    this.copied = files.map(({ place }) => place);
  }

  /** What the apps that were just started did not get. */
  takeWarnings(): string[] {
    return this.warnings.splice(0);
  }

  /** Starts any app. The first on a copied profile has its cookies before it makes a request. */
  async start(app: App, options: ChildOptions): Promise<Child> {
    const startWith = (args: string[]) => this.launcher.start({ ...app, args }, options);
    const profile = this.launcher.profileFor(app);
    if (!profile) return startWith(app.args);
    const path = join(profile, INHERITED_COOKIES);
    const inherited = readCookieFile(path);
    if (!inherited && this.copied && !this.started.has(profile))
      this.warnings.push(this.whatIsMissing(app, profile, this.copied));
    this.started.add(profile);
    if (!inherited) return startWith(app.args);

    // Firefox cannot run without a window, so a hidden run saves the cookies for the real one.
    const restarts = app.kind === "mozilla";
    const first = await startWith(restarts ? ["--headless"] : ["--no-startup-window", ...app.args]);
    const browser = this.browsers.ownerOf(first.pid);
    try {
      await this.give(browser, restarts ? { ...inherited, cookies: inherited.cookies.map(outlastingExit) } : inherited);
    } catch (cause) {
      // A browser that could not start is reported by its own last words.
      if (await within(EXIT_MS, first.exited)) return first;
      await browser?.end();
      throw cause;
    }
    rmSync(path);
    if (restarts) await browser?.end();
    // Chromium's second start hands its pages, or its `--app`, to the first.
    const second = await startWith(app.args);
    return restarts ? second : first;
  }

  private whatIsMissing({ name }: App, profile: string, copied: string[]): string {
    return copied.some((place) => place.startsWith(`${profile}/`))
      ? `${basename(name)} has only the logins that its source had saved to disk: that gave no session cookies.`
      : `${basename(name)} starts with no logins: the source has no profile of this app. Use the browser that logged in.`;
  }

  private async give(browser: Browser | undefined, { cookies, whole }: CookieFile): Promise<void> {
    await browser?.fault;
    const store = browser?.driver?.cookies;
    const heldNow = async () => new Set((await store?.all())?.map(identity));
    const wanted = cookies.filter(({ expires = Infinity }) => expires > Date.now() / 1000);
    const held = await heldNow();
    // The copied database may still hold cookies that the source has deleted or replaced.
    if (whole && !held.isSubsetOf(new Set(cookies.map(identity)))) {
      await store?.clear();
      held.clear();
    }
    await store?.add(wanted.filter((one) => !held.has(identity(one))));
    const taken = await heldNow();
    const lost = wanted.filter((one) => !taken.has(identity(one)));
    const sites = [...new Set(lost.map(({ domain }) => domain))].slice(0, 5).join(", ");
    if (lost.length)
      this.warnings.push(`The browser did not take ${lost.length} of the source's cookies, for ${sites}.`);
  }
}
