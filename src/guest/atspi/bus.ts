import dbus, { type MessageBus } from "dbus-native";
import { within } from "../../base/deadline.ts";
import { Failure } from "../../base/errors.ts";

const ANSWER_MS = 2500;
const MAX_IN_FLIGHT = 200;
const PREFIX = "org.a11y.atspi";

/** An accessible object: its app's name on the bus, and its path there. */
export type Ref = [app: string, path: string];

export const REGISTRY: Ref = [`${PREFIX}.Registry`, "/org/a11y/atspi/accessible/root"];
export const isNull = (ref: Ref | undefined): boolean => !ref?.[0] || ref[1].endsWith("/null");

export class AppFrozen extends Failure {
  constructor() {
    const error = `the app is frozen: it has not answered for ${ANSWER_MS / 1000} s`;
    super("backend", error, 'Wait and look again, or end it with manage_window(action="kill").');
  }
}

function connect(busAddress: string): MessageBus {
  const bus = dbus.createClient({ busAddress, fdTransport: false, plainValues: true });
  bus.connection.on("error", () => {});
  return bus;
}

/** The accessibility bus. An object that has gone, or lacks an interface, answers undefined. */
export class AccessibilityBus {
  private readonly waiting: (() => void)[] = [];
  private inFlight = 0;
  readonly closed: Promise<unknown>;
  open = true;

  private constructor(private readonly bus: MessageBus) {
    this.closed = new Promise((resolve) => bus.connection.on("close", resolve));
    for (const event of ["end", "close"]) bus.connection.on(event, () => (this.open = false));
  }

  /** Undefined where at-spi2-core is not installed. Qt looks for the bus only once, so this runs before the first app. */
  static async open(sessionAddress: string): Promise<AccessibilityBus | undefined> {
    const session = connect(sessionAddress);
    const ask = { destination: "org.a11y.Bus", path: "/org/a11y/bus", interface: "org.a11y.Bus", member: "GetAddress" };
    const address = await within(
      10_000,
      Promise.resolve(session.invoke<string>(ask)).catch(() => undefined),
    );
    session.connection.end();
    return address ? new AccessibilityBus(connect(address)) : undefined;
  }

  call<T>([destination, path]: Ref, method: string, signature?: string, ...body: unknown[]): Promise<T | undefined> {
    const [name, member = ""] = method.split(".");
    const scope = name === "Properties" ? "org.freedesktop.DBus" : PREFIX;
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

  async setValue(ref: Ref, value: number): Promise<void> {
    await this.call(ref, "Properties.Set", "ssv", `${PREFIX}.Value`, "CurrentValue", ["d", value]);
  }

  pidOf(app: string): Promise<number | undefined> {
    const daemon = "org.freedesktop.DBus";
    const path = "/org/freedesktop/DBus";
    return this.invoke({
      destination: daemon,
      path,
      interface: daemon,
      member: "GetConnectionUnixProcessID",
      signature: "s",
      body: [app],
    });
  }

  private async invoke<T>(message: Parameters<MessageBus["invoke"]>[0]): Promise<T | undefined> {
    if (this.inFlight >= MAX_IN_FLIGHT) await new Promise<void>((resolve) => this.waiting.push(resolve));
    else this.inFlight++;
    try {
      return await this.bus.invoke<T>(message, { timeout: ANSWER_MS });
    } catch (cause) {
      if ((cause as Error).name === "TimeoutError") throw new AppFrozen();
      return undefined;
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.inFlight--;
    }
  }
}
