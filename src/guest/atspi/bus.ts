import dbus, { ConnectionClosedError, DBusError, type Message, type MessageBus, TimeoutError } from "dbus-native";
import { within } from "../../base/deadline.ts";
import { dropped, logDropped } from "../../base/debug.ts";
import { messageOf } from "../../base/errors.ts";
import { FROZEN_MS } from "../../base/timeouts.ts";
import { AppFrozen, meansAbsent, TreeUnavailable } from "./errors.ts";
import { stateBits } from "./roles.ts";

const MAX_IN_FLIGHT = 200;
/** The longest that a call waits while its app answers others. */
const QUEUED_MS = 2 * FROZEN_MS.accessibleApp;
const PREFIX = "org.a11y.atspi";
const DAEMON = "org.freedesktop.DBus";
const REGISTRY = `${PREFIX}.Registry`;
const ROOT_PATH = "/org/a11y/atspi/accessible/root";
const RESTART = "If it lasts, run `glovebox restart` on this instance.";

/** An accessible object: its app's name on the bus, and its path there. */
export type Ref = [app: string, path: string];

export const isNull = (ref: Ref | undefined): boolean => !ref?.[0] || ref[1].endsWith("/null");

const isSilence = (cause: unknown) => cause instanceof AppFrozen || cause instanceof TimeoutError;

export function connect(busAddress: string): MessageBus {
  const bus = dbus.createClient({ busAddress, fdTransport: false, plainValues: true });
  bus.connection.on("error", dropped("talking to a D-Bus daemon"));
  return bus;
}

/**
 * One connection to the accessibility bus. A call to an object that has gone, or lacks the interface, gives undefined.
 * So does one that the app answers with another error, which is also kept for `faultSince`.
 */
export class AccessibilityBus {
  private readonly waiting: (() => void)[] = [];
  private inFlight = 0;
  /** The process behind each connection to the bus, by its unique name. */
  private readonly peers = new Map<string, Promise<number | undefined>>();
  private readonly answeredAt = new Map<string, number>();
  private readonly faults = new Map<string, { at: number; fault: string }>();

  /**
   * `link` is the connection, or why there is none. `cutOff` outlives it, and gets the processes that were on a bus
   * when it or its registry died: most toolkits never register again.
   */
  constructor(
    private link: MessageBus | TreeUnavailable,
    readonly cutOff: Set<number>,
  ) {}

  get open(): boolean {
    return !(this.link instanceof TreeUnavailable);
  }

  /** Connects, and follows who comes and goes. This runs before the first app starts. */
  static async connect(address: string, cutOff: Set<number>): Promise<AccessibilityBus> {
    const link = connect(address);
    const bus = new AccessibilityBus(link, cutOff);
    for (const event of ["end", "close"]) link.connection.on(event, () => bus.died());
    link.connection.on("message", ({ sender, member, body: [name, , owner] = [] }: Message) => {
      if (sender === DAEMON && member === "NameOwnerChanged") bus.ownerChanged(String(name), owner !== "");
    });
    await link.addMatch(`type='signal',sender='${DAEMON}',member='NameOwnerChanged'`);
    return bus;
  }

  /** Has the apps send an event whenever one of their windows gets the focus, for as long as this connection lasts. */
  async onWindowActivated(listener: (window: Ref) => void): Promise<void> {
    const { link } = this;
    if (link instanceof TreeUnavailable) throw link;
    const events = `${PREFIX}.Event.Window`;
    link.connection.on("message", ({ sender, path, interface: name, member }: Message) => {
      if (name === events && member === "Activate" && sender && path) listener([sender, path]);
    });
    await link.addMatch(`type='signal',interface='${events}',member='Activate'`);
    await this.call([REGISTRY, "/org/a11y/atspi/registry"], "Registry.RegisterEvent", "s", "window:activate");
  }

  /** The root object of each app that has registered. */
  async roots(): Promise<Ref[]> {
    const ask = { destination: REGISTRY, path: ROOT_PATH, interface: `${PREFIX}.Accessible`, member: "GetChildren" };
    try {
      return await this.send<Ref[]>(ask);
    } catch (cause) {
      if (cause instanceof TreeUnavailable) throw cause;
      const how = isSilence(cause) ? "does not answer" : `failed (${messageOf(cause)})`;
      throw new TreeUnavailable(`the accessibility bus or its registry ${how}`, RESTART);
    }
  }

  call<T>([destination, path]: Ref, method: string, signature?: string, ...body: unknown[]): Promise<T | undefined> {
    const [name, member = ""] = method.split(".");
    const scope = name === "Properties" ? DAEMON : PREFIX;
    return this.invoke({
      destination,
      path,
      interface: `${scope}.${name}`,
      member,
      ...(signature && { signature, body }),
    });
  }

  get<T>(ref: Ref, property: string): Promise<T | undefined> {
    const [name, member] = property.split(".");
    return this.call(ref, "Properties.Get", "ss", `${PREFIX}.${name}`, member);
  }

  /** An object's state set, for `has`. One that has gone has no states. */
  async states(ref: Ref | undefined): Promise<number> {
    return stateBits(ref && (await this.call<number[]>(ref, "Accessible.GetState")));
  }

  async setValue(ref: Ref, value: number): Promise<void> {
    await this.call(ref, "Properties.Set", "ssv", `${PREFIX}.Value`, "CurrentValue", ["d", value]);
  }

  /** Undefined once the app has left the bus. */
  pidOf(app: string): Promise<number | undefined> {
    return this.invoke({
      destination: DAEMON,
      path: "/org/freedesktop/DBus",
      interface: DAEMON,
      member: "GetConnectionUnixProcessID",
      signature: "s",
      body: [app],
    });
  }

  /** The app's last unexpected error, if it came after `time`, as `performance.now()` counts. */
  faultSince(app: string, time: number): string | undefined {
    const last = this.faults.get(app);
    return last && last.at >= time ? last.fault : undefined;
  }

  private ownerChanged(name: string, owned: boolean): void {
    if (name === REGISTRY && !owned) this.cutOffPeers();
    else if (!owned) for (const kept of [this.peers, this.faults, this.answeredAt]) kept.delete(name);
    else if (name.startsWith(":")) this.peers.set(name, this.pidOf(name).catch(dropped("asking for an app's process")));
  }

  private cutOffPeers(): void {
    for (const peer of this.peers.values()) peer.then((pid) => pid && this.cutOff.add(pid));
  }

  private died(): TreeUnavailable {
    this.link = new TreeUnavailable("the accessibility bus died", "It is started again: launch the app again.");
    this.cutOffPeers();
    return this.link;
  }

  private async invoke<T>(message: Message & { destination: string }): Promise<T | undefined> {
    try {
      return await this.send<T>(message);
    } catch (cause) {
      if (cause instanceof TreeUnavailable) throw cause;
      if (isSilence(cause)) throw new AppFrozen();
      if (meansAbsent(cause)) return undefined;
      // The error's name and not its message, which is the app's own text.
      const fault = `its app answered ${message.member} with ${cause instanceof DBusError ? cause.dbusName : "an error"}`;
      this.faults.set(message.destination, { at: performance.now(), fault });
      logDropped(`calling ${message.interface}.${message.member} on an app`, cause);
      return undefined;
    }
  }

  /** A call waits behind all the others to its app. So an app is frozen only once it answers none of them. */
  private async unlessSilent<T>(app: string, call: PromiseLike<T>): Promise<T> {
    const sent = performance.now();
    const left = () => Math.max(sent, this.answeredAt.get(app) ?? 0) + FROZEN_MS.accessibleApp - performance.now();
    const answered = Promise.resolve(call).then((reply) => {
      this.answeredAt.set(app, performance.now());
      return { reply };
    });
    while (left() > 0) {
      const answer = await within(left(), answered);
      if (answer) return answer.reply;
    }
    throw new AppFrozen();
  }

  private async send<T>(message: Message): Promise<T> {
    if (this.inFlight >= MAX_IN_FLIGHT) await new Promise<void>((resolve) => this.waiting.push(resolve));
    else this.inFlight++;
    try {
      if (this.link instanceof TreeUnavailable) throw this.link;
      return await this.unlessSilent(message.destination ?? "", this.link.invoke<T>(message, { timeout: QUEUED_MS }));
    } catch (cause) {
      throw cause instanceof ConnectionClosedError ? this.died() : cause;
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.inFlight--;
    }
  }
}
