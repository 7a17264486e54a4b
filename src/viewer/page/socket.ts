import type { PageMessage, Replies, ServerMessage } from "../messages.ts";

const RETRY_MS = 1000;
const LOST = "The connection is lost.";

type Listener<Type extends ServerMessage["type"]> = (
  message: Extract<ServerMessage, { type: Type }>,
  bytes: Uint8Array<ArrayBuffer>,
) => void | Promise<void>;

/** The page's connection to glovebox, which it opens again when it is lost. Each kind of message has one listener. */
export class ViewSocket {
  onClose = () => {};
  private readonly listeners = new Map<string, (message: never, bytes: Uint8Array<ArrayBuffer>) => unknown>();
  private readonly requests = new Map<number, PromiseWithResolvers<never>>();
  private lastId = 0;
  private socket: WebSocket | undefined;

  constructor() {
    this.on("reply", ({ id, value, error }, bytes) => {
      const request = this.requests.get(id);
      this.requests.delete(id);
      if (error === undefined) request?.resolve({ ...value, bytes } as never);
      else request?.reject(new Error(error));
    });
  }

  on<Type extends ServerMessage["type"]>(type: Type, listener: Listener<Type>): void {
    this.listeners.set(type, listener);
  }

  /** Nothing is kept for a later connection: input must arrive now or never. */
  send(message: PageMessage): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  /** Rejects with words that can be shown as they are. */
  async request<Type extends keyof Replies>(
    message: PageMessage & { type: Type },
  ): Promise<Replies[Type] & { bytes: Uint8Array<ArrayBuffer> }> {
    if (this.socket?.readyState !== WebSocket.OPEN) throw new Error(LOST);
    const [id, request] = [++this.lastId, Promise.withResolvers<never>()];
    this.requests.set(id, request);
    this.send({ ...message, id });
    return request.promise;
  }

  connect(): void {
    const socket = new WebSocket(`ws://${location.host}${location.pathname}socket`);
    this.socket = socket;
    socket.binaryType = "arraybuffer";
    // Starting again is the one way to be sure of the pixels after a patch that could not be drawn.
    socket.onmessage = ({ data }) =>
      this.receive(data).catch((cause) => {
        console.error(cause);
        socket.close();
      });
    socket.onclose = () => {
      for (const { reject } of this.requests.values()) reject(new Error(LOST));
      this.requests.clear();
      this.onClose();
      setTimeout(() => this.connect(), RETRY_MS);
    };
  }

  private async receive(data: ArrayBuffer): Promise<void> {
    const end = 8 + new DataView(data).getUint32(0);
    const message = JSON.parse(new TextDecoder().decode(data.slice(8, end)));
    await this.listeners.get(message.type)?.(message as never, new Uint8Array(data, end));
  }
}
