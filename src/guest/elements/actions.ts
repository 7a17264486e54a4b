import type { Filled } from "../../protocol/desktop.ts";
import type { GuestParams, GuestReply } from "../../protocol/methods.ts";
import { Actor, type ActorParts } from "./actor.ts";
import { fillNative } from "./fill-native.ts";
import { fillPage } from "./fill-page.ts";
import { PageTarget } from "./page-target.ts";

const MAX_VALUE = 2000;

export async function clickElement(
  parts: ActorParts,
  params: GuestParams<"clickElement">,
  signal: AbortSignal,
): Promise<GuestReply<"clickElement">> {
  const actor = new Actor(parts, signal);
  const { point, label } = await actor.click(actor.find(params), params.button);
  return { center: point, label, warnings: actor.warnings };
}

export async function fill(parts: ActorParts, params: GuestParams<"fill">, signal: AbortSignal): Promise<Filled> {
  const actor = new Actor(parts, signal);
  const target = actor.find(params);
  const filled = await (target instanceof PageTarget
    ? fillPage(actor, target, params.value)
    : fillNative(actor, target, params.value));
  const { label, verified, value, submit } = filled;
  const { warnings } = actor;
  if (verified === false)
    warnings.push(`The field does not hold what was asked for${params.submit ? ", so it was not submitted" : ""}.`);
  let submitted = params.submit ? verified !== false : undefined;
  if (submitted) {
    await submit().catch((cause) => {
      submitted = false;
      warnings.push(`It was not submitted: ${(cause as Error).message.replace(/\.$/, "")}.`);
    });
  }
  const window = actor.window ?? (await parts.windows.active())?.title ?? null;
  return { label, verified, value: value?.slice(0, MAX_VALUE), submitted, window, warnings };
}
