// Credentials are taken out of a request as it is recorded, so that no list, file or log can have them.
import type { HeaderList } from "../../capabilities.ts";

const MASK = "***";
const CREDENTIAL =
  /authorization|authentication-info|(?<!websocket-|idempotency-)key($|[-_])|token|secret|session|csrf|xsrf|password|credential|(^|[-_])auth($|[-_])|jwt/i;
const SCHEME = /^(Basic|Bearer|Digest|Negotiate|NTLM|Token) (?=\S)/i;

/** A cookie may have no name, and its value may then end in base64's padding. */
const maskPair = (pair: string) => `${/^\s*[^=]+=(?!=*$)/.exec(pair)?.[0] ?? ""}${MASK}`;

/** Cookies keep their names and attributes, and authorization its scheme: a fault is often in those. */
function maskValue(name: string, value: string): string {
  if (/^set-cookie2?$/i.test(name)) return value.replace(/^[^;]*/, maskPair);
  if (/cookie/i.test(name)) return value.split(";").map(maskPair).join(";");
  if (CREDENTIAL.test(name)) return `${SCHEME.exec(value)?.[0] ?? ""}${MASK}`;
  return /^(location|referer)$/i.test(name) ? maskUrl(value) : value;
}

export const maskHeaders = (headers: HeaderList): HeaderList =>
  headers.map(([name, value]) => [name, maskValue(name, value)]);

/** Without the user and password that an address may begin with. */
export const maskUrl = (url: string): string => url.replace(/^(\w+:\/\/)[^/?#]*@/, `$1${MASK}@`);
