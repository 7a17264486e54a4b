import type { Network } from "webdriver-bidi-protocol";
import { dropped } from "../../../base/debug.ts";
import type { StoredCookie } from "../../../protocol/logins/formats.ts";
import type { CookieStore } from "../driver.ts";
import type { Connection } from "./connection.ts";

const SAME_SITE = ["Strict", "Lax", "None"] as const;

const fromBidi = ({ name, value, domain, path, secure, httpOnly, expiry, sameSite }: Network.Cookie): StoredCookie => ({
  ...{ name, domain, path, secure, httpOnly },
  value: value.type === "string" ? value.value : Buffer.from(value.value, "base64").toString(),
  expires: expiry,
  sameSite: SAME_SITE.find((one) => one.toLowerCase() === sameSite),
});

/** BiDi does not say which site's partition a cookie lies in, so one that is added lies in none. */
export const cookieStore = (connection: () => Promise<Connection>): CookieStore => ({
  all: async () => (await (await connection()).send("storage.getCookies", {})).cookies.map(fromBidi),
  async clear() {
    await (await connection()).send("storage.deleteCookies", {});
  },
  async add(cookies) {
    const connected = await connection();
    const set = ({ name, value, domain, path, secure, httpOnly, expires, sameSite }: StoredCookie) =>
      connected.send("storage.setCookie", {
        cookie: {
          ...{ name, domain, path, secure, httpOnly },
          value: { type: "string", value },
          expiry: expires && Math.floor(expires),
          sameSite: sameSite?.toLowerCase() as Network.SameSite | undefined,
        },
      });
    await Promise.all(cookies.map((one) => set(one).catch(dropped("setting a cookie"))));
  },
});
