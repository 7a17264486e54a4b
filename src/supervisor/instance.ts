import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { within } from "../base/deadline.ts";
import { Failure } from "../base/errors.ts";
import { replaceFile } from "../base/files.ts";
import type { GuestApi } from "../protocol/guest.ts";
import { type Call, LinkClosed } from "../protocol/link.ts";
import { clearRun, type Entry, endDesktop, logOriginPath, logPath } from "../protocol/registry.ts";
import { type Hello, type InstanceSpec, PROTOCOL, type Started } from "../protocol/supervisor.ts";
import { AppLog } from "./app-log.ts";
import { ElementIds } from "./element-ids.ts";
import { GuestProcess } from "./guest-process.ts";
import { InputQueue } from "./input-queue.ts";
import { makePlaces } from "./places.ts";
import { PngEncoder } from "./png.ts";
import { Shadow } from "./shadow.ts";

const SAVE_PROFILES_MS = 5000;
const GRACE_MS = 1500;

/** One instance, from its start to its teardown. A restart replaces the guest and keeps the rest. */
export class Instance {
  readonly hello: Hello;
  readonly queue = new InputQueue();
  readonly ids: ElementIds;
  readonly png = new PngEncoder();
  readonly shadow = new Shadow((all) => this.call("damage", { all }));
  exports: Record<string, string> = {};
  /** Set once the teardown has begun, and resolved when it is done. */
  ending: Promise<unknown> | undefined;
  starting = true;
  /** Resolves when the first app is up: until then the input is the launcher's. */
  started: Promise<unknown> = Promise.resolve();
  private readonly log: AppLog;
  private readonly places: ReturnType<typeof makePlaces>;
  private guest: GuestProcess | undefined;

  constructor(
    private readonly spec: InstanceSpec,
    private readonly entry: Entry,
    private readonly onEnded: () => void,
  ) {
    const { instance, run } = entry;
    this.places = makePlaces(spec, entry);
    this.log = new AppLog(logPath(spec.folders.logs, instance));
    this.ids = new ElementIds(join(spec.folders.runtime, `${instance}.ids`));
    const { name, command } = spec;
    this.hello = {
      protocol: PROTOCOL,
      instance,
      run,
      display: null,
      name,
      command,
      isolation: "display",
      files_dir: this.places.files,
    };
    replaceFile(logOriginPath(spec.folders.logs, instance), JSON.stringify(this.hello));
  }

  readonly call: Call<GuestApi> = async (method, params, signal) => {
    const { instance } = this.entry;
    if (!this.guest && !this.ending)
      throw new Failure("backend", `instance ${instance} is restarting`, "Try again in a moment.");
    try {
      if (!this.guest) throw new LinkClosed();
      return await this.guest.call(method, params, signal);
    } catch (cause) {
      if (!(cause instanceof LinkClosed)) throw cause;
      throw new Failure(
        "not-found",
        `instance ${instance} is not running`,
        "Start one with launch_app. app_log may say why it ended.",
      );
    }
  };

  start(signal?: AbortSignal): Promise<Started> {
    const started = this.startGuest(signal);
    this.started = started.catch(() => {});
    return started;
  }

  private async startGuest(signal?: AbortSignal): Promise<Started> {
    const { spec, entry, places, hello } = this;
    const guest = new GuestProcess(entry.run, this.log);
    this.guest = guest;
    guest.link.closed.then(() => this.guest === guest && this.end());
    const environment = { ...spec.environment };
    if (spec.privateHome) {
      environment.HOME = join(places.profile, "home");
      mkdirSync(environment.HOME, { recursive: true });
      for (const name of Object.keys(environment)) if (/^XDG_\w+_HOME$/.test(name)) delete environment[name];
    }
    const { protocol, run, width, height, host, attach, devtools, argv } = spec;
    const title = `Glovebox ${entry.instance}: ${spec.name || argv[0]?.replace(/.*\//, "") || "desktop"}`;
    const desktop = {
      protocol,
      run,
      width,
      height,
      host,
      attach,
      devtools,
      environment,
      title,
      number: entry.instance,
      folders: places,
    };
    const { display, exports, ...size } = await this.call("start", desktop, signal);
    hello.display = display;
    this.exports = exports;
    const app = argv.length ? await this.call("launch", { argv }, signal) : undefined;
    this.starting = false;
    return { ...size, hello, app };
  }

  async restart(): Promise<Started> {
    if (this.starting)
      throw new Failure("refused", `instance ${this.entry.instance} is still starting`, "Try again in a moment.");
    this.starting = true;
    try {
      await this.dismissGuest();
      await endDesktop(this.entry, GRACE_MS);
      if (this.ending)
        throw new Failure("not-found", `instance ${this.entry.instance} is not running`, "Launch it again.");
      return await this.start();
    } catch (cause) {
      await this.end();
      throw cause;
    }
  }

  end(): Promise<unknown> {
    this.ending ??= this.dismissGuest()
      .then(() => clearRun(this.entry, GRACE_MS))
      .finally(this.onEnded);
    return this.ending;
  }

  private async dismissGuest(): Promise<void> {
    const { guest } = this;
    this.guest = undefined;
    this.ids.forgetAll();
    if (guest) await within(SAVE_PROFILES_MS, guest.link.call("stop", {})).catch(() => {});
  }
}
