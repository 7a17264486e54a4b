import { hash, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";

export type Refusal = [status: number, message: string];

/**
 * Keeps web pages out. One that rebinds its own name to this address still sends that name as the host, so only
 * addresses and `names` pass; one that calls from elsewhere sends its origin.
 */
export function checkOrigin({ host = "", origin }: IncomingHttpHeaders, names: string[]): Refusal | undefined {
  const [, name = ""] = /^(\[[\da-f:.]+\]|[\w.-]+)(:\d+)?$/.exec(host.toLowerCase()) ?? [];
  if (!isIP(name.replace(/^\[|\]$/g, "")) && !names.includes(name))
    return [403, "This Host is not served. Use the address, or start glovebox with --server-name."];
  if (origin !== undefined && URL.parse(origin)?.host !== host.toLowerCase())
    return [403, "Requests from another origin are refused."];
  return undefined;
}

export const BAD_TOKEN: Refusal = [
  401,
  "Send the token in the header `Authorization: Bearer TOKEN`. An instance's token ends with its instance, or when it is revoked.",
];

export const bearerOf = ({ authorization = "" }: IncomingHttpHeaders): string =>
  /^Bearer +(\S+)$/i.exec(authorization)?.[1] ?? "";

export const isSameToken = (given: string, token: string): boolean =>
  timingSafeEqual(hash("sha256", given, "buffer"), hash("sha256", token, "buffer"));
