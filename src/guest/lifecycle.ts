import { basename, dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { dropped, listenToDebug } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import { SHUTDOWN_MS } from "../base/timeouts.ts";
import { type DesktopReady, type DesktopSpec, type GuestHostApi, RUNS_ANOTHER } from "../protocol/guest.ts";
import type { Call, Handlers, Link } from "../protocol/link.ts";
import { packFiles } from "../protocol/logins/formats.ts";
import { readProfile } from "../protocol/logins/profile-files.ts";
import type { GuestApi } from "../protocol/methods.ts";
import { clearRun } from "../protocol/registry.ts";
import { PROTOCOL } from "../protocol/supervisor.ts";
import { inOrder } from "./call-order.ts";
import { type Desktop, startDesktop } from "./desktop.ts";
import { withWorkspaceLimit } from "./display/workspaces/guard.ts";
import { withFaultGuards } from "./fault-guards.ts";
import { type DesktopApi, desktopHandlers } from "./handlers.ts";

type OwnApi = Omit<GuestApi, keyof DesktopApi | "attach">;

/** A guest from before its desktop is started until it ends. It serves one link at a time. */
export class Lifecycle {
  /** Undefined until a desktop has started. */
  desktop: Handlers<DesktopApi> | undefined;
  readonly displayClosed = Promise.withResolvers<void>();
  private spec: DesktopSpec | undefined;
  private prepared: Promise<DesktopReady> | undefined;
  private debugging: Disposable | undefined;

  /** `link` gives the one that is served, and `onStart` hears that there are more handlers. */
  constructor(
    private readonly link: () => Link<GuestHostApi>,
    private readonly onStart: () => void,
  ) {}

  get handlers(): Handlers<OwnApi> & Partial<Handlers<DesktopApi>> {
    return { ...this.own, ...this.desktop };
  }

  /** Starts a desktop and its browser ahead of any supervisor. It rejects where there is no desktop to be had. */
  prepare(spec: DesktopSpec): Promise<unknown> {
    this.prepared = this.begin(spec).then(async ({ apps, ready }) => {
      await apps.prepareBrowser().catch(dropped("starting a browser ahead"));
      return ready;
    });
    return this.prepared;
  }

  private async begin(spec: DesktopSpec): Promise<Desktop> {
    this.spec = spec;
    const desktop = await startDesktop(spec, this.call);
    desktop.x.closed.then(this.displayClosed.resolve);
    this.desktop = inOrder(withFaultGuards(desktop, withWorkspaceLimit(desktop, desktopHandlers(desktop))));
    this.onStart();
    return desktop;
  }

  /** Ends the desktop's processes, where no supervisor will. */
  async clear(spared?: number): Promise<void> {
    const { spec } = this;
    if (spec) await clearRun({ run: spec.run, folder: spec.folders.runtime, spared }, SHUTDOWN_MS.terminateInside);
  }

  private readonly call: Call<GuestHostApi> = (method, params, signal) => this.link().call(method, params, signal);

  private readonly own: Handlers<OwnApi> = {
    start: async (spec) => {
      if (spec.protocol !== PROTOCOL) {
        throw new Failure("refused", "glovebox was upgraded since this instance started", "Launch the instance again.");
      }
      if (!this.spec) return (await this.begin(spec)).ready;
      const ready = await this.prepared;
      this.prepared = undefined;
      const { run, number, title } = spec;
      // Through JSON, as the other came.
      const fits = isDeepStrictEqual({ ...this.spec, run, number, title }, JSON.parse(JSON.stringify(spec)));
      if (ready && fits) return ready;
      throw new Failure("refused", RUNS_ANOTHER, "Launch again.");
    },
    ping: () => ({}),
    setDebug: ({ on }) => {
      this.debugging?.[Symbol.dispose]();
      this.debugging = on ? listenToDebug((line) => this.link().notify("debug", { line })) : undefined;
      return {};
    },
    async readKeptLogins({ profile }, signal) {
      const { files, warnings } = await readProfile({ root: dirname(profile), below: basename(profile) }, signal);
      return { ...packFiles(files), warnings };
    },
  };
}
