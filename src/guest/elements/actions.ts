import { bareCause, leftUntouched } from "../../base/element-errors.ts";
import { Failure, messageOf } from "../../base/errors.ts";
import type { Point } from "../../base/geometry.ts";
import type { Filled, Target } from "../../protocol/desktop.ts";
import { isPageKey } from "../../protocol/elements.ts";
import type { GuestParams, GuestReply } from "../../protocol/methods.ts";
import { CellTarget } from "../content/cell-target.ts";
import { fillCell } from "../content/fill-cell.ts";
import { freshSince } from "../content/holder.ts";
import type { ContentParts } from "../content/selection.ts";
import { WordsTarget } from "../content/words-target.ts";
import { Actor } from "./actor.ts";
import { fillNative } from "./fill-native.ts";
import { fillPage } from "./fill-page.ts";
import { NativeTarget } from "./native-target.ts";
import { PageTarget } from "./page-target.ts";
import { requirePlace } from "./secrets.ts";

const MAX_VALUE = 2000;

/** The parts of the desktop that an action on an element uses. */
export type ActionParts = ContentParts;

function find(
  parts: ActionParts,
  actor: Actor,
  { key, name, succession }: Target,
): PageTarget | CellTarget | NativeTarget {
  if (isPageKey(key)) return PageTarget.byKey(parts, key, name, succession);
  const since = succession && freshSince(parts);
  return CellTarget.byKey(parts, actor, key, name) ?? new NativeTarget(parts.scene, actor, key, name, since);
}

/** As `find`, for the pointer, which goes to the very words in a native text. */
const aimAt = (parts: ActionParts, actor: Actor, target: Target) =>
  WordsTarget.of(parts, actor, target) ?? find(parts, actor, target);

export async function clickElement(
  parts: ActionParts,
  params: GuestParams<"clickElement">,
  signal: AbortSignal,
): Promise<GuestReply<"clickElement">> {
  const actor = new Actor(parts, signal);
  const { button, count, modifiers, name } = params;
  // What has taken the place of the last element, or its label, would get a double click, which many apps ignore.
  [actor.clicksApart, parts.input.lastElement] = [(parts.input.lastElement ?? name) !== name, name];
  const [target, press] = [aimAt(parts, actor, params), { button, count, modifiers }];
  const { point, label } = await (target instanceof CellTarget ? target.click(press) : actor.click(target, press));
  return { center: point, label, warnings: actor.warnings };
}

export async function hoverElement(
  parts: ActionParts,
  params: GuestParams<"hoverElement">,
  signal: AbortSignal,
): Promise<GuestReply<"hoverElement">> {
  const { point, label, page } = await aimAt(parts, new Actor(parts, signal), params).locate();
  return { center: point, label, ...(await parts.input.move({ point }, signal, page)) };
}

/** Drags between two ends, each a point or an element. Scrolling to one element may move the other. */
export async function drag(
  parts: ActionParts,
  params: GuestParams<"drag">,
  signal: AbortSignal,
): Promise<GuestReply<"drag">> {
  const actor = new Actor(parts, signal);
  const locate = async (end: Point | Target): Promise<{ point: Point; scrolled?: boolean }> =>
    "key" in end ? aimAt(parts, actor, end).locate() : { point: end };
  const hasPoints = !("key" in params.from && "key" in params.to) || Boolean(params.via?.length);
  let from = await locate(params.from);
  let to = await locate(params.to);
  if (hasPoints && (from.scrolled || to.scrolled)) {
    const error =
      "the element had to be scrolled into view, which moved what was at the points, so nothing was dragged";
    throw new Failure("refused", error, "Look at the screen, and give the points again.", { cause: "offscreen" });
  }
  if (to.scrolled) from = await locate(params.from);
  if (to.scrolled && from.scrolled) to = await locate(params.to);
  if (to.scrolled && from.scrolled) {
    const error = "its two ends do not fit on the screen together, so nothing was dragged";
    throw new Failure("refused", error, "Zoom out, or drag a part of the way at a time.", { cause: "offscreen" });
  }
  const ends = { from: from.point, to: to.point };
  // On a list's row, a modifier at the press changes the selection. After it, it says whether to copy, move or link.
  const source = "key" in params.from && find(parts, actor, params.from);
  const isRow = source instanceof CellTarget && source.isOfList;
  return { ...ends, ...(await parts.input.drag({ ...params, ...ends }, signal, isRow)) };
}

export function checkPlace(parts: ActionParts, params: GuestParams<"requirePlace">, signal: AbortSignal) {
  const target = find(parts, new Actor(parts, signal), params);
  if (!(target instanceof CellTarget)) return requirePlace(parts, target, params);
  throw new Failure("refused", `${params.name} is a table's cell, which takes no secret`, "Fill a password field.");
}

export async function fill(parts: ActionParts, params: GuestParams<"fill">, signal: AbortSignal): Promise<Filled> {
  const actor = new Actor(parts, signal);
  const target = find(parts, actor, params);
  if (params.secret !== undefined && target instanceof PageTarget) parts.browsers.secretDocuments.note(target.tab);
  const filled = await (target instanceof PageTarget
    ? fillPage(actor, target, params)
    : target instanceof CellTarget
      ? fillCell(parts, actor, target, params.value)
      : fillNative(actor, target, params)
  ).catch((cause) => {
    // A caller tries again where nothing was done, so that must not be said after a click or a key.
    if (!actor.hasActed || !(cause instanceof Failure) || !leftUntouched(cause, params.name)) throw cause;
    throw new Failure(cause.code, `${bareCause(cause)}, after the fill had begun`, cause.fix, cause.details);
  });
  const { label, verified, value, match, fields, submit } = filled;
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
  return { label, verified, value: value?.slice(0, MAX_VALUE), match, fields, submitted, window, warnings };
}
