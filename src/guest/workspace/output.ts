import type { Printed } from "../../protocol/workspace.ts";

/** More than a result holds, at each end. */
const KEPT_BYTES = 64 * 1024;

/** The start and the end of a stream, however long it is. */
export class Output {
  private head = Buffer.alloc(0);
  private tail = Buffer.alloc(0);
  private bytes = 0;

  add(chunk: Buffer): void {
    const room = KEPT_BYTES - this.head.length;
    if (room > 0) this.head = Buffer.concat([this.head, chunk.subarray(0, room)]);
    this.tail = Buffer.concat([this.tail, chunk.subarray(room).subarray(-KEPT_BYTES)]).subarray(-KEPT_BYTES);
    this.bytes += chunk.length;
  }

  printed(): Printed {
    const { head, tail, bytes } = this;
    if (bytes > head.length + tail.length) return { head: String(head), tail: String(tail), bytes };
    return { head: String(Buffer.concat([head, tail])), tail: "", bytes };
  }
}
