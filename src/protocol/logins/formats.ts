// What a fork is given of its source: the files of its apps' profiles, and its browsers' cookies.
import * as z from "zod/mini";
import { bytes, count, warnings } from "../shapes.ts";

/** Whose logins an instance began with. It has `instance` and `run` where that was running. */
export interface ForkSource {
  name?: string;
  instance?: number;
  run?: string;
  /** Another release may name one that this one lacks. */
  isolation: string;
}

/** They must fit in one message. */
export const LOGIN_LIMITS = { bytes: 128 * 1024 * 1024, files: 20_000, depth: 24 } as const;

/** In a browser's profile: its cookies when they were last seen. Only a fork reads them. */
export const SAVED_COOKIES = "glovebox-session-cookies.json";
/** In a fork's copy of a profile: the cookies that its browser must be given as it first starts. */
export const INHERITED_COOKIES = "glovebox-inherited-cookies.json";

const staysInside = (path: string) => path.split("/").every((part) => !["", ".", ".."].includes(part));

/** `bytes` holds the files' contents, one after the other. Paths are below the instance's profile folder. */
export const logins = z.object({
  files: z
    .array(z.object({ path: z.string().check(z.refine(staysInside)), length: count }))
    .check(z.maxLength(LOGIN_LIMITS.files)),
  bytes: z.optional(bytes),
  warnings,
});
export type Logins = z.infer<typeof logins>;

export interface ProfileFile {
  path: string;
  content: Uint8Array;
}

export const packFiles = (files: ProfileFile[]): Omit<Logins, "warnings"> => ({
  files: files.map(({ path, content }) => ({ path, length: content.length })),
  bytes: Buffer.concat(files.map(({ content }) => content)),
});

export function unpackFiles({ files, bytes = new Uint8Array() }: Omit<Logins, "warnings">): ProfileFile[] {
  let end = 0;
  return files.map(({ path, length }) => {
    end += length;
    return { path, content: bytes.subarray(end - length, end) };
  });
}

const storedCookie = z.object({
  name: z.string(),
  value: z.string(),
  /** With a leading dot, it is sent to subdomains too. */
  domain: z.string(),
  path: z.string(),
  /** In seconds since 1970. A session cookie has none. */
  expires: z.optional(z.number()),
  secure: z.boolean(),
  httpOnly: z.boolean(),
  sameSite: z.optional(z.enum(["Strict", "Lax", "None"])),
  /** The port and the scheme that set it, where the browser binds it to those. */
  sourcePort: z.optional(z.int()),
  sourceScheme: z.optional(z.enum(["Unset", "NonSecure", "Secure"])),
  partitionKey: z.optional(z.object({ topLevelSite: z.string(), hasCrossSiteAncestor: z.boolean() })),
});
export type StoredCookie = z.infer<typeof storedCookie>;

/** The format of both cookie files. With `whole` they are all of the browser's cookies, and else its session's. */
export const cookieFile = z.object({ version: z.literal(1), whole: z.boolean(), cookies: z.array(storedCookie) });
export type CookieFile = z.infer<typeof cookieFile>;
