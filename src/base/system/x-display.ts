import { readFileSync, statSync } from "node:fs";
import { logDropped } from "../debug.ts";

export const COOKIE_SCHEME = "MIT-MAGIC-COOKIE-1";
const ANY_HOST = 0xffff;

export function displayNumber(display: string): number | undefined {
  const number = /:(\d+)(\.\d+)?$/.exec(display)?.[1];
  return number === undefined ? undefined : Number(number);
}

export const xSocketPath = (number: number): string => `/tmp/.X11-unix/X${number}`;
export const xLockPath = (number: number): string => `/tmp/.X${number}-lock`;

/** An Xauthority file that gives one cookie for a display, under any host name. */
export function encodeAuthority(number: number, cookie: Uint8Array): Buffer {
  const counted = (bytes: Uint8Array) => [bytes.length >> 8, bytes.length & 0xff, ...bytes];
  const fields = [Buffer.alloc(0), Buffer.from(String(number)), Buffer.from(COOKIE_SCHEME), cookie];
  return Buffer.from([ANY_HOST >> 8, ANY_HOST & 0xff, ...fields.flatMap(counted)]);
}

/** The cookies that an Xauthority file gives for a display. A cut entry ends the list. */
function decodeAuthority(file: Buffer, number: number): Buffer[] {
  const cookies: Buffer[] = [];
  for (let offset = 2; ; offset += 2) {
    const fields: Buffer[] = [];
    while (fields.length < 4) {
      const end = offset + 2 <= file.length ? offset + 2 + file.readUInt16BE(offset) : Number.POSITIVE_INFINITY;
      if (end > file.length) return cookies;
      fields.push(file.subarray(offset + 2, end));
      offset = end;
    }
    const [, display, scheme, cookie] = fields;
    if (cookie && String(scheme) === COOKIE_SCHEME && ["", String(number)].includes(String(display)))
      cookies.push(cookie);
  }
}

export function readCookies(path: string | undefined, number: number): Buffer[] {
  try {
    return path && statSync(path, { throwIfNoEntry: false })?.isFile()
      ? decodeAuthority(readFileSync(path), number)
      : [];
  } catch (cause) {
    logDropped("reading an X authority file", cause);
    return [];
  }
}
