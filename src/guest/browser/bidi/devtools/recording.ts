import type { Network } from "webdriver-bidi-protocol";
import { dropped } from "../../../../base/debug.ts";
import { LAUNCH_MS } from "../../../../base/timeouts.ts";
import { unlessRefused } from "../../errors.ts";
import type { Connection } from "../connection.ts";
import { bytesOf } from "../values.ts";

const MAX_BODY_BYTES = 4_000_000;

/**
 * Has a browser report what its pages log, and keep their requests' bodies. A page can notice the first, since Firefox
 * then reads whatever is logged. So both rest while a person has control.
 */
export class Recording {
  /** What turns each part off again; undefined while they are off. */
  private stops: Promise<((() => Promise<unknown>) | undefined)[]> | undefined;

  constructor(private readonly connection: Connection) {}

  async set(on: boolean): Promise<void> {
    const { stops } = this;
    if (on) {
      this.stops ??= Promise.all([this.hearLogs(), this.keepBodies().catch(dropped("keeping bodies"))]);
      await this.stops;
      return;
    }
    this.stops = undefined;
    await Promise.all((await stops)?.map((stop) => stop?.()) ?? []);
  }

  async readBody(key: string, side: "request" | "response"): Promise<Uint8Array | undefined> {
    const [, request = ""] = key.split(" ");
    const asked = this.connection.send("network.getData", { request, dataType: side as Network.DataType });
    const data = await unlessRefused("reading a body", asked);
    return data && bytesOf(data.bytes);
  }

  private async hearLogs() {
    const { subscription } = await this.connection.send(
      "session.subscribe",
      { events: ["log"] },
      { ms: LAUNCH_MS.window },
    );
    return () => this.connection.send("session.unsubscribe", { subscriptions: [subscription] });
  }

  /** An older Firefox refuses this. */
  private async keepBodies() {
    const dataTypes = ["request", "response"] as [Network.DataType, Network.DataType];
    const wanted = { dataTypes, maxEncodedDataSize: MAX_BODY_BYTES };
    const { collector } = await this.connection.send("network.addDataCollector", wanted);
    return () => this.connection.send("network.removeDataCollector", { collector });
  }
}
