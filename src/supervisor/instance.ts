import { existsSync } from "node:fs";
import { join } from "node:path";
import { dropped } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import { replaceFile } from "../base/files.ts";
import { Recent } from "../base/recent.ts";
import type { SecretValue } from "../base/secrets/masking.ts";
import { requireOwnExecutable } from "../base/system/programs.ts";
import { displayNumber } from "../base/system/x-display.ts";
import { SHUTDOWN_MS } from "../base/timeouts.ts";
import type { Memory } from "../protocol/flows/memory.ts";
import { type DesktopReady, RUNS_ANOTHER } from "../protocol/guest.ts";
import { type Call, LinkClosed } from "../protocol/link.ts";
import type { GuestApi } from "../protocol/methods.ts";
import { clearRun, type Entry, endDesktop, logOriginPath, logPath } from "../protocol/registry.ts";
import { type Hello, type InstanceSpec, PROTOCOL, type Resumption, type Started } from "../protocol/supervisor.ts";
import type { PixelsRead } from "../protocol/survey.ts";
import { desktopSpec } from "../runtimes/desktop-spec.ts";
import { type Gateway, openGateway } from "../runtimes/network/gateway.ts";
import { profileFolder } from "../runtimes/paths.ts";
import { runtimeOf } from "../runtimes/registry.ts";
import type { Runtime } from "../runtimes/runtime.ts";
import { Control } from "./control.ts";
import { CurrentGuest } from "./current-guest.ts";
import { ActivityFeed } from "./desk/activity-feed.ts";
import { fetchLogins } from "./fork.ts";
import type { GuestHost, GuestServices } from "./guest.ts";
import { InputQueue } from "./input-queue.ts";
import { startJanitor } from "./janitor.ts";
import { localHost } from "./local-host.ts";
import { ActionLog, FIRST_SCREEN } from "./logs/action-log.ts";
import { AppLog } from "./logs/app-log.ts";
import { DebugLog } from "./logs/debug-log.ts";
import { PersonRequests } from "./person/requests.ts";
import { SoundRelay } from "./person/sound-relay.ts";
import { StatusBoard } from "./person/status.ts";
import { RemoteHost } from "./remote/remote-host.ts";
import { Drawings } from "./screen/drawings.ts";
import { ElementIds } from "./screen/element-ids.ts";
import { Framebuffer } from "./screen/framebuffer.ts";
import { PngEncoder } from "./screen/png.ts";
import { MaskedScreen } from "./secrets/masked-screen.ts";
import { noteSecret, useEarlierSecrets } from "./secrets/profile-secrets.ts";
import { UsedSecrets } from "./secrets/used-secrets.ts";
import { StepMemory } from "./step-memory.ts";

/** How many clients' last readings of pixels are kept. */
const KEPT_READINGS = 16;

/** One instance, from its start to its teardown. A restart replaces the guest and keeps the rest. */
export class Instance {
  readonly hello: Hello;
  /** How a flow launches one like it. */
  readonly launch: Memory["launch"];
  readonly queue = new InputQueue();
  readonly ids: ElementIds;
  readonly network: Gateway;
  readonly actions: ActionLog;
  readonly control = new Control(this);
  readonly requests = new PersonRequests();
  readonly status = new StatusBoard(this);
  readonly activity = new ActivityFeed(this);
  readonly drawings = new Drawings(() => this.guest.waitFor("drawn", {}));
  readonly sound = new SoundRelay(() => this.guest.waitFor("sound", {}), this.control);
  readonly png = new PngEncoder();
  readonly framebuffer = new Framebuffer((all) => this.call("damage", { all }));
  readonly memory = new StepMemory();
  readonly secrets = new UsedSecrets(() => this.remote?.save());
  readonly pixelReadings = new Recent<{ key: string; read: PixelsRead }>(KEPT_READINGS);
  readonly maskedScreen = new MaskedScreen(this);
  readonly debugLog: DebugLog;
  readonly log: AppLog;
  exports: Record<string, string> = {};
  /** Set once the teardown has begun, and resolved when it is done. */
  ending: Promise<unknown> | undefined;
  starting = true;
  /** Resolves when the first app is up: until then the input is the launcher's. */
  started: Promise<unknown> = Promise.resolve();
  /** Set where its guest runs on another machine. */
  readonly remote: RemoteHost | undefined;
  private readonly runtime: Runtime;
  private readonly host: GuestHost;
  private readonly guest: CurrentGuest;

  constructor(
    private readonly spec: InstanceSpec,
    private readonly entry: Entry,
    private readonly onEnded: () => void,
  ) {
    const { instance, run } = entry;
    const { width, height, wayland, from } = spec;
    // A fork has the logins that a name had, and can run beside it. A name that is new had none.
    const logins = existsSync(profileFolder(spec) ?? "") ? spec.name : from?.name;
    this.launch = {
      command: spec.command,
      size: `${width}x${height}`,
      wayland: wayland || undefined,
      workspace: spec.workspace,
      from: logins || undefined,
    };
    this.runtime = runtimeOf(spec);
    this.guest = new CurrentGuest(this, spec.folders.logs);
    if (this.runtime.remote) this.host = this.remote = new RemoteHost(this.runtime, spec, entry, this);
    else this.host = localHost(this.runtime.prepare(spec, entry), this.runtime.confined);
    this.log = new AppLog(logPath(spec.folders.logs, instance), this.secrets, spec.resume !== undefined);
    this.debugLog = new DebugLog(this.log, spec.debug, (on) => this.guest.notify("setDebug", { on }));
    this.actions = new ActionLog(spec.folders.logs, instance);
    this.ids = new ElementIds(join(spec.folders.runtime, `${instance}.ids`));
    this.network = openGateway(
      spec,
      instance,
      (line) => this.log.append(`glovebox: ${line}\n`),
      () => this.remote?.save(),
    );
    const { name, command, isolation, allow } = spec;
    this.hello = {
      protocol: PROTOCOL,
      instance,
      run,
      display: null,
      name,
      command,
      isolation,
      allow,
      workspaces: spec.settings.workspaces,
      sound: spec.settings.sound || undefined,
      openNetwork: this.runtime.leavesNetworkOpen?.(spec.settings) || undefined,
      files_dir: this.host.place.hostFiles ?? this.host.place.guest.folders.files,
      from: spec.from,
    };
    replaceFile(logOriginPath(spec.folders.logs, instance), JSON.stringify(this.hello));
    const detail = `command=${JSON.stringify(command.slice(0, 200))} isolation=${isolation}`;
    const screen = spec.settings.trace && !spec.resume ? FIRST_SCREEN : undefined;
    this.actions.add({ by: "glovebox", action: spec.resume ? "attach" : "start", detail, ok: true, ms: 0, screen });
  }

  readonly call: Call<GuestApi> = (method, params, signal) => this.guest.call(method, params, signal);

  /** A kept profile remembers the name, so that its later runs mask the secret too. */
  useSecret(secret: SecretValue, oneTime: boolean): void {
    const profile = profileFolder(this.spec);
    if (profile) noteSecret(profile, secret.name);
    this.secrets.add(secret, oneTime);
  }

  /** It is not masked. */
  async nextTitle(known: string | undefined): Promise<string> {
    return (await this.guest.waitFor("title", { known })).title;
  }

  start(signal?: AbortSignal): Promise<Started> {
    const started = this.startGuest(signal);
    this.started = Promise.allSettled([started]);
    return started;
  }

  /** Takes over the desktop of a supervisor that has gone. Calls can be made before this resolves. */
  async resume(resumption: Resumption): Promise<Started> {
    const guest = this.remote?.reopen(this.services, resumption);
    if (guest) this.guest.use(guest);
    this.hello.display = resumption.display;
    this.starting = false;
    this.memory.noteTakeover();
    this.log.append("glovebox: a new supervisor has taken over\n");
    await guest?.firstTry;
    if (this.ending) throw this.guest.notRunning();
    return { width: this.spec.width, height: this.spec.height, hello: this.hello, warnings: [] };
  }

  /** Whether its desktop goes on without this process, for another to take over. */
  get canBeLeft(): boolean {
    return this.remote !== undefined && !this.starting && !this.ending;
  }

  get services(): GuestServices {
    return { log: this.log, tunnels: this.network.tunnels };
  }

  private async startGuest(signal?: AbortSignal): Promise<Started> {
    const { spec, hello } = this;
    const use = (secret: SecretValue) => this.useSecret(secret, false);
    // Only the first start copies them, and does so while the display comes up.
    const logins = spec.from && !hello.display ? fetchLogins(spec.from, spec, this.entry, use, signal) : undefined;
    logins?.catch(dropped("fetching the logins, which fails the start"));
    const source = spec.from?.name && !spec.from.run ? { ...spec, name: spec.from.name, person: false } : spec;
    const unmasked = [...new Set([source, spec])].flatMap((one) =>
      useEarlierSecrets(profileFolder(one), spec.folders.config, use),
    );
    const ready = await this.startDesktop(signal).catch(async (cause) => {
      if (!this.remote || Failure.from(cause).message !== RUNS_ANOTHER) throw cause;
      await this.stopGuest();
      return this.startDesktop(signal);
    });
    const { display, exports, width, height } = ready;
    const copied = await logins;
    if (copied) await this.call("importLogins", copied, signal);
    hello.display = `:${displayNumber(display)}`;
    this.remote?.save();
    // `glovebox env` hands these to a shell, and only a guest that runs as the person anyway may do that.
    if (!this.runtime.confined) this.exports = exports;
    if (this.control.holder() !== "agent") await this.call("setControl", { person: true }, signal);
    const app = spec.argv.length
      ? await this.call("launch", { argv: spec.argv, wayland: spec.wayland, workspace: spec.workspace }, signal)
      : undefined;
    this.starting = false;
    this.remote?.maintain();
    const warnings = [
      ...unmasked,
      ...[ready, copied, app].flatMap((one) => one?.warnings ?? []),
      ...this.network.takeWarnings(),
    ];
    return { width, height, hello, app, warnings };
  }

  private async startDesktop(signal?: AbortSignal): Promise<DesktopReady & { warnings: string[] }> {
    if (this.runtime.confined && !this.remote) startJanitor(this.entry);
    const guest = await this.host.open(this.services, signal);
    if (this.ending) throw await guest.dismiss().then(() => this.guest.notRunning());
    this.guest.use(guest);
    const desktop = desktopSpec(this.spec, this.entry.instance, this.runtime, this.host.place);
    const ready = await guest
      .call("start", desktop, signal)
      .catch(async (cause) => Promise.reject(cause instanceof LinkClosed ? await guest.explain(cause) : cause));
    return { ...ready, warnings: guest.warnings };
  }

  async restart(): Promise<Started> {
    // A guest that is out of reach cannot be stopped, and the failed restart would end its instance.
    if (this.remote && !this.starting) await this.call("ping", {});
    if (this.starting)
      throw new Failure("refused", `instance ${this.entry.instance} is still starting`, "Try again in a moment.");
    requireOwnExecutable("Close the instance and launch it again.");
    this.starting = true;
    this.actions.note("person", "restart");
    try {
      await this.stopGuest();
      await endDesktop(this.entry, SHUTDOWN_MS.terminate);
      if (this.ending) throw this.guest.notRunning();
      return await this.start();
    } catch (cause) {
      await this.end();
      throw cause;
    }
  }

  end(): Promise<unknown> {
    if (!this.ending) this.actions.note("glovebox", "end");
    this.remote?.forget();
    this.ending ??= this.stopGuest()
      .then(() => this.host.discard())
      .catch((cause) => this.guest.noteEnd(Failure.from(cause)))
      .then(() => clearRun(this.entry, SHUTDOWN_MS.terminate))
      .finally(() => this.log.flush())
      .finally(this.onEnded);
    return this.ending;
  }

  private stopGuest(): Promise<void> {
    this.ids.forgetAll();
    return this.guest.stop();
  }
}
