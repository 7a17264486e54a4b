// An instance as a fork: it is given another's profiles before any app starts, and its browsers get their cookies.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { DesktopSpec } from "../../protocol/guest.ts";
import {
  type CookieFile,
  INHERITED_COOKIES,
  type Logins,
  SAVED_COOKIES,
  unpackFiles,
} from "../../protocol/logins/formats.ts";
import type { App, Launcher } from "../apps/launcher.ts";
import type { Browsers } from "../browser/browsers.ts";
import type { Child, ChildOptions } from "../children.ts";
import { readCookieFile } from "./cookie-files.ts";
import { placeOf } from "./paths.ts";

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
    const profile = this.launcher.profileFor(app);
    if (!profile || this.started.has(profile)) return this.launcher.start(app, options);
    this.started.add(profile);
    const path = join(profile, INHERITED_COOKIES);
    const cookies = readCookieFile(path);
    if (!cookies) {
      if (this.copied) this.warnings.push(this.whatIsMissing(app, profile, this.copied));
      return this.launcher.start(app, options);
    }
    // A second start hands its pages, or its `--app`, to the first, which by then has the cookies.
    const browser = await this.launcher.start({ ...app, args: ["--no-startup-window", ...app.args] }, options);
    await this.give(browser, cookies);
    rmSync(path);
    await this.launcher.start(app, options);
    return browser;
  }

  private whatIsMissing({ name }: App, profile: string, copied: string[]): string {
    return copied.some((place) => place.startsWith(`${profile}/`))
      ? `${basename(name)} has only the logins that its source had saved to disk: that gave no session cookies.`
      : `${basename(name)} starts with no logins: the source has no profile of this app. Use the browser that logged in.`;
  }

  private async give({ pid }: Child, { cookies, whole }: CookieFile): Promise<void> {
    const store = this.browsers.ownerOf(pid)?.driver?.cookies;
    // The copied database may still hold cookies that the source has deleted.
    if (whole) await store?.clear();
    await store?.add(cookies);
    const key = ({ name, domain, path }: (typeof cookies)[number]) => JSON.stringify([name, domain, path]);
    const held = new Set((await store?.all())?.map(key));
    const lost = cookies.filter((one) => !held.has(key(one)) && (one.expires ?? Infinity) > Date.now() / 1000);
    const sites = [...new Set(lost.map(({ domain }) => domain))].slice(0, 5).join(", ");
    if (lost.length)
      this.warnings.push(`The browser did not take ${lost.length} of the source's cookies, for ${sites}.`);
  }
}
