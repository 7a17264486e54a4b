import { rmSync } from "node:fs";
import { dropped } from "../../base/debug.ts";
import { Failure, messageOf } from "../../base/errors.ts";
import { replaceFile } from "../../base/files.ts";
import type { Entry } from "../../protocol/registry.ts";
import type { Hello, InstanceSpec, Resumption } from "../../protocol/supervisor.ts";
import type { Gateway } from "../../runtimes/network/gateway.ts";
import { RECORD_VERSION, type RemoteRecord, recordPath } from "../../runtimes/remote-records.ts";
import type { GuestPlace, RemoteDesktop, RemoteRuntime } from "../../runtimes/runtime.ts";
import type { Control } from "../control.ts";
import type { GuestHost, GuestServices } from "../guest.ts";
import type { UsedSecrets } from "../secrets/used-secrets.ts";
import { type Attachment, RemoteGuest } from "./remote-guest.ts";
import { newKey, seal, unseal } from "./sealing.ts";

/** The instance, as far as it must be carried over to another link or another supervisor. */
interface Resumable {
  hello: Hello;
  secrets: UsedSecrets;
  network: Pick<Gateway, "state">;
  control: Pick<Control, "holder">;
  debugLog: { on: boolean };
}

/** Guests on another machine, and the record from which another supervisor can take over. */
export class RemoteHost implements GuestHost {
  readonly place: GuestPlace;
  private readonly path: string;
  private readonly pass: string;
  /** Unknown to a supervisor that has taken over, until it reaches the guest. */
  private key: string | undefined;
  private desktop: Promise<RemoteDesktop> | undefined;
  private address: unknown;
  private discarded = false;

  constructor(
    private readonly runtime: RemoteRuntime,
    private readonly spec: InstanceSpec,
    entry: Entry,
    private readonly instance: Resumable,
  ) {
    this.place = runtime.prepare(spec);
    this.path = recordPath(spec.folders, entry);
    this.pass = spec.resume?.pass ?? newKey();
    this.key = spec.resume ? undefined : newKey();
  }

  async open(services: GuestServices, signal?: AbortSignal): Promise<RemoteGuest> {
    const { runtime, spec, pass, key } = this;
    if (!key) throw new Failure("backend", "the instance has not been reached yet", "Close it, and launch again.");
    this.desktop ??= runtime.create(spec, signal);
    const desktop = await this.desktop;
    this.address = desktop.address;
    return this.attachTo(desktop, services, { pass, key });
  }

  /** The guest that an earlier supervisor left. It need not be in reach yet. */
  reopen(services: GuestServices, { address, sealed }: Resumption): RemoteGuest {
    const { runtime, spec, pass, instance } = this;
    this.address = address;
    const desktop = runtime.find(spec, address);
    this.desktop = Promise.resolve(desktop);
    const prepare = ({ key }: { key: string }) => {
      if (this.key) return;
      try {
        instance.secrets.restore(unseal(key, sealed));
      } catch (cause) {
        throw new Failure("refused", `its secrets could not be masked again: ${messageOf(cause)}`, "Launch again.");
      }
      this.key = key;
    };
    return this.attachTo(desktop, services, { pass, prepare });
  }

  /** Until this is true, a supervisor that has taken over does not know what to mask. */
  get knowsSecrets(): boolean {
    return this.key !== undefined;
  }

  maintain(): void {
    this.runtime.maintain(this.spec.settings).catch(dropped("preparing for the next launch"));
  }

  /** Brings the record up to date. It throws where that fails, since a secret or a rule would be forgotten. */
  save(): void {
    const { hello, secrets, network } = this.instance;
    if (!hello.display || this.discarded) return;
    const { resume, ...spec } = this.spec;
    const { rules, cable } = network.state();
    const record: RemoteRecord = {
      version: RECORD_VERSION,
      spec,
      display: hello.display,
      address: this.address,
      pass: this.pass,
      network: { rules, pulled: cable === "pulled" },
      sealed: this.key ? seal(this.key, secrets.state()) : (resume?.sealed ?? ""),
    };
    replaceFile(this.path, JSON.stringify(record));
  }

  /** From now on, no other supervisor takes the instance up. */
  forget(): void {
    this.discarded = true;
    rmSync(this.path, { force: true });
  }

  async discard(): Promise<void> {
    const desktop = await this.desktop?.catch(dropped("making the desktop, which the launch has reported"));
    await desktop?.discard().catch((cause) => {
      const { message, fix } = Failure.from(cause);
      throw new Failure("backend", `its desktop could not be removed, and may run until it is idle: ${message}`, fix);
    });
  }

  private attachTo(desktop: RemoteDesktop, services: GuestServices, attachment: Attachment): RemoteGuest {
    const { hello, control, debugLog } = this.instance;
    // The guest may have missed a change of these.
    const attached = () => {
      guest.notify("setDebug", { on: debugLog.on });
      if (hello.display) guest.notify("setControl", { person: control.holder() !== "agent" });
    };
    const guest = new RemoteGuest(desktop, services, { ...attachment, attached });
    return guest;
  }
}
