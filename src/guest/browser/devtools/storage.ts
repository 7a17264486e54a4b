// The cookies and storage of the site that a tab shows. Other sites' are out of reach.
import { Failure, quote } from "../../../base/errors.ts";
import { type Cookie, STORES, type StorageRequest, type Store, type Stored } from "../../../protocol/devtools.ts";
import type { GuestReply } from "../../../protocol/methods.ts";
import { unlessRefused } from "../errors.ts";
import type { Tab } from "../tab.ts";
import { inTop } from "./in-page.ts";

const MAX_VALUE = 1_000_000;

interface Site {
  tab: Tab;
  url: URL;
  warnings: string[];
}

/** Whether a host gets a cookie, on any path and port. */
export const goesTo = ({ domain }: Pick<Cookie, "domain">, host: string): boolean =>
  domain.startsWith(".") ? `.${host}`.endsWith(domain) : domain === host;

const jarOf = ({ tab }: Site) => tab.devtools.require("cookies", "reach cookies").cookies;

const cookiesOf = async (site: Site, name: string | undefined) =>
  (await jarOf(site).all()).filter(
    (one) => goesTo(one, site.url.hostname) && (name === undefined || one.name === name),
  );

/** A value is given only with a `name`. */
async function list(site: Site, store: Store, name: string | undefined): Promise<Stored[]> {
  if (store !== "cookies") {
    const items = await inTop(site.tab, "listStorage", [store, name ?? null, MAX_VALUE]);
    if (!items) site.warnings.push(`This page may not use its ${store} storage.`);
    if (items?.some(({ value, length }) => value !== undefined && value.length !== length))
      site.warnings.push(`Only the first ${MAX_VALUE} characters of the value were read.`);
    return (items ?? []).map((item) => ({ store, ...item }));
  }
  return (await cookiesOf(site, name)).map(({ value, domain, path, ...cookie }) => ({
    store,
    ...cookie,
    length: value.length,
    value: name === undefined ? undefined : value,
    domain: domain === site.url.hostname ? undefined : domain,
    path: path === "/" ? undefined : path,
  }));
}

async function set(site: Site, { action: _, tab: __, store, name = "", value = "", ...attributes }: StorageRequest) {
  if (store === "local" || store === "session") {
    const refusal = await inTop(site.tab, "setStorage", [store, name, value]);
    if (refusal)
      throw new Failure(
        "refused",
        `the browser did not store ${quote(name)}: ${refusal}`,
        "Store less, on a page of a site.",
      );
    return;
  }
  const { domain, path = "/" } = attributes;
  const refused = new Failure(
    "refused",
    `the browser did not take the cookie ${quote(name)}`,
    'Keep it under 4096 bytes, without ";" or line breaks, with a `domain` of this site. same_site="none" needs `secure`.',
  );
  if (domain && !goesTo({ domain: domain.replace(/^\.?/, ".") }, site.url.hostname)) throw refused;
  await unlessRefused("setting a cookie", jarOf(site).set(site.url.href, { ...attributes, name, value, path }));
  // A refused cookie leaves the one that was there, which may have the same value.
  const isAsAsked = (one: Cookie) =>
    one.value === value &&
    one.path === path &&
    Boolean(one.expires) === Boolean(attributes.expires) &&
    (["http_only", "secure", "same_site"] as const).every((key) => !attributes[key] || one[key] === attributes[key]);
  if (!(await cookiesOf(site, name)).some(isAsAsked)) throw refused;
}

/** Resolves to how many items went. */
async function clear(site: Site, store: Store, name: string | undefined): Promise<number> {
  if (store === "cookies") {
    const cookies = await cookiesOf(site, name);
    await Promise.all(cookies.map((cookie) => jarOf(site).remove(cookie)));
    return cookies.length;
  }
  const { cleared, held } = await inTop(site.tab, "clearStorage", [store, name ?? null]);
  if (held) site.warnings.push(`${held} databases are open in a page, and go only once it is reloaded or closed.`);
  return cleared;
}

export async function useStorage(tab: Tab, request: StorageRequest): Promise<GuestReply<"storage">> {
  await tab.describe();
  const url = URL.parse(tab.driver.url);
  if (!url || !/^(https?|file):$/.test(url.protocol))
    throw new Failure(
      "refused",
      "this tab shows no site, so it has no cookies or storage",
      "Navigate to the site first.",
    );
  const { action, store, name } = request;
  const site: Site = { tab, url, warnings: [] };
  const stores = store ? [store] : STORES;
  // Before any other store is cleared.
  if (stores.some((one) => one === "cookies")) jarOf(site);
  const reply = { origin: url.protocol === "file:" ? "file://" : url.origin, warnings: site.warnings };
  if (action === "clear") {
    const counts = await Promise.all(stores.map((one) => clear(site, one, name)));
    return { ...reply, items: [], cleared: counts.reduce((sum, count) => sum + count) };
  }
  if (action === "set") await set(site, request);
  const items = (await Promise.all(stores.map((one) => list(site, one, name)))).flat();
  return { ...reply, items: action === "set" ? items.map((item) => ({ ...item, value: undefined })) : items };
}
