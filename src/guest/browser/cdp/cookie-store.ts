import { dropped } from "../../../base/debug.ts";
import { LAUNCH_MS } from "../../../base/timeouts.ts";
import type { CookieStore } from "../driver.ts";
import type { Connection } from "./connection.ts";

export const cookieStore = (connection: Connection): CookieStore => ({
  async all() {
    // A fork asks a browser that is still starting.
    const { cookies } = await connection.send("Storage.getCookies", {}, { ms: LAUNCH_MS.window });
    // A cookie of an opaque partition belongs to one frame, and ends with it.
    return cookies
      .filter(({ partitionKeyOpaque }) => !partitionKeyOpaque)
      .map(({ name, value, domain, path, secure, httpOnly, sameSite, ...rest }) => ({
        ...{ name, value, domain, path, secure, httpOnly, sameSite },
        expires: rest.session ? undefined : rest.expires,
        sourcePort: rest.sourcePort,
        // It sets no secure cookie for an insecure scheme, though localhost may have done so.
        sourceScheme: secure ? undefined : rest.sourceScheme,
        partitionKey: rest.partitionKey,
      }));
  },
  async clear() {
    await connection.send("Storage.clearCookies", {});
  },
  async add(cookies) {
    // One at a time, since a list is refused whole for one cookie's fault.
    await Promise.all(
      cookies.map((one) =>
        connection.send("Storage.setCookies", { cookies: [one] }).catch(dropped("setting a cookie")),
      ),
    );
  },
});
