import { isIPv6 } from "node:net";

/** A host as an allowlist names it: `example.com`, `*.example.com`, `localhost:8080`, `[::1]` or `*`. */
export interface Host {
  name: string;
  /** Every port where this is missing. */
  port?: number;
}

export const HOST_FORMS = "example.com, *.example.com, localhost:8080 or *";
const NAME = /^([a-z0-9_][a-z0-9_-]{0,62}\.)*[a-z0-9_][a-z0-9_-]{0,62}$|^\[[0-9a-f:]+\]$/;

/** One spelling for each host, as a browser would send it: lower case, Punycode, and `0x7f.1` as `127.0.0.1`. */
export function canonicalName(written: string): string | undefined {
  if (written.length > 300 || !/^(\[[0-9a-f:.]+\]|[^\s\p{Cc}/\\?#@%:]+)$/iu.test(written)) return undefined;
  const name = URL.parse(`http://${written}/`)?.hostname.replace(/\.$/, "");
  return name && name.length <= 253 && NAME.test(name) ? name : undefined;
}

export const isPort = (port: unknown): port is number =>
  typeof port === "number" && Number.isInteger(port) && port > 0 && port < 65536;

export function parseHost(text: string): Host | undefined {
  const [, written = "", digits] = /^(.*?)(?::(\d{1,5}))?$/s.exec(isIPv6(text) ? `[${text}]` : text) ?? [];
  const port = digits === undefined ? undefined : Number(digits);
  if (port !== undefined && !isPort(port)) return undefined;
  const wild = written.startsWith("*.");
  const rest = written === "*" ? "*" : canonicalName(wild ? written.slice(2) : written);
  if (!rest || (wild && /^[\d.]+$|^\[/.test(rest))) return undefined;
  return { name: wild ? `*.${rest}` : rest, ...(port && { port }) };
}

export const formatHost = ({ name, port }: Host): string => (port ? `${name}:${port}` : name);

export const isWildcard = ({ name }: Host): boolean => name.startsWith("*");

/** Whether `outer` names everything that `inner` does. `*.example.com` does not name `example.com`. */
export const covers = (outer: Host, inner: Host): boolean =>
  (outer.port === undefined || outer.port === inner.port) &&
  (isWildcard(outer) ? inner.name.endsWith(outer.name.slice(1)) : outer.name === inner.name);

export const isLocalhost = (name: string): boolean => name === "localhost" || name.endsWith(".localhost");

/** An address as sockets take it, without the brackets of IPv6. */
export const unbracketed = (name: string): string => name.replace(/^\[|\]$/g, "");
