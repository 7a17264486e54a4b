// Firefox's framing, for its DevTools and for our bridge alike: a length in bytes, a colon, and that much JSON.
import type { Readable, Writable } from "node:stream";

export function writePacket(output: Writable, packet: object): void {
  const json = JSON.stringify(packet);
  output.write(`${Buffer.byteLength(json)}:${json}`);
}

/** Firefox is trusted to send what its protocol says. */
export function readPackets<Packet>(input: Readable, receive: (packet: Packet) => void): void {
  let parts: Buffer[] = [];
  /** How many bytes have come, and how many must have before it is worth looking at them. */
  let [held, needed] = [0, 0];
  input.on("data", (chunk: Buffer) => {
    parts.push(chunk);
    held += chunk.length;
    if (held < needed) return;
    let rest = Buffer.concat(parts);
    for (;;) {
      const colon = rest.indexOf(":");
      needed = colon < 0 ? rest.length + 1 : colon + 1 + Number(rest.toString("latin1", 0, colon));
      if (rest.length < needed) break;
      receive(JSON.parse(rest.toString("utf8", colon + 1, needed)));
      rest = rest.subarray(needed);
    }
    [parts, held] = [[rest], rest.length];
  });
}
