import { randomInt } from "node:crypto";
import { connect, type Socket } from "node:net";
import { within } from "../../base/deadline.ts";
import { logDropped } from "../../base/debug.ts";
import { errno, Failure, quote } from "../../base/errors.ts";
import { canonicalName, formatHost, type Host, isPort } from "../../base/hosts.ts";
import type { Handlers } from "../../protocol/link.ts";
import { MAX_PIECE_BYTES, type TunnelApi } from "../../protocol/network.ts";
import type { Allowlist } from "./allowlist.ts";

const MAX_TUNNELS = 512;
const CONNECT_MS = 20_000;
/** A broken IPv6 route must not hold up the address after it for long. */
const NEXT_ADDRESS_MS = 2000;

interface Tunnel {
  target: Required<Host>;
  address: string;
  socket: Socket;
  pieces: AsyncIterator<Buffer>;
  reading?: boolean;
}

/** Resolves to the socket, or to why there is none. */
async function dialAddress(host: string, port: number, ms: number): Promise<Socket | string> {
  const socket = connect({ host, port, noDelay: true });
  const settled = new Promise<Socket | string>((resolve) => {
    socket
      .once("connect", () => resolve(socket))
      .on("error", (cause) => {
        logDropped("using a connection to a host", cause);
        resolve(errno(cause) ?? cause.message);
      });
  });
  const outcome = await within(ms, settled, () => "ETIMEDOUT");
  if (outcome !== socket) socket.destroy();
  return outcome;
}

/** The connections that a guest has opened through its supervisor. Nothing that the guest asks for is trusted. */
export class Tunnels {
  private readonly open = new Map<number, Tunnel>();
  private connecting = 0;
  /** A guest that outlives its supervisor may still name the connections of the earlier one. */
  private lastId = randomInt(2 ** 40);

  constructor(private readonly allowlist: Allowlist) {}

  readonly handlers: Handlers<TunnelApi> = {
    connect: async ({ host, port }, signal) => {
      const name = typeof host === "string" && canonicalName(host);
      if (!name || !isPort(port)) throw new Failure("usage", `${quote(host)} is not a host`, "Check the address.");
      if (this.open.size + this.connecting >= MAX_TUNNELS)
        throw new Failure("backend", `${MAX_TUNNELS} connections are open already`, "Close some.");
      this.connecting++;
      try {
        return { id: await this.connect({ name, port }, signal) };
      } finally {
        this.connecting--;
      }
    },
    receive: async ({ id }) => {
      const tunnel = this.find(id);
      if (tunnel.reading) throw new Failure("usage", "a read is under way", "Wait for it.");
      tunnel.reading = true;
      const { value } = await tunnel.pieces.next();
      tunnel.reading = false;
      return { bytes: value };
    },
    send: async ({ id, bytes }) => {
      const { socket } = this.find(id);
      if (!(bytes instanceof Uint8Array)) socket.end();
      else if (socket.writableLength + bytes.length > 2 * MAX_PIECE_BYTES) this.close(id);
      else await new Promise((resolve) => socket.write(bytes, resolve));
      return {};
    },
    disconnect: ({ id }) => {
      this.close(id);
      return {};
    },
  };

  /** Cuts the connections that the rules no longer permit. */
  closeDenied(): void {
    for (const [id, { target, address }] of this.open) if (!this.allowlist.permits(target, address)) this.close(id);
  }

  closeAll(): void {
    for (const id of this.open.keys()) this.close(id);
  }

  private async connect(target: Required<Host>, signal: AbortSignal): Promise<number> {
    const addresses = await this.allowlist.resolve(target);
    let first: string | undefined;
    for (const address of addresses) {
      this.allowlist.requireCable();
      const socket = await dialAddress(
        address,
        target.port,
        address === addresses.at(-1) ? CONNECT_MS : NEXT_ADDRESS_MS,
      );
      if (typeof socket === "string") {
        first ??= socket;
        continue;
      }
      const id = ++this.lastId;
      this.open.set(id, { target, address, socket, pieces: socket[Symbol.asyncIterator]() });
      // The rules may have changed, or the guest gone, while it was connecting.
      if (signal.aborted || !this.allowlist.permits(target, address)) this.close(id);
      return id;
    }
    throw new Failure("backend", `${formatHost(target)} cannot be reached: ${first}`, "Check that its server runs.");
  }

  private find(id: number): Tunnel {
    const tunnel = this.open.get(id);
    if (!tunnel) throw new Failure("not-found", "the connection is closed", "Connect again.");
    return tunnel;
  }

  private close(id: number): void {
    this.open.get(id)?.socket.destroy();
    this.open.delete(id);
  }
}
