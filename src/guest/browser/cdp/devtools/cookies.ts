import type { Protocol } from "devtools-protocol";
import { type Cookie, SAME_SITE } from "../../../../protocol/devtools.ts";
import type { CookieJar } from "../../capabilities.ts";
import type { Connection } from "../connection.ts";

const SAME_SITE_NAMES = { strict: "Strict", lax: "Lax", none: "None" } as const;

/** `send` goes to the tab's session. */
export function cookieJar(send: Connection["send"]): CookieJar {
  const partitions = new WeakMap<Cookie, Protocol.Network.CookiePartitionKey | undefined>();
  const convert = ({ name, value, domain, path, ...rest }: Protocol.Network.Cookie): Cookie => {
    const cookie = {
      ...{ name, value, domain, path },
      expires: rest.session ? undefined : Math.round(rest.expires),
      http_only: rest.httpOnly || undefined,
      secure: rest.secure || undefined,
      same_site: SAME_SITE.find((one) => SAME_SITE_NAMES[one] === rest.sameSite),
    };
    partitions.set(cookie, rest.partitionKey);
    return cookie;
  };
  return {
    all: async () => (await send("Storage.getCookies", {})).cookies.map(convert),
    async set(url, { http_only: httpOnly, same_site, ...cookie }) {
      await send("Network.setCookie", { ...cookie, url, httpOnly, sameSite: same_site && SAME_SITE_NAMES[same_site] });
    },
    async remove(cookie) {
      const { name, domain, path } = cookie;
      await send("Network.deleteCookies", { name, domain, path, partitionKey: partitions.get(cookie) });
    },
  };
}
