// Where a secret may be typed: a web origin, the subdomains of one, or an app.

export const APP = "app:";

/** Whether a place that was given to `secret set` covers a frame's origin, or `app:NAME`. */
export function covers(place: string, actual: string): boolean {
  if (place.startsWith(APP)) return place === actual.toLowerCase();
  const [scheme, domain] = place.split("://*.");
  if (domain === undefined) return place === actual;
  return actual.startsWith(`${scheme}://`) && actual.endsWith(`.${domain}`);
}
