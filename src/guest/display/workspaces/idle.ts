import type { Extensions } from "x11";
import { type Connection, replyTo } from "../x11/connection.ts";

/** Makes a function that tells for how many milliseconds no key has been pressed and the pointer has not been used. */
export function idleTimer(x: Connection): () => Promise<number> {
  let saver: Extensions["screen-saver"] | undefined;
  return async () => {
    // Loaded only here, so that a display without the extension serves for all else.
    saver ??= await replyTo<Extensions["screen-saver"]>((done) => x.client.require("screen-saver", done));
    return (await replyTo<{ idle: number }>((done) => saver?.QueryInfo(x.root, done))).idle;
  };
}
