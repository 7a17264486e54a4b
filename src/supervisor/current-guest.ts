import { within } from "../base/deadline.ts";
import { dropped } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import { replaceFile } from "../base/files.ts";
import { SHUTDOWN_MS } from "../base/timeouts.ts";
import { type Call, LinkClosed } from "../protocol/link.ts";
import { type GuestApi, hasTrait } from "../protocol/methods.ts";
import { type LogOrigin, logOriginPath } from "../protocol/registry.ts";
import type { Hello } from "../protocol/supervisor.ts";
import type { Guest, GuestServices } from "./guest.ts";
import type { UsedSecrets } from "./secrets/used-secrets.ts";

interface Owner {
  hello: Hello;
  secrets: UsedSecrets;
  services: GuestServices;
  debugLog: { on: boolean };
  ending: Promise<unknown> | undefined;
  end(): Promise<unknown>;
}

/** The guest that an instance has now. There is none during a restart, and its own end is the instance's. */
export class CurrentGuest {
  private guest: Guest | undefined;
  /** Why it ended by itself, or what it left behind. */
  private endedBy: Failure | undefined;

  /** `logs` is the folder of the instances' logs. */
  constructor(
    private readonly instance: Owner,
    private readonly logs: string,
  ) {}

  /** Its replies and failures have their secrets masked. */
  readonly call: Call<GuestApi> = async (method, params, signal) => {
    const { guest } = this;
    const { hello, secrets, ending } = this.instance;
    if (!guest && !ending)
      throw new Failure("backend", `instance ${hello.instance} is restarting`, "Try again in a moment.");
    try {
      if (!guest) throw new LinkClosed();
      const reply = await guest.call(method, params, signal);
      return hasTrait(method, "unmasked") ? reply : secrets.reply(reply);
    } catch (cause) {
      if (!(cause instanceof LinkClosed)) throw secrets.failure(cause);
      await guest?.gone;
      throw this.notRunning();
    }
  };

  /** For a long wait, in which `call`'s pings would wake an idle guest and fill the debug log. Nothing is masked. */
  readonly waitFor: Call<GuestApi> = async (method, params) => {
    if (!this.guest) throw this.notRunning();
    return this.guest.callUnwatched(method, params);
  };

  readonly notify: Guest["notify"] = (method, params) => this.guest?.notify(method, params);

  use(guest: Guest): void {
    this.guest = guest;
    if (this.instance.debugLog.on) guest.notify("setDebug", { on: true });
    guest.gone.then((cause) => {
      if (this.guest !== guest) return;
      if (cause) this.noteEnd(cause);
      return this.instance.end();
    });
  }

  async stop(): Promise<void> {
    const { guest } = this;
    this.guest = undefined;
    if (!guest) return;
    await within(SHUTDOWN_MS.saveProfiles, guest.callUnwatched("stop", {})).catch(dropped("closing the browsers"));
    this.instance.services.tunnels.closeAll();
    await guest.dismiss();
  }

  /** Keeps the first cause, for whoever asks after this process has gone. */
  noteEnd(cause: Failure): void {
    if (this.endedBy) return;
    const { hello, services } = this.instance;
    const { message: error, fix } = cause;
    this.endedBy = cause;
    services.log.append(`glovebox: ${error}. ${fix}\n`);
    const origin: LogOrigin = { ...hello, ended: { error, fix } };
    replaceFile(logOriginPath(this.logs, hello.instance), JSON.stringify(origin));
  }

  notRunning(): Failure {
    const { message, fix = "Start one with launch_app. app_log may say why it ended." } = this.endedBy ?? {};
    const error = `instance ${this.instance.hello.instance} is not running${message ? `: ${message}` : ""}`;
    return new Failure("not-found", error, fix);
  }
}
