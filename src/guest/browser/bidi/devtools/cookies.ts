import { isIP } from "node:net";
import type { Network } from "webdriver-bidi-protocol";
import { type Cookie, SAME_SITE } from "../../../../protocol/devtools.ts";
import type { CookieJar } from "../../capabilities.ts";
import type { Connection } from "../connection.ts";
import { bytesOf } from "../values.ts";

const convert = ({ name, value, domain, path, expiry, httpOnly, secure, sameSite }: Network.Cookie): Cookie => ({
  ...{ name, domain, path },
  value: bytesOf(value).toString(),
  expires: expiry,
  http_only: httpOnly || undefined,
  secure: secure || undefined,
  same_site: SAME_SITE.find((one) => one === sameSite),
});

export const cookieJar = (connection: Connection): CookieJar => ({
  all: async () => (await connection.send("storage.getCookies", {})).cookies.map(convert),
  async set(url, { name, value, domain, path, expires, secure, http_only, same_site }) {
    const cookie = {
      ...{ name, path, secure, expiry: expires, httpOnly: http_only },
      value: { type: "string", value } as const,
      // Firefox tells a cookie for subdomains by its dot. An address has no subdomains.
      domain: domain && !isIP(domain) ? domain.replace(/^\.?/, ".") : new URL(url).hostname,
      sameSite: same_site as Network.SameSite | undefined,
    };
    await connection.send("storage.setCookie", { cookie });
  },
  async remove({ name, domain, path }) {
    await connection.send("storage.deleteCookies", { filter: { name, domain, path } });
  },
});
