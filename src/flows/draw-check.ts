// Chooses what a replay should wait for after a step: something that the step changed, and would change in any run.
import { bare, fold } from "../base/text.ts";
import type { RememberedStep, Shown } from "../protocol/flows/memory.ts";
import type { Check } from "./format.ts";
import { Parameters } from "./parameters.ts";

const MAX_TEXTS = 3;
const CONTROLS = /^(button|input|select|tab|checkbox|radio|slider)$/;
/** What an app shows on the way to a result. */
const PASSING = /…$|\.{3}$|\b(loading|saving|running|connecting|please wait)\b/i;

/** With `*` for what differs between runs: numbers, and where a flow has parameters, also other names and addresses. */
export function generalise(template: string, hasParameters: boolean): string {
  const varies = (word: string, at: number) =>
    !word.includes("{{") &&
    (/\d/.test(word) || (hasParameters && (word.includes("@") || (at > 0 && /\p{Lu}/u.test(word)))));
  const pieces = template
    .split(/\s+/)
    .map((word, at) => (varies(word, at) ? "*" : word))
    .join(" ")
    .split(/(?:\s*\*)+\s*/)
    .filter(Boolean);
  return pieces.slice(0, 3).join("*");
}

const isTelling = (pattern: string) => pattern.includes("{{") || /\p{L}{2}/u.test(pattern);

/** A message, such as `Saved` or `No rows were found`, and not a piece of the data that another run would not have. */
const isMessage = (pattern: string) => /\p{Ll}{2}ed\b|\p{L} \p{Ll}+ \p{Ll}/u.test(pattern);

/** `nextLabel` is the next step's target. Passwords are left out of `values`. */
export function drawCheck(step: RememberedStep, values: Parameters["values"], nextLabel?: string): Check | undefined {
  const parameters = new Parameters(values);
  const hasParameters = Object.keys(values).length > 0;
  const patterns = (some: Shown[]) => {
    const all = some.map(({ type, label }) =>
      generalise(parameters.inText(label), hasParameters && !CONTROLS.test(type)),
    );
    return [...new Set(all.filter(isTelling))];
  };
  const isLasting = ({ type, label }: Shown) => CONTROLS.test(type) || !PASSING.test(label);
  const appeared = (step.change?.appeared ?? []).filter(isLasting);
  const download = step.download && generalise(parameters.inText(step.download).replace(/\d+/g, "*"), false);
  if (download) return { download };

  const ofRecord = patterns(appeared.filter(({ label }) => parameters.holds(label)));
  // The shortest says least about this one record.
  if (ofRecord.length) return { text: ofRecord.sort((a, b) => a.length - b.length).slice(0, MAX_TEXTS) };
  const next = appeared.filter(({ label }) => bare(fold(label)) === bare(fold(nextLabel ?? "")));
  // A drag moves what is there. Another text that came meanwhile, such as an app's next tip, is likely to be chance.
  if (step.tool === "drag") return patterns(next).length ? { text: patterns(next) } : undefined;
  const messages = patterns(appeared.filter(({ type }) => type === "text")).filter(isMessage);
  const controls = patterns(appeared.filter(({ type }) => CONTROLS.test(type)));
  const others = hasParameters ? [] : patterns(appeared);
  const text = [...new Set([...patterns(next), ...messages.slice(0, 1), ...controls, ...messages, ...others])];
  if (text.length) return { text: text.slice(0, MAX_TEXTS) };

  const { label, contexts = [] } = step.target ?? {};
  const isOwn = (one: Shown) => one.label === label || one.label === contexts[0] || parameters.holds(one.label);
  const [gone] = patterns((step.change?.gone ?? []).filter(isOwn));
  return gone && !gone.includes("*") ? { gone: [gone] } : undefined;
}
