// Choosing among options, for the kinds of field that have them.
import { disabled, noOption } from "../../../base/element-errors.ts";
import { Failure, quote } from "../../../base/errors.ts";
import { readList } from "../../../base/field-values.ts";
import { type Choice, matchOptions } from "../../../base/partial-match.ts";
import { fold, shorten } from "../../../base/text.ts";
import { isDisabled } from "../../dom/states.ts";
import { firstText, shownText, tidy } from "../../dom/text.ts";
import { closest, parentOf } from "../../dom/tree.ts";
import { declaredName } from "../../names/accessible.ts";
import { firstLine } from "../../names/first-line.ts";
import type { FillRequest, Setting, Step, Steps } from "../kind.ts";
import { announceChange, byScript } from "../steps.ts";

const MAX_OPTIONS = 40;
const MAX_OPTION_TEXT = 80;

export const optionText = (option: Element): string =>
  option instanceof HTMLOptionElement ? tidy(option.label) : shownText(option);

const shortText = (option: Element) => shorten(optionText(option), MAX_OPTION_TEXT);

/** The first options' texts, and how many more there are. */
export function listOptions(options: ArrayLike<Element> & Iterable<Element>): string[] {
  const texts = [...Iterator.from(options).take(MAX_OPTIONS)].map(shortText);
  return options.length > MAX_OPTIONS ? [...texts, `… ${options.length - MAX_OPTIONS} more`] : texts;
}

const isUndisplayed = (element: Element | null) => element !== null && getComputedStyle(element).display === "none";

export const shownOptions = (select: HTMLSelectElement): Element[] =>
  [...select.options].filter((option) => !isUndisplayed(option) && !isUndisplayed(option.closest("optgroup")));

export const selectedText = (select: HTMLSelectElement): string =>
  [...select.selectedOptions].map(optionText).join(", ");

/** Between a group's name and an option's text, as in `South > Newport`. */
const IN_GROUP = " > ";

const OPTIONS = "[role=option], [role=treeitem]";
const isHeading = (element: Element) => !element.matches(`${OPTIONS}, :has(${OPTIONS})`);

function groupName(group: Element): string {
  if (group instanceof HTMLOptGroupElement) return tidy(group.label);
  const heading = group.firstElementChild ?? group;
  return declaredName(group) || (isHeading(heading) ? shownText(heading) : "");
}

function groupOf(option: Element): string {
  const group = closest(option, (one) => one instanceof HTMLOptGroupElement || one.role === "group");
  if (group) return groupName(group);
  const holder = parentOf(option);
  if (option instanceof HTMLOptionElement || !holder) return "";
  // In a flat list, a group is only a heading, which stands before its options.
  for (let one = option.previousElementSibling; one; one = one.previousElementSibling)
    if (one.role === "group" && isHeading(one)) return groupName(one);
  // A group with no role has its heading first in the element that holds its options, or just before that.
  const headings = holder.role === "listbox" ? [] : [holder.firstElementChild, holder.previousElementSibling];
  return firstText(headings, (one) => (one && isHeading(one) ? shownText(one) : ""));
}

/** The value that names an option by its group, if it has one. */
export function nameInGroup(option: Element): string | undefined {
  const group = groupOf(option);
  return group ? group + IN_GROUP + optionText(option) : undefined;
}

/** The option's own text in a value that names its group or its place among twins, and those. */
export function readOptionName(value: string): { text: string; group?: string; nth?: number } {
  const [, numbered, nth] = /^(.+) #([1-9]\d*)$/.exec(value) ?? [];
  if (numbered) return { text: numbered, nth: Number(nth) };
  const at = value.lastIndexOf(IN_GROUP);
  return at < 0 ? { text: value } : { text: value.slice(at + IN_GROUP.length), group: value.slice(0, at) };
}

/** The options that a value names. One that is disabled counts only where all are. */
export function findOptions(options: Element[], wanted: string): Choice<Element> {
  const hasValue = (option: Element) => option instanceof HTMLOptionElement && option.value === wanted;
  let choice = matchOptions(options, wanted, optionText, hasValue);
  const { text, group, nth } = readOptionName(wanted);
  if (choice.partial && text !== wanted) {
    const twins = matchOptions(options, text, optionText);
    const isMeant = (one: Element, at: number) => (nth ? at === nth - 1 : fold(groupOf(one)) === fold(group ?? ""));
    if (!twins.partial) choice = { ...twins, matches: twins.matches.filter(isMeant) };
  }
  const headed = choice.partial ? choice.near.filter((option) => fold(firstLine(option)) === fold(wanted)) : [];
  if (headed.length > 0) choice = { ...choice, matches: headed, partial: false };
  const enabled = choice.matches.filter((option) => !isDisabled(option));
  return enabled.length > 0 ? { ...choice, matches: enabled } : choice;
}

const optionName = (option: Element) => `the option ${quote(optionText(option))}`;

function tie(options: Element[], twins: Element[], { value, name }: FillRequest): Failure {
  const sameText = options.filter((one) => fold(optionText(one)) === fold(optionText(twins[0] ?? one)));
  const candidates = twins.slice(0, MAX_OPTIONS).map((option) => {
    const [text, group] = [optionText(option), groupOf(option)];
    const isUnique = (called: string) => {
      const { matches } = findOptions(sameText, called);
      return matches.length === 1 && matches[0] === option;
    };
    const place = matchOptions(sameText, text, optionText).matches.indexOf(option) + 1;
    const called = [text, nameInGroup(option) ?? text].find(isUnique) ?? `${text} #${place}`;
    return { text: shortText(option), group: group || undefined, value: called };
  });
  const error = `${name} has ${twins.length} options ${quote(value)}, so nothing was done`;
  return new Failure("usage", error, "Pass the `value` of one of `candidates`.", { candidates });
}

export interface Chosen {
  option: Element;
  text: string;
  match: Setting["match"];
}

/** The one option that a value names. It refuses where there is none, or a tie, or it is disabled. */
export function requireOption(options: Element[], request: FillRequest): Chosen {
  const { matches, partial, near } = findOptions(options, request.value);
  const [option] = matches;
  if (!option || (partial && (request.exact || matches.length > 1)))
    throw noOption(request.name, request.value, (near.length ? near : options).slice(0, MAX_OPTIONS).map(shortText));
  if (isDisabled(option)) throw disabled(optionName(option));
  if (matches.length > 1) throw tie(options, matches, request);
  return { option, text: optionText(option), match: partial ? "partial" : undefined };
}

/** The values of a JSON list; undefined for any other value, and for one that is the text of an option. */
export const listIn = (value: string, options: Element[] = []): string[] | undefined =>
  value.trimStart().startsWith("[") && !options.some((option) => optionText(option) === value)
    ? readList(value)
    : undefined;

/** The one value for a field that takes no more. It may come as a list of one. */
export function onlyValue(request: FillRequest, options: Element[] = []): FillRequest {
  const [value, ...others] = listIn(request.value, options) ?? [request.value];
  if (value !== undefined && others.length === 0) return { ...request, value };
  throw new Failure("usage", `${request.name} takes one option, so nothing was done`, "Pass the text of one option.");
}

export const matchOf = (chosen: Chosen[]): Setting["match"] => chosen.find(({ match }) => match)?.match;

/** It goes by the options' texts and values, since a page may put in new nodes for them. */
export function selectSetting(field: HTMLSelectElement, chosen: Chosen[]): Setting {
  const keyOf = (one: Element) => JSON.stringify([optionText(one), one.getAttribute("value"), groupOf(one)]);
  const keysOf = (options: Element[]) => [...new Set(options)].map(keyOf).sort().join();
  const wanted = keysOf(chosen.map(({ option }) => option));
  return { holds: () => keysOf([...field.selectedOptions]) === wanted, match: matchOf(chosen) };
}

/** Selects these options and no others, with one change. */
export const selectByScript = (field: HTMLSelectElement, options: Element[]): Steps =>
  byScript(() => {
    field.selectedIndex = -1;
    for (const option of options) if (option instanceof HTMLOptionElement) option.selected = true;
    announceChange(field);
  });

export const clickOption = (option: Element): Step => ({
  do: "click",
  element: option,
  name: optionName(option),
  sets: true,
  rethrow: true,
});
