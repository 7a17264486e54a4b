// Turns a successful call into a step that its instance remembers, with no id left in it.
import type { Call } from "../api/call.ts";
import { namesSecret, Recording } from "../api/recording.ts";
import { dropped } from "../base/debug.ts";
import type { RecordedStep, RecordedTarget } from "../protocol/flows/memory.ts";
import type { Args, Reply, Tool } from "./tool.ts";

const MAX_STEP_BYTES = 100_000;
/** The parameter that holds the label of a tool's target. A flow gives `text` to the other tools that take an id. */
const LABELS: Record<string, string> = {
  click_element: "text",
  move_mouse: "text",
  fill: "label",
  read_element: "label",
};
const OF_THE_CALL = ["instance", "observe", "settle_ms", "offset"];
const OF_THE_TARGET = ["id", "within", "exact", "nth"];
/** These only look, and a flow needs them all the same. */
const KEPT_LOOKS = ["wait_for_text", "wait_for_stable", "wait_ms", "read_element"];
const LOOKING_ACTIONS = ["text", "tabs", "get", "list", "screenshot", "zoom", "cursor_position"];

export const labelParameter = (tool: string): string | undefined => LABELS[tool];

const isRemembered = ({ name, readOnly, unbatchable }: Tool, { action }: Args) =>
  readOnly ? KEPT_LOOKS.includes(name) : !unbatchable && !LOOKING_ACTIONS.includes(String(action));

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
  }

  /** A look that fails only makes the step a weaker one. The step itself will meet the cause, if it lasts. */
  async before(): Promise<void> {
    if (this.isOn && this.call.client.recording !== "labels")
      await this.lookBefore().catch(dropped("looking before a step, to remember it"));
  }

  async after(reply: Reply): Promise<RecordedStep | undefined> {
    const { call, tool, args, screen } = this;
    if (!this.isOn || reply.verified === false || reply.submitted === false || reply.timed_out) return undefined;
    if (tool.name === "type_text" && call.client.recording === "all" && !this.isOnPassword)
      this.isOnPassword = await screen
        .isOnPassword(!/[\n\t]/.test(String(args.text)))
        .catch(dropped("looking after typing", false));
    const step = this.describe(reply);
    const download = fieldOf(fieldOf(reply.downloads, "0"), "name");
    if (typeof download === "string") step.download = download;
    if (JSON.stringify(step).length <= MAX_STEP_BYTES) return step;
    return { tool: tool.name, args: {}, fault: `is larger than ${MAX_STEP_BYTES / 1000} kB` };
  }

  private async lookBefore(): Promise<void> {
    const { call, tool, args, screen, described } = this;
    for (const name of tool.name === "drag" ? ["from", "to"] : tool.name.startsWith("browser") ? [] : ["id"])
      if (typeof args[name] === "number") described.set(name, await screen.byId(args[name]));
    const isByLabel = described.size > 0 || args[labelParameter(tool.name) ?? ""];
    if (call.client.recording !== "all" || isByLabel || !("observe" in args) || tool.readOnly) return;
    if (tool.name === "type_text") this.isOnPassword = await screen.isOnPassword(false);
    else if (/^(double_)?click$/.test(tool.name))
      described.set("point", await screen.atPoint([Number(args.x), Number(args.y)]));
    else await screen.look();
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
    if (tool.name === "type_text")
      return this.isOnPassword ? { ...step, password: "text" } : { ...step, caveat: "holds its text as it was typed" };
    if ("x" in args || "coordinate" in args) return { ...step, caveat: "acts at a point" };
    const hasTarget = described.has("id") || "id" in args || Boolean(args[labelParameter(tool.name) ?? ""]);
    return hasTarget ? this.withTarget(step, reply) : step;
  }

  private withTarget(step: RecordedStep, reply: Reply): RecordedStep {
    const { call, tool, described } = this;
    const parameter = labelParameter(tool.name) ?? "text";
    const given = this.args[parameter];
    // A path of menus, or a cell's address, says more than the label of what it has led to.
    const [found] = call.found.length === 1 && call.found[0]?.lookup.text === given ? this.screen.found() : [];
    const { label = "", type } =
      typeof given === "string" && given ? { label: given, type: undefined } : (call.target ?? {});
    const within = typeof this.args.within === "string" ? [this.args.within] : [];
    const target = described.get("id") ?? found ?? { label, type, contexts: within, needsContext: within.length > 0 };
    if (!target.label) return { ...step, fault: "acts on an element that has no name" };
    const args = without(step.args, [parameter, ...OF_THE_TARGET]);
    const isMasked = reply.value === undefined || namesSecret(target.label);
    const isPassword = tool.name === "fill" && args.value && call.target?.type === "input" && isMasked;
    // An option that a part of its text has chosen is saved by all of it.
    if (tool.name === "fill" && reply.match && call.target?.type === "select") args.value = reply.value ?? args.value;
    const isBare = call.client.recording === "labels" && !call.strict && within.length === 0;
    const caveat = target.nth
      ? "tells its target from others of that name only by its place"
      : isBare && tool.name !== "fill"
        ? "was done by a server without the flows toolset, so its row or dialog is not known"
        : undefined;
    return { ...step, args, target, caveat, ...(isPassword ? { password: "value" } : {}) };
  }

  /** An end of a drag has only a label. */
  private drag(step: RecordedStep): RecordedStep {
    const found = this.screen.found();
    for (const end of ["from", "to"].filter((name) => name in step.args)) {
      const target = typeof this.args[end] === "number" ? this.described.get(end) : found.shift();
      if (!target?.label || target.nth)
        return { ...step, fault: "drags an element that its label does not single out" };
      step.args[end] = target.label;
    }
    return "from" in step.args && "to" in step.args ? step : { ...step, caveat: "acts at a point" };
  }
}
