// Holds what the calls said against what the apps received.
import { eventually } from "../support/glovebox.ts";

const warningsOf = (answer) => [answer, ...(answer.results ?? [])].flatMap(({ warnings = [] }) => warnings);

/** Whether a call said, with no reservation, that it had done its work. */
export const claimed = ({ answer }) =>
  answer?.ok === true && answer.verified !== false && warningsOf(answer).length === 0;

/** Warnings come last. */
const shorten = (text) => (text.length > 600 ? `${text.slice(0, 300)} … ${text.slice(-300)}` : text);

export const describe = ({ name, tool, target, answer, silence }) =>
  `${name ?? tool}${target ? ` on ${target.kind}` : ""}: ${answer ? shorten(answer.raw) : silence}`;

/** Takes one entry for each call out of `entries`, and returns the calls that have none. */
function match(calls, entries, fits) {
  return calls.filter(({ entry }) => {
    const at = entries.findIndex((one) => fits(one, entry));
    if (at >= 0) entries.splice(at, 1);
    return at < 0;
  });
}

/**
 * The faults in a target's ledger since its last audit. Each claimed input must be there once, and each other one may
 * be, whole or in part. `excused` are claimed ones that the app may have died with.
 */
export async function auditLedger(target, calls, excused = []) {
  const inputs = calls.filter((call) => call.target === target && call.entry);
  const owed = inputs.filter((call) => claimed(call) && !excused.includes(call));
  const unsure = inputs.filter((call) => !owed.includes(call));
  // Text that was cut short stays in the field, in front of the next line.
  const fits = (found, entry) => found === entry || (unsure.length > 0 && found.endsWith(entry));
  let entries, rest, lost;
  const complete = () => {
    entries = target.entries().slice(target.audited);
    rest = [...entries];
    lost = match(owed, rest, fits);
    return lost.length === 0;
  };
  await eventually(complete, "", 5000).catch(() => {});
  target.audited += entries.length;
  const unseen = match(unsure, rest, fits);
  const twice = rest.filter((found) => found.startsWith("<") && inputs.some(({ entry }) => entry === found));
  const strays = rest.length > unseen.length ? rest : twice;
  const lines = owed
    .filter((call) => call.entry.startsWith("<") && !lost.includes(call))
    .map((call) => ({ ...call, at: entries.findIndex((found) => fits(found, call.entry)) }));
  const overtaken = lines.filter((first) => lines.some((next) => first.ended < next.begun && first.at > next.at));
  return [
    ...lost.map((call) => `lost ${JSON.stringify(call.entry)}, after ${describe(call)}`),
    ...strays.map((entry) => `misplaced: ${target.kind} got ${JSON.stringify(entry)}`),
    ...overtaken.map(({ entry }) => `out of order: ${entry}`),
  ];
}

/** Reading takes no turn, so it may find the empty page of another client's reload. */
const metReload = (call, calls) =>
  ["parse", "read"].includes(call.name) &&
  calls.some(
    ({ name, target, begun, ended }) =>
      name === "reload" && target === call.target && begun < call.ended && ended > call.begun,
  );

/** The faults among calls that nothing should have disturbed. `all` are those made beside them too. */
export function auditUndisturbed(calls, all = calls) {
  const sound = (call) =>
    metReload(call, all) ? call.answer?.ok : claimed(call) && (call.holds?.(call.answer) ?? true);
  return calls.filter((call) => !sound(call)).map(describe);
}
