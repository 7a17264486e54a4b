import type { Socket } from "node:net";
import type * as Bidi from "webdriver-bidi-protocol";
import { within } from "../../../base/deadline.ts";
import { dropped, timed } from "../../../base/debug.ts";
import type { BridgeCommands, BridgeEvents } from "../../../injected/firefox/parent.ts";
import { PageFrozen, ProtocolError } from "../errors.ts";
import { readPackets, writePacket } from "./packets.ts";

type Commands = Bidi.Commands & {
  [Name in keyof BridgeCommands as `glovebox:bridge.${Name}`]: {
    params: Parameters<BridgeCommands[Name]>[0];
    returnType: Awaited<ReturnType<BridgeCommands[Name]>>;
  };
};
export type BidiEvent =
  | Bidi.EventData
  | {
      [Name in keyof BridgeEvents]: { method: `glovebox:bridge.${Name}`; params: BridgeEvents[Name] };
    }[keyof BridgeEvents];
type Message =
  | ({ type: "event" } & BidiEvent)
  | { type: "success"; id: number; result: unknown }
  | { type: "error"; id: number; error: string; message: string };

export interface SendOptions {
  /** How long to wait for the answer. */
  ms?: number;
  /** Shown in the debug log after the method's name. Never an argument's value. */
  label?: string;
}

const DEFAULT_MS = 10_000;

/** WebDriver BiDi, with the commands and events that injected/firefox/parent.ts adds to it. */
export class Connection {
  private readonly pending = new Map<number, PromiseWithResolvers<unknown>>();
  private lastId = 0;
  open = true;

  constructor(
    private readonly socket: Socket,
    onEvent: (event: BidiEvent) => void,
  ) {
    readPackets<Message>(socket, (message) => {
      if (message.type === "event") onEvent(message);
      else if (message.type === "success") this.pending.get(message.id)?.resolve(message.result);
      else this.pending.get(message.id)?.reject(new ProtocolError(message.message || message.error));
    });
    socket.on("error", dropped("using the BiDi socket")).on("close", () => {
      this.open = false;
      for (const { reject } of this.pending.values()) reject(new ProtocolError("the browser has closed"));
    });
  }

  send<Name extends keyof Commands>(
    method: Name,
    params: Commands[Name]["params"],
    { ms = DEFAULT_MS, label }: SendOptions = {},
  ): Promise<Commands[Name]["returnType"]> {
    // The browser is trusted to answer as its protocol says.
    return timed(`bidi ${method}${label ? ` ${label}` : ""}`, () => this.request(method, params, ms)) as Promise<
      Commands[Name]["returnType"]
    >;
  }

  private async request(method: string, params: unknown, ms: number): Promise<unknown> {
    if (!this.open) throw new ProtocolError("the browser has closed");
    const id = ++this.lastId;
    const answer = Promise.withResolvers<unknown>();
    this.pending.set(id, answer);
    writePacket(this.socket, { id, method, params });
    return within(ms, answer.promise, () => {
      throw new PageFrozen(ms);
    }).finally(() => this.pending.delete(id));
  }
}
