import { existsSync } from "node:fs";
import { join } from "node:path";
import { within } from "../base/deadline.ts";
import { dropped } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import { replaceFile } from "../base/files.ts";
import { Recent } from "../base/recent.ts";
import type { SecretValue } from "../base/secrets/masking.ts";
import { requireOwnExecutable } from "../base/system/programs.ts";
import { displayNumber } from "../base/system/x-display.ts";
import { SHUTDOWN_MS } from "../base/timeouts.ts";
import type { Memory } from "../protocol/flows/memory.ts";
import type { DesktopSpec } from "../protocol/guest.ts";
import { type Call, LinkClosed } from "../protocol/link.ts";
import { type GuestApi, type GuestReply, hasTrait } from "../protocol/methods.ts";
import { clearRun, type Entry, endDesktop, logOriginPath, logPath } from "../protocol/registry.ts";
import { type Hello, type InstanceSpec, PROTOCOL, type Started } from "../protocol/supervisor.ts";
import type { PixelsRead } from "../protocol/survey.ts";
import { type Gateway, openGateway } from "../runtimes/network/gateway.ts";
import { profileFolder } from "../runtimes/paths.ts";
import { runtimeOf } from "../runtimes/registry.ts";
import type { Runtime, RuntimeInstance } from "../runtimes/runtime.ts";
import { Control } from "./control.ts";
import { fetchLogins } from "./fork.ts";
import { GuestProcess } from "./guest-process.ts";
import { InputQueue } from "./input-queue.ts";
import { ActionLog, FIRST_SCREEN } from "./logs/action-log.ts";
import { AppLog } from "./logs/app-log.ts";
import { DebugLog } from "./logs/debug-log.ts";
import { PersonRequests } from "./person/requests.ts";
import { StatusBoard } from "./person/status.ts";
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
  readonly drawings = new Drawings(() => this.drawn());
  readonly png = new PngEncoder();
  readonly framebuffer = new Framebuffer((all) => this.call("damage", { all }));
  readonly memory = new StepMemory();
  readonly secrets = new UsedSecrets();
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
  private readonly runtime: Runtime;
  private readonly runtimeInstance: RuntimeInstance;
  private guest: GuestProcess | undefined;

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
    this.runtimeInstance = this.runtime.prepare(spec, entry);
    this.log = new AppLog(logPath(spec.folders.logs, instance), this.secrets);
    this.debugLog = new DebugLog(this.log, spec.debug, (on) => this.guest?.link.notify("setDebug", { on }));
    this.actions = new ActionLog(spec.folders.logs, instance);
    this.ids = new ElementIds(join(spec.folders.runtime, `${instance}.ids`));
    this.network = openGateway(spec, instance, (line) => this.log.append(`glovebox: ${line}\n`));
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
      files_dir: this.runtimeInstance.hostFiles ?? this.runtimeInstance.guest.folders.files,
      from: spec.from,
    };
    replaceFile(logOriginPath(spec.folders.logs, instance), JSON.stringify(this.hello));
    const detail = `command=${JSON.stringify(command.slice(0, 200))} isolation=${isolation}`;
    const screen = spec.settings.trace ? FIRST_SCREEN : undefined;
    this.actions.add({ by: "glovebox", action: "start", detail, ok: true, ms: 0, screen });
  }

  readonly call: Call<GuestApi> = async (method, params, signal) => {
    const { instance } = this.entry;
    if (!this.guest && !this.ending)
      throw new Failure("backend", `instance ${instance} is restarting`, "Try again in a moment.");
    try {
      if (!this.guest) throw new LinkClosed();
      const reply = await this.guest.call(method, params, signal);
      return hasTrait(method, "unmasked") ? reply : this.secrets.reply(reply);
    } catch (cause) {
      throw cause instanceof LinkClosed ? this.gone() : this.secrets.failure(cause);
    }
  };

  /** A kept profile remembers the name, so that its later runs mask the secret too. */
  useSecret(secret: SecretValue, oneTime: boolean): void {
    const profile = profileFolder(this.spec);
    if (profile) noteSecret(profile, secret.name);
    this.secrets.add(secret, oneTime);
  }

  /** Not through `call`, whose pings would wake an idle guest for as long as its screen is still. */
  private async drawn(): Promise<GuestReply<"drawn">> {
    if (!this.guest) throw this.gone();
    return this.guest.callUnwatched("drawn", {});
  }

  /** Not through `call` either. It is not masked. */
  async nextTitle(known: string | undefined): Promise<string> {
    if (!this.guest) throw this.gone();
    return (await this.guest.callUnwatched("title", { known })).title;
  }

  start(signal?: AbortSignal): Promise<Started> {
    const started = this.startGuest(signal);
    this.started = Promise.allSettled([started]);
    return started;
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
    const command = await this.runtimeInstance.command();
    signal?.throwIfAborted();
    if (this.ending) throw this.gone();
    const guest = new GuestProcess(command, this.log, this.network.tunnels.handlers);
    this.guest = guest;
    if (this.debugLog.on) guest.link.notify("setDebug", { on: true });
    guest.link.closed.then(() => this.guest === guest && this.end());
    const { display, exports, width, height } = await guest
      .call("start", this.desktop(), signal)
      .catch(async (cause) => {
        if (!(cause instanceof LinkClosed)) throw cause;
        await within(SHUTDOWN_MS.terminate, guest.exited);
        throw this.runtimeInstance.explain(guest.output.trim() || cause.message);
      });
    const copied = await logins;
    if (copied) await this.call("importLogins", copied, signal);
    hello.display = `:${displayNumber(display)}`;
    // `glovebox env` hands these to a shell, and only a guest that runs as the person anyway may do that.
    if (!this.runtime.confined) this.exports = exports;
    if (this.control.holder() !== "agent") await this.call("setControl", { person: true }, signal);
    const app = spec.argv.length
      ? await this.call("launch", { argv: spec.argv, wayland: spec.wayland, workspace: spec.workspace }, signal)
      : undefined;
    this.starting = false;
    const warnings = [
      ...unmasked,
      ...[command, copied, app].flatMap((one) => one?.warnings ?? []),
      ...this.network.takeWarnings(),
    ];
    return { width, height, hello, app, warnings };
  }

  private desktop(): DesktopSpec {
    const { protocol, run, width, height, host, attach, devtools, browser, name, argv } = this.spec;
    const number = this.entry.instance;
    const title = `Glovebox ${number}: ${name || argv[0]?.replace(/.*\//, "") || "desktop"}`;
    const { confined, limitsNetwork, nestsSandboxes } = this.runtime;
    const capabilities = { confined, limitsNetwork, nestsSandboxes, keepsProfile: name !== "" };
    const shown = { width, height, host, attach, title, number };
    const { workspaces } = this.spec.settings;
    return { protocol, run, devtools, browser, workspaces, ...shown, ...capabilities, ...this.runtimeInstance.guest };
  }

  private gone(): Failure {
    const fix = "Start one with launch_app. app_log may say why it ended.";
    return new Failure("not-found", `instance ${this.entry.instance} is not running`, fix);
  }

  async restart(): Promise<Started> {
    if (this.starting)
      throw new Failure("refused", `instance ${this.entry.instance} is still starting`, "Try again in a moment.");
    requireOwnExecutable("Close the instance and launch it again.");
    this.starting = true;
    this.actions.note("person", "restart");
    try {
      await this.stopGuest();
      await endDesktop(this.entry, SHUTDOWN_MS.terminate);
      if (this.ending) throw this.gone();
      return await this.start();
    } catch (cause) {
      await this.end();
      throw cause;
    }
  }

  end(): Promise<unknown> {
    if (!this.ending) this.actions.note("glovebox", "end");
    this.ending ??= this.stopGuest()
      .then(() => this.runtimeInstance.discard?.())
      .then(() => clearRun(this.entry, SHUTDOWN_MS.terminate))
      .finally(() => this.log.flush())
      .finally(this.onEnded);
    return this.ending;
  }

  private async stopGuest(): Promise<void> {
    const { guest } = this;
    this.guest = undefined;
    this.ids.forgetAll();
    if (!guest) return;
    await within(SHUTDOWN_MS.saveProfiles, guest.callUnwatched("stop", {})).catch(dropped("closing the browsers"));
    this.network.tunnels.closeAll();
    if (!this.runtime.confined) return;
    // Ended from outside, its apps would get no time to save. A guest whose link closes ends them itself.
    guest.link.close();
    const left = await within(
      SHUTDOWN_MS.guestExit,
      guest.exited.then(() => true),
    );
    if (!left) await this.runtimeInstance.kill?.();
  }
}
