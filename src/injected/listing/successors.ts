// A page may draw itself anew faster than a step can look, move the pointer and press. So the element that has taken a
// replaced one's place is found here, in the same task as its use.
import { placesIn } from "../../base/partial-match.ts";
import { bare, fold } from "../../base/text.ts";
import type { Succession } from "../../protocol/desktop.ts";
import { elementByNumber } from "../dom/numbers.ts";
import { containersOf, hasLostText } from "./containers.ts";
import { trustedLabel } from "./controls.ts";
import { lastListing, lastQuery, listAgain, type PageElement } from "./scan.ts";

const numberIn = ({ ref }: PageElement) => Number.parseInt(ref, 10);
const nameOf = ({ type, label }: PageElement) => `${type} ${label}`;

/** Whether the innermost row that an element lies in, or the title of something around it, has just this text. */
function liesWithin(listed: PageElement, text: string): boolean {
  const is = (said: string) => bare(fold(said)) === bare(fold(text));
  const around = containersOf(elementByNumber(numberIn(listed)));
  const record = around.find(({ kind }) => /^(row|item|card)$/.test(kind));
  return record?.texts.some(is) || around.some(({ name }) => is(name));
}

/**
 * Whether a node has been given to another record since it was looked up: its row has lost the text that named it, or
 * `Delete Omar` has become `Delete Anna`. A label that changes whole, as `Following` to `Unfollow`, is the same control's.
 */
export function isReused(element: Element, ref: string, { within }: Succession): boolean {
  if (within !== undefined && hasLostText(element, within)) return true;
  const listed = ref.includes("/") ? undefined : lastListing().find((one) => one.ref === ref);
  if (!listed?.interactive) return false;
  const [before, now] = [fold(listed.label), fold(trustedLabel(element, listed.type) ?? listed.label)];
  const isAsked = (label: string) => placesIn(label, fold(lastQuery())).length > 0;
  return isAsked(before) && !isAsked(now) && before.split(" ")[0] === now.split(" ")[0];
}

/** The one element that the same lookup would now choose. Undefined where that is in any doubt. */
export function successorOf(ref: string, { within, counted }: Succession): string | undefined {
  const before = lastListing();
  const replaced = before.find((one) => one.ref === ref);
  if (!replaced) return undefined;
  const isNamesake = (one: PageElement) => nameOf(one) === nameOf(replaced);
  const [old, now] = [before.filter(isNamesake), listAgain().filter(isNamesake)];
  if (within !== undefined) {
    const [only, other] = now.filter((one) => liesWithin(one, within));
    return other || counted ? undefined : only?.ref;
  }
  return old.length === now.length && (counted || old.length === 1) ? now[old.indexOf(replaced)]?.ref : undefined;
}

/** The same numbers, but that each of the last scan's elements which was replaced gives way to its namesake in order. */
export function currentNumbers(numbers: number[]): number[] {
  if (numbers.every((number) => elementByNumber(number))) return numbers;
  const now = Map.groupBy(listAgain(), nameOf);
  const successors = new Map<number, number>();
  for (const [name, old] of Map.groupBy(lastListing(), nameOf)) {
    const fresh = now.get(name) ?? [];
    for (const [at, one] of old.entries())
      if (fresh.length === old.length && fresh[at]) successors.set(numberIn(one), numberIn(fresh[at]));
  }
  return numbers.map((number) => (elementByNumber(number) ? number : (successors.get(number) ?? number)));
}
