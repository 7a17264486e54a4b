// Turns a successful call into a step that its instance remembers, with no id left in it.
import type { Call } from "../api/call.ts";
import { namesSecret, Recording } from "../api/recording.ts";
import { dropped } from "../base/debug.ts";
import { fold } from "../base/text.ts";
import type { RecordedStep, RecordedTarget } from "../protocol/flows/memory.ts";
import type { Args, Reply, Tool } from "./tool.ts";

const MAX_STEP_BYTES = 100_000;
/** The parameter that holds the label of a tool's target. */
const LABELS: Record<string, string> = {
  click_element: "text",
  move_mouse: "text",
  fill: "label",
  read_element: "label",
};
const CREDENTIAL = /token|secret|password|api.?key/i;
const BY_PLACE = "tells its target from others of that name only by its place";
const OF_THE_CALL = ["instance", "observe", "settle_ms", "offset"];
const OF_THE_TARGET = ["id", "within", "exact", "nth"];
/** These only look, and a flow needs them all the same. */
const KEPT_LOOKS = ["wait_for_text", "wait_for_stable", "wait_ms"];
const LOOKING_ACTIONS = ["text", "tabs", "get", "list", "screenshot", "zoom", "cursor_position"];

export const labelParameter = (tool: string): string | undefined => LABELS[tool];

/** Where a flow's step has its target's label, also for a tool that takes only an id. */
export const targetParameter = (tool: string): string => LABELS[tool] ?? (tool === "select_text" ? "label" : "text");

function isRemembered({ name, readOnly, unbatchable, input }: Tool, { action, offset }: Args): boolean {
  if (readOnly) return KEPT_LOOKS.includes(name);
  // Where an `action` may be left out, the tool then only lists.
  const onlyLooks = "action" in input.shape && LOOKING_ACTIONS.includes(String(action ?? "list"));
  return !unbatchable && !onlyLooks && !(name === "read_element" && offset);
}

const isTyping = ({ name }: Tool, { action }: Args) =>
  name === "type_text" || (name === "computer" && action === "type");

/** What a person should look at in a step, whatever its target is. */
function caveatOf({ name }: Tool, args: Args, reply: Reply): string | undefined {
  if (reply.verified === false) return "was not verified, and a run halts there unless it is";
  if (reply.truncated && (name === "read_element" || args.action === "eval"))
    return "read more than fits a result, and a run halts there: have it read less, or remove it";
  const address = URL.parse(String(args.url));
  if (address?.password) return "holds a password in its address";
  if (address?.searchParams.keys().some((key) => CREDENTIAL.test(key))) return "may hold a credential in its address";
  if (args.action === "set" || (args.action === "dialog" && args.text)) return "holds its text as it was given";
  return args.tab === undefined ? undefined : "names a tab by its number, which may be another's in a run";
}

const without = (args: Args, names: string[]): Args =>
  Object.fromEntries(Object.entries(args).filter(([name]) => !names.includes(name)));

/** A field of an object in a reply. */
const fieldOf = (holder: unknown, name: string): unknown => Object(holder)[name];

/** Follows one step. How much it looks at the screen for that is the client's `recording`. */
export class StepRecorder {
  private readonly screen: Recording;
  private readonly isOn: boolean;
  /** By the parameter that held their id, or `point`. */
  private readonly described = new Map<string, RecordedTarget | undefined>();
  private isOnPassword = false;

  constructor(
    private readonly call: Call,
    private readonly tool: Tool,
    private readonly args: Args,
    private readonly written: Args,
  ) {
    this.screen = new Recording(call);
    this.isOn = isRemembered(tool, args);
    call.found = [];
    call.contexts.clear();
  }

  /** A look that fails only makes the step a weaker one. The step itself will meet the cause, if it lasts. */
  async before(): Promise<void> {
    if (this.isOn && this.call.client.recording === "all")
      await this.lookBefore().catch(dropped("looking before a step, to remember it"));
  }

  async after(reply: Reply): Promise<RecordedStep | undefined> {
    const { call, tool, args, screen } = this;
    if (!this.isOn || (tool.readOnly && reply.timed_out)) return undefined;
    if (isTyping(tool, args) && call.client.recording === "all" && !this.isOnPassword)
      this.isOnPassword = await screen
        .isOnPassword(!/[\n\t]/.test(String(args.text)))
        .catch(dropped("looking after typing", false));
    for (const name of tool.name === "drag" ? ["from", "to"] : ["id"])
      if (typeof args[name] === "number") this.described.set(name, screen.byId(args[name]));
    const step = this.describe(reply);
    step.caveat = caveatOf(tool, args, reply) ?? step.caveat;
    if (reply.verified === false) step.unverified = true;
    // The field was set all the same, and later steps count on that.
    if (reply.submitted === false) step.args = without(step.args, ["submit"]);
    const download = fieldOf(fieldOf(reply.downloads, "0"), "name");
    if (typeof download === "string") step.download = download;
    if (JSON.stringify(step).length <= MAX_STEP_BYTES) return step;
    return { tool: tool.name, args: {}, fault: `is larger than ${MAX_STEP_BYTES / 1000} kB` };
  }

  private async lookBefore(): Promise<void> {
    const { tool, args, screen, described } = this;
    const hasTarget = args.id !== undefined || args[labelParameter(tool.name) ?? ""];
    if (hasTarget || tool.readOnly) return;
    if (isTyping(tool, args)) this.isOnPassword = await screen.isOnPassword(false);
    else if (/^(double_)?click$/.test(tool.name))
      described.set("point", await screen.atPoint([Number(args.x), Number(args.y)]));
    else if ("observe" in args) await screen.look();
  }

  private describe(reply: Reply): RecordedStep {
    const { tool, written, described } = this;
    const isUsual = ([name, value]: [string, unknown]) =>
      !Object.hasOwn(tool.input.shape, name) ||
      (value ?? undefined) === undefined ||
      value === tool.input.shape[name]?.def.defaultValue ||
      (value === "" && name !== "value");
    const args = without(Object.fromEntries(Object.entries(written).filter((entry) => !isUsual(entry))), OF_THE_CALL);
    const step: RecordedStep = { tool: tool.name, args };
    const { window } = reply;
    const atPoint = described.get("point");
    if (atPoint) {
      const count = tool.name === "double_click" && { count: 2 };
      return { tool: "click_element", args: { ...without(args, ["x", "y"]), ...count }, target: atPoint };
    }
    if (tool.name === "drag") return this.drag(step);
    if (tool.name === "manage_window" && /^\d+$/.test(String(args.window))) {
      const title = fieldOf(window, "title");
      return title ? { ...step, args: { ...args, window: title } } : { ...step, fault: "names a window by its id" };
    }
    if (/^(type_text|press_keys)$/.test(tool.name) && typeof window === "string") step.window = window;
    if (tool.name === "select_text") return this.selection(step);
    if (isTyping(tool, args))
      return this.isOnPassword ? { ...step, password: "text" } : { ...step, caveat: "holds its text as it was typed" };
    if ("x" in args || "coordinate" in args) return { ...step, caveat: "acts at a point" };
    const hasTarget = described.has("id") || "id" in args || Boolean(args[labelParameter(tool.name) ?? ""]);
    return hasTarget ? this.withTarget(step, reply) : step;
  }

  private withTarget(step: RecordedStep, reply: Reply): RecordedStep {
    const { call, tool, described } = this;
    const parameter = labelParameter(tool.name) ?? "text";
    const given = this.args[parameter];
    const [found] = this.screen.found();
    // A table or a group is no element, and is read by its name.
    const name = given || (tool.name === "read_element" && reply.label);
    const { label = "", type } = typeof name === "string" ? { label: name, type: undefined } : (call.target ?? {});
    const within = typeof this.args.within === "string" ? [this.args.within] : [];
    const target = described.get("id") ?? found ?? { label, type, contexts: within, needsContext: within.length > 0 };
    if (!target.label) return { ...step, fault: "acts on an element that has no name" };
    const args = without(step.args, [parameter, ...OF_THE_TARGET]);
    const isMasked = reply.value === undefined || namesSecret(target.label);
    const isPassword = tool.name === "fill" && args.value && call.target?.type === "input" && isMasked;
    // An option that a part of its text has chosen is saved by all of it.
    if (call.target?.type === "select" && reply.verified && typeof reply.value === "string") {
      const [asked, held] = [fold(String(args.value)), fold(reply.value)];
      if (typeof args.value === "string" && asked && held !== asked && held.includes(asked)) args.value = reply.value;
    }
    const isBare = call.client.recording === "labels" && !call.strict && within.length === 0;
    const caveat = target.nth
      ? BY_PLACE
      : isBare && tool.name !== "fill"
        ? "was done by a server without the flows toolset, so its row or dialog is not known"
        : undefined;
    return { ...step, args, target, caveat, ...(isPassword ? { password: "value" } : {}) };
  }

  /** Its `text` and `nth` are those of the words. Words that are not alone in their window halt a run. */
  private selection(step: RecordedStep): RecordedStep {
    if (!("id" in step.args)) return step;
    const [target, args] = [this.described.get("id"), without(step.args, ["id"])];
    if (target?.label && !target.nth) return { ...step, args, target };
    if (args.nth) return { ...step, fault: "counts words in an element that no label singles out" };
    return { ...step, args, caveat: "looks for its words in the whole window" };
  }

  /** An end that a label has found, and that lies in no record or dialog, is saved as that label. */
  private drag(step: RecordedStep): RecordedStep {
    const found = this.screen.found();
    for (const end of ["from", "to"].filter((name) => name in step.args)) {
      const isById = typeof this.args[end] === "number";
      const target = isById ? this.described.get(end) : found.shift();
      if (!target?.label || target.words) return { ...step, fault: "drags an element that no whole label names" };
      step.args[end] = target.label;
      if (isById || target.needsContext) step.ends = { ...step.ends, [end]: target };
      if (target.nth) step.caveat = BY_PLACE;
    }
    return "from" in step.args && "to" in step.args ? step : { ...step, caveat: "acts at a point" };
  }
}
