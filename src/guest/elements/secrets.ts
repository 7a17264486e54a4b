// Keeps a secret to its places, and to its field while it is typed.
import { readlinkSync } from "node:fs";
import { basename } from "node:path";
import { logDropped } from "../../base/debug.ts";
import { Failure, quote } from "../../base/errors.ts";
import { readIfPresent } from "../../base/files.ts";
import { APP, covers } from "../../base/secrets/places.ts";
import type { GuestParams } from "../../protocol/methods.ts";
import type { Actor } from "./actor.ts";
import type { NativeTarget } from "./native-target.ts";
import { type PageParts, PageTarget } from "./page-target.ts";

/** A process goes by its program's file, and a script by its own. A window's class would be anybody's to set. */
function appPlaces(pid: number | null | undefined): string[] {
  const names = [readIfPresent(`/proc/${pid}/comm`)?.trim()];
  try {
    names.push(basename(readlinkSync(`/proc/${pid}/exe`)));
  } catch (cause) {
    // Password managers keep other processes from reading this.
    logDropped("reading an app's program", cause);
  }
  return [...new Set(names)].flatMap((name) => (name ? [APP + name] : []));
}

async function placesOf({ browsers }: PageParts, target: PageTarget | NativeTarget): Promise<string[]> {
  if (target instanceof PageTarget) {
    const { origin } = await target.ask((frame) => frame.call("secretState", []));
    // An Electron app's own pages have no web origin. A site that it shows is not the app.
    const app = target.frame === target.tab.top && !/^(https?:|null$)/.test(origin) && browsers.appOf(target.tab);
    return [origin, ...(app ? appPlaces(app.child.pid) : [])];
  }
  const { stack, element } = await target.find();
  return appPlaces(stack.layers.find(({ id }) => id === element.layer)?.pid);
}

/** A key names one document or process for good, so what is checked here still holds when the secret is typed. */
export async function requirePlace(
  parts: PageParts,
  target: PageTarget | NativeTarget,
  { secret, places }: GuestParams<"requirePlace">,
): Promise<void> {
  const actual = await placesOf(parts, target);
  if (places.some((place) => actual.some((one) => covers(place, one)))) return;
  const where = actual.map((one) => (one === "null" ? "a document with no origin" : one)).join(" or ");
  throw new Failure(
    "refused",
    `${target.name} is in ${where || "an unknown app"}, and the secret ${quote(secret)} is only for ${places.join(", ")}, so nothing was typed`,
    "Do not try another way. If this place is right, your person can add it with `glovebox secret set`.",
    { cause: "place" },
  );
}

export function focusMoved(name: string, typed: number): Failure {
  const error = `the focus left ${name}, so ${typed ? "the rest of the secret" : "the secret"} was not typed`;
  return new Failure("refused", error, "Look at what took the focus, then fill the field again.", { cause: "focus" });
}

/** Types one character at a time, each once the app has taken the last, and only while `hasFocus` holds. */
export async function typeSecret(
  actor: Actor,
  name: string,
  text: string,
  hasFocus: (isFirst: boolean) => Promise<boolean>,
): Promise<void> {
  for (const [typed, character] of [...text].entries()) {
    if (!(await hasFocus(typed === 0))) throw focusMoved(name, typed);
    await actor.type(character);
  }
}
