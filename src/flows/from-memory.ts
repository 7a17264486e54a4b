// Writes remembered steps as a flow's.

import { SEPARATOR } from "../api/desktop/menus.ts";
import { Failure } from "../base/errors.ts";
import { targetParameter } from "../pipeline/recorder.ts";
import type { Memory, RecordedTarget, RememberedStep } from "../protocol/flows/memory.ts";
import { drawCheck, generalise } from "./draw-check.ts";
import type { Flow, FlowStep } from "./format.ts";
import { Parameters } from "./parameters.ts";
import { escapeTemplate, fileNames, NAME, namesIn, type Values } from "./template.ts";

/** The name by which a flow knows the staging folder of the instance that it runs on. */
export const FILES_DIR = "files_dir";
/** Arguments that choose among a tool's own words, so that no parameter belongs in them. */
const FIXED = ["action", "secret", "direction", "modifiers", "button", "keys", "type", "selector"];
const OF_THE_LAUNCH = ["command", "from"];
/** After these, a step is known to have worked with no check. */
const SELF_CHECKING = /^(wait_|read_element|clipboard|move_mouse|scroll|type_text|launch_app)/;

const nameFor = (label: string) =>
  label
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "_")
    .replace(/^[\d_]+|_$/g, "")
    .slice(0, 40);

function unusedName(wanted: string, taken: object): string {
  const names = Array.from({ length: 1000 }, (_, at) => (at ? `${wanted}_${at + 1}` : wanted));
  return names.find((name) => !Object.hasOwn(taken, name) && NAME.test(name)) ?? wanted;
}

class Writer {
  readonly parameters: Parameters;
  /** The names of the parameters that were typed as passwords. */
  readonly passwords: Set<string>;
  private readonly outputs: Values = {};

  constructor(
    private readonly steps: RememberedStep[],
    given: Values,
    hidden: string[],
    filesDir: string,
  ) {
    const values = { ...given };
    this.passwords = new Set(hidden);
    for (const { password, args, target } of steps) {
      if (!password) continue;
      const value = String(args[password]).replace(/[\n\t]+$/, "");
      const known = Object.keys(values).find((name) => values[name] === value);
      const name = known ?? unusedName(nameFor(target?.label ?? "") || "password", values);
      values[name] = value;
      this.passwords.add(name);
    }
    this.parameters = new Parameters({ ...values, [FILES_DIR]: filesDir });
  }

  /** The parameters that may stand for text on the screen. */
  private get shown(): Values {
    const isShown = ([name]: [string, string]) => !this.passwords.has(name) && name !== FILES_DIR;
    const values = Object.entries(this.parameters.values).filter(isShown);
    const paths = values.filter(([, value]) => /^~?\/+[^/]/.test(value));
    return { ...Object.fromEntries(values), ...fileNames(Object.fromEntries(paths)) };
  }

  write(): FlowStep[] {
    const steps = this.steps.map((step, at) => this.step(step, this.steps[at + 1]));
    // Last, since what counts in an address depends on what the other steps have used.
    for (const { args } of steps) if (typeof args.url === "string") args.url = this.parameters.inUrl(args.url);
    return steps;
  }

  arguments(tool: string, args: Record<string, unknown>): Record<string, unknown> {
    // Only what is looked for on the screen may be a file's name alone.
    const seeks = tool === "wait_for_text" || tool === "drag" || tool === "manage_window";
    const parameters = seeks ? this.parameters.with(this.shown) : this.parameters;
    const template = (name: string, value: unknown): unknown => {
      if (Array.isArray(value)) return value.map((item) => template(name, item));
      if (name === "url" || (typeof value !== "string" && name !== "value")) return value;
      // A file that was uploaded lies in the recording's staging folder, and in no other.
      const filesDir = this.parameters.values[FILES_DIR];
      if (tool === "upload_file" && name === "filepath" && !/^[/~[]/.test(String(value)))
        return `${escapeTemplate(`${filesDir}/`)}${this.parameters.inText(String(value))}`;
      return FIXED.includes(name) ? escapeTemplate(String(value)) : parameters.inText(String(value));
    };
    return Object.fromEntries(Object.entries(args).map(([name, value]) => [name, template(name, value)]));
  }

  private step(remembered: RememberedStep, next: RememberedStep | undefined): FlowStep {
    const { target, window, change } = remembered;
    let { tool, args } = remembered;
    // A click turns a checkbox over, whichever way it stands. What was meant is the state that it was left in.
    if (tool === "click_element" && target?.checked !== undefined && Object.keys(args).length === 0)
      [tool, args] = ["fill", { value: String(!target.checked) }];
    const isChecked =
      SELF_CHECKING.test(tool) ||
      next?.tool === "wait_for_text" ||
      args.action === "navigate" ||
      (tool === "fill" && !args.submit);
    const title = window && !this.showsPassword(window) && generalise(new Parameters(this.shown).inText(window), false);
    const appeared = change?.appeared.filter(({ label }) => !this.showsPassword(label)) ?? [];
    const seen = { ...remembered, change: change && { ...change, appeared } };
    const ends = Object.entries(remembered.ends ?? {}).map(([end, one]) => [end, this.target(tool, one)]);
    return {
      tool,
      args: { ...(target && this.target(tool, target)), ...this.arguments(tool, args), ...Object.fromEntries(ends) },
      window: title || undefined,
      expect: isChecked && !remembered.download ? undefined : drawCheck(seen, this.shown, next?.target?.label),
      as: tool === "read_element" || args.action === "eval" ? this.output(target?.label) : undefined,
    };
  }

  /** An app may say back what was typed. */
  private showsPassword(text: string): boolean {
    const { values } = this.parameters;
    return [...this.passwords].some((name) => values[name] && text.includes(values[name]));
  }

  private target(tool: string, { label, type, words, contexts, columns = {}, needsContext, nth }: RecordedTarget) {
    const shown = new Parameters(this.shown);
    // Where the label names the record, the rest of that record's row would be another's in another run.
    const usual = needsContext && !shown.holds(label) ? contexts[0] : undefined;
    const isWhole = (text: string) => Object.values(this.shown).includes(text);
    const within = contexts.find(isWhole) ?? contexts.find((text) => needsContext && shown.holds(text)) ?? usual;
    // A menu path has no type. A value stands for one of its steps at most, since a run takes it as one label.
    const steps = type ? [label] : label.split(SEPARATOR);
    const [text, context] = [steps.map((one) => shown.inText(one)).join(SEPARATOR), within && shown.inText(within)];
    const column = within && Object.hasOwn(columns, within) ? escapeTemplate(columns[within] ?? "") : undefined;
    const aim = words && shown.inText(words);
    for (const name of shown.used) this.parameters.used.add(name);
    return { [targetParameter(tool)]: text, type, words: aim, within: context, column, ...(nth && { nth }) };
  }

  private output(label = ""): string {
    const name = unusedName(nameFor(label) || "result", { ...this.parameters.values, ...this.outputs });
    this.outputs[name] = "";
    return name;
  }
}

/** Whether a step did not take, and the next one does it again. */
function isCorrected(step: RememberedStep, next: RememberedStep | undefined): boolean {
  const aimOf = ({ tool, target }: RememberedStep) =>
    JSON.stringify([tool, target?.label, target?.contexts[0], target?.nth]);
  return Boolean(step.unverified && next && aimOf(step) === aimOf(next));
}

export interface Range {
  /** From 1, and both included. */
  first: number;
  last: number;
}

/** `hidden` names the given parameters that are passwords. */
export function flowFrom(memory: Memory, { first, last }: Range, given: Values, hidden: string[] = []) {
  const chosen = memory.steps.slice(first - 1 - memory.forgotten, last - memory.forgotten);
  for (const [at, { tool, fault }] of chosen.entries()) {
    const fix = "Save the steps before or after it with `first` and `last`, or do it again by a label.";
    if (fault) throw new Failure("refused", `step ${first + at}, ${tool}, cannot be saved: it ${fault}`, fix);
  }
  const steps = chosen.filter((step, at) => !isCorrected(step, chosen[at + 1]));
  const writer = new Writer(steps, given, hidden, memory.files_dir);
  const written = writer.write();
  const { values, used } = writer.parameters;
  // A file that the first app opened lies in the recording's staging folder, and in no other.
  const { [FILES_DIR]: _, ...ofLaunch } = values;
  const launch = Object.entries(memory.launch).map(([name, value]) => [
    name,
    OF_THE_LAUNCH.includes(name) && typeof value === "string"
      ? launchTemplate(value, new Parameters(ofLaunch, used))
      : value,
  ]);
  const isUsed = (name: string) => used.has(name) || namesIn(written).includes(`${name}.name`);
  const names = Object.keys(values).filter((name) => isUsed(name) && name !== FILES_DIR);
  const flow: Flow = {
    params: Object.fromEntries(names.map((name) => [name, writer.passwords.has(name) ? undefined : values[name]])),
    launch: Object.fromEntries(launch),
    steps: written,
  };
  const caveats = Map.groupBy(steps.keys(), (at) => steps[at]?.caveat);
  const warnings = [...caveats].flatMap(([caveat, at]) =>
    caveat ? `Step ${at.map((one) => one + 1).join(", ")} ${caveat}.` : [],
  );
  if (memory.unnamedSource !== undefined)
    warnings.push(
      `A run will not have the logins of instance ${memory.unnamedSource}, which has no name. Log in under a name, and give that as \`from\` in the flow's \`launch\`.`,
    );
  return { flow, warnings };
}

/** A command's addresses follow the rules of addresses. */
const launchTemplate = (command: string, parameters: Parameters): string =>
  command
    .split(/(https?:\/\/[^\s'"]+)/)
    .map((piece, at) => (at % 2 ? parameters.inUrl(piece) : parameters.inText(piece)))
    .join("");
