import { messageOf } from "../../base/errors.ts";
import type { Filled, Target } from "../../protocol/desktop.ts";
import type { GuestParams, GuestReply } from "../../protocol/methods.ts";
import { Actor, type ActorParts } from "./actor.ts";
import { fillNative } from "./fill-native.ts";
import { fillPage } from "./fill-page.ts";
import { NativeTarget } from "./native-target.ts";
import { type PageParts, PageTarget } from "./page-target.ts";

const MAX_VALUE = 2000;

/** The parts of the desktop that an action on an element uses. */
export type ActionParts = ActorParts & PageParts;

function find(parts: PageParts, actor: Actor, { key, name }: Target): PageTarget | NativeTarget {
  return key.startsWith("dom ") ? PageTarget.byKey(parts, key, name) : new NativeTarget(parts.scene, actor, key, name);
}

export async function clickElement(
  parts: ActionParts,
  params: GuestParams<"clickElement">,
  signal: AbortSignal,
): Promise<GuestReply<"clickElement">> {
  const actor = new Actor(parts, signal);
  const { point, label } = await actor.click(find(parts, actor, params), params.button);
  return { center: point, label, warnings: actor.warnings };
}

export async function fill(parts: ActionParts, params: GuestParams<"fill">, signal: AbortSignal): Promise<Filled> {
  const actor = new Actor(parts, signal);
  const target = find(parts, actor, params);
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
      warnings.push(`It was not submitted: ${messageOf(cause).replace(/\.$/, "")}.`);
    });
  }
  const window = actor.window ?? (await parts.windows.active())?.title ?? null;
  return { label, verified, value: value?.slice(0, MAX_VALUE), submitted, window, warnings };
}
