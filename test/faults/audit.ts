// Holds what the calls said against what the apps received.
import { eventually } from "../support/glovebox.ts";

const warningsOf = (answer) => [answer, ...(answer.results ?? [])].flatMap(({ warnings = [] }) => warnings);

/** Whether a call said, with no reservation, that it had done its work. */
export const claimed = ({ answer }) =>
  answer?.ok === true && answer.verified !== false && warningsOf(answer).length === 0;

export const describe = ({ name, tool, target, answer, silence }) =>
  `${name ?? tool}${target ? ` on ${target.kind}` : ""}: ${answer?.raw.slice(0, 500) ?? silence}`;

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

/** The faults among calls that nothing should have disturbed. */
export const auditUndisturbed = (calls) =>
  calls.filter((call) => !claimed(call) || !(call.holds?.(call.answer) ?? true)).map((call) => describe(call));
