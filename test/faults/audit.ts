// Holds what the calls said against what the apps received.
import { eventually } from "../support/glovebox.ts";

export const warningsOf = (answer) => [answer, ...(answer.results ?? [])].flatMap(({ warnings = [] }) => warnings);

/** Whether a call said, with no reservation, that it had done its work. */
export const claimed = ({ answer }) =>
  answer?.ok === true && answer.verified !== false && warningsOf(answer).length === 0;

/** Warnings come last. */
const shorten = (text) => (text.length > 600 ? `${text.slice(0, 300)} … ${text.slice(-300)}` : text);

export const describe = ({ name, tool, target, answer, silence }) =>
  `${name ?? tool}${target ? ` on ${target.kind}` : ""}: ${answer ? shorten(answer.raw) : silence}`;

/** Whether all of a text's characters are among those of these calls' entries. */
function madeOf(text, calls) {
  const left = calls.flatMap(({ entry }) => [...entry]);
  return [...text].every((one) => left.includes(one) && left.splice(left.indexOf(one), 1));
}

const isText = ({ entry }) => /^(<|secret )/.test(entry);
const pressOf = (entry) => /^pointer \d \S+/.exec(entry)?.[0];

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
  const typed = unsure.filter(isText);
  const fits = (found, entry) =>
    found === entry || (isText({ entry }) && found.endsWith(entry) && madeOf(found.slice(0, -entry.length), typed));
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
  // What is left must be the beginning of a drag, or a line with keys missing, and each call explains only one.
  const isPartOf = (found, entry) =>
    isText({ entry }) ? madeOf(found, typed) : pressOf(entry) && pressOf(entry) === pressOf(found);
  const twice = rest.filter((found) => found.startsWith("<") && inputs.some(({ entry }) => entry === found));
  match(unseen, rest, isPartOf);
  const strays = [...new Set([...rest, ...twice])];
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

/** Whether a parse has said that its page was loading, and another client's reload shows that to be true. */
const saidLoading = ({ answer, ...call }, calls) =>
  answer?.unknown === true &&
  answer.warnings?.includes("The page is still loading.") &&
  calls.some(
    ({ name, target, begun, ended }) =>
      name === "reload" && target === call.target && begun < call.ended && ended > call.begun,
  );

/** The faults among calls that nothing should have disturbed. `all` are those made beside them too. */
export function auditUndisturbed(calls, all = calls) {
  const sound = (call) => (claimed(call) && (call.holds?.(call.answer) ?? true)) || saidLoading(call, all);
  return calls.filter((call) => !sound(call)).map((call) => `${timedOut(call) ? TIME_OUT : ""}${describe(call)}`);
}

/** Begins the problems that a busy machine can cause: a call said truly that it had given up. They fail a run too. */
export const TIME_OUT = "timed out: ";
const timedOut = ({ answer, silence }) =>
  /frozen|at its limit|timed out|not been handled|has not handled|loading after|holds the input/.test(
    answer ? `${answer.error} ${warningsOf(answer)}` : silence,
  );

/** How many of the problems are of each sort. */
export function countProblems(problems) {
  const timeOuts = problems.filter((problem) => problem.includes(TIME_OUT)).length;
  return { faults: problems.length - timeOuts, timeOuts };
}
