import { hash, randomBytes } from "node:crypto";
import { Failure } from "../base/errors.ts";
import type { Transfer } from "./transfers.ts";

const VALID_MS = 60_000;
const MAX_WAITING = 32;

/**
 * Addresses that each serve one transfer, once. A browser keeps a download's address in its history, and often in the
 * file's attributes, so that must not hold the link's token.
 */
export class Tickets {
  private readonly waiting = new Map<string, Transfer>();

  issue(transfer: Transfer): string {
    if (this.waiting.size >= MAX_WAITING)
      throw new Failure("refused", `${MAX_WAITING} transfers have yet to begin`, "Try again in a minute.");
    const ticket = randomBytes(24).toString("hex");
    const key = hash("sha256", ticket);
    this.waiting.set(key, transfer);
    setTimeout(() => this.waiting.delete(key), VALID_MS).unref();
    return `/file/${ticket}`;
  }

  redeem(method: string | undefined, path: string): Transfer | undefined {
    const key = hash("sha256", /^\/file\/(\w+)$/.exec(path)?.[1] ?? "");
    const transfer = this.waiting.get(key);
    if (transfer?.method !== method) return undefined;
    this.waiting.delete(key);
    return transfer;
  }
}
