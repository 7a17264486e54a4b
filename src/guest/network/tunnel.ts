import { connect } from "node:net";
import { Duplex } from "node:stream";
import { dropped, logDropped } from "../../base/debug.ts";
import { errno } from "../../base/errors.ts";
import { isLocalhost, unbracketed } from "../../base/hosts.ts";
import type { Call } from "../../protocol/link.ts";
import { MAX_PIECE_BYTES, type TunnelApi } from "../../protocol/network.ts";

/** Undefined where nothing listens there. */
function dialInside(host: string, port: number): Promise<Duplex | undefined> {
  return new Promise((resolve) => {
    const socket = connect({ host, port, noDelay: true });
    socket
      .once("connect", () => resolve(socket))
      .on("error", (cause) => {
        if (errno(cause) !== "ECONNREFUSED") logDropped("using a server inside the instance", cause);
        resolve(undefined);
      });
  });
}

/** A connection to a host. A loopback address is a server inside the instance where one listens, else the machine's. */
export async function openTunnel(call: Call<TunnelApi>, host: string, port: number): Promise<Duplex> {
  const loopback = /^(127\.[\d.]+|\[::1\])$/.test(host) ? [unbracketed(host)] : [];
  for (const address of isLocalhost(host) ? ["127.0.0.1", "::1"] : loopback) {
    const inside = await dialInside(address, port);
    if (inside) return inside;
  }
  const { id } = await call("connect", { host, port });
  const send = async (bytes: Buffer) => {
    for (let at = 0; at < bytes.length; at += MAX_PIECE_BYTES)
      await call("send", { id, bytes: bytes.subarray(at, at + MAX_PIECE_BYTES) });
  };
  return new Duplex({
    read() {
      call("receive", { id }).then(
        ({ bytes }) => this.push(bytes ?? null),
        (cause) => this.destroy(cause),
      );
    },
    write: (bytes, _, done) => void send(bytes).then(() => done(), done),
    final: (done) => void call("send", { id }).then(() => done(), done),
    destroy(cause, done) {
      call("disconnect", { id }).catch(dropped("closing a tunnel"));
      done(cause);
    },
  });
}
