import { Failure } from "../base/errors.ts";

/** On the wire: the two lengths as 32-bit big-endian integers, then JSON, then raw bytes. */
const HEADER_BYTES = 8;
export const MAX_JSON_BYTES = 32 * 1024 * 1024;
/** Holds a frame of the largest display, 8192x4320. */
export const MAX_RAW_BYTES = 144 * 1024 * 1024;

export interface Packet {
  body: unknown;
  bytes?: Uint8Array;
}

function checkSizes(json: number, raw: number): void {
  if (json <= MAX_JSON_BYTES && raw <= MAX_RAW_BYTES) return;
  throw new Failure(
    "backend",
    `a message of ${json} bytes of JSON and ${raw} raw bytes passes the limits of ${MAX_JSON_BYTES} and ${MAX_RAW_BYTES}`,
    "Send less at once.",
  );
}

export function encodePacket({ body, bytes }: Packet): Uint8Array[] {
  const json = JSON.stringify(body);
  const length = Buffer.byteLength(json);
  checkSizes(length, bytes?.length ?? 0);
  const head = Buffer.allocUnsafe(HEADER_BYTES + length);
  head.writeUInt32BE(length, 0);
  head.writeUInt32BE(bytes?.length ?? 0, 4);
  head.write(json, HEADER_BYTES);
  return bytes?.length ? [head, bytes] : [head];
}

/** Cuts a byte stream into packets. Throws on the first one that is oversized or not JSON. */
export class PacketReader {
  private part = Buffer.alloc(HEADER_BYTES);
  private filled = 0;
  /** Set while `part` is a packet's payload rather than its header. */
  private jsonLength: number | undefined;

  *read(chunk: Uint8Array): Generator<Packet> {
    for (let offset = 0; offset < chunk.length || this.filled === this.part.length; ) {
      const taken = chunk.subarray(offset, offset + this.part.length - this.filled);
      this.part.set(taken, this.filled);
      this.filled += taken.length;
      offset += taken.length;
      if (this.filled < this.part.length) return;
      const { part, jsonLength } = this;
      this.filled = 0;
      if (jsonLength === undefined) {
        this.jsonLength = part.readUInt32BE(0);
        checkSizes(this.jsonLength, part.readUInt32BE(4));
        this.part = Buffer.allocUnsafe(this.jsonLength + part.readUInt32BE(4));
      } else {
        this.jsonLength = undefined;
        this.part = Buffer.alloc(HEADER_BYTES);
        const body = JSON.parse(part.toString("utf8", 0, jsonLength));
        yield part.length > jsonLength ? { body, bytes: part.subarray(jsonLength) } : { body };
      }
    }
  }
}
