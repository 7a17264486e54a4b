import { logDropped } from "../../base/debug.ts";
import { readIfPresent } from "../../base/files.ts";
import { type CookieFile, cookieFile, type StoredCookie } from "../../protocol/logins/formats.ts";

export const formatCookies = (cookies: StoredCookie[], whole: boolean): string =>
  JSON.stringify({ version: 1, whole, cookies } satisfies CookieFile);

/** Undefined where the file is missing, damaged, or of a later release. */
export function readCookieFile(path: string): CookieFile | undefined {
  const text = readIfPresent(path);
  try {
    return text === undefined ? undefined : cookieFile.parse(JSON.parse(text));
  } catch (cause) {
    // A parser's message may quote a cookie.
    logDropped("reading saved cookies", cause instanceof Error ? cause.name : "an error");
    return undefined;
  }
}
