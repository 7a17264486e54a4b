import { parseRange } from "../base/content/cell-range.ts";
import { fold } from "../base/text.ts";
import { isPixelKey } from "../perception/merge.ts";
import { isLoading } from "../perception/unknown.ts";
import type { Halt, Memory, RecordedStep, RememberedStep, Shown } from "../protocol/flows/memory.ts";
import type { Survey } from "../protocol/survey.ts";

const MAX_STEPS = 1000;
const MAX_SHOWN = 100;
const LONGEST_LABEL = 100;

/** Pixels are left out, since they do not read the same each time. */
const shownIn = ({ elements }: Survey) =>
  elements.filter(
    ({ key, label, toolbar, covered, states }) =>
      label && !toolbar && !covered && !states?.includes("offscreen") && !isPixelKey(key),
  );

/** The labels of one look that are nowhere in another, not even as a part of a longer one. */
function onlyIn(survey: Survey, other: Survey): Shown[] {
  const known = fold(other.elements.map(({ label }) => label).join("\n"));
  return shownIn(survey)
    .filter(({ label }) => label.length <= LONGEST_LABEL && !known.includes(fold(label)))
    .slice(0, MAX_SHOWN)
    .map(({ type, label }) => ({ type, label }));
}

interface Looks {
  step: RememberedStep;
  before: Survey;
  after?: Survey;
  /** The count of actions at the step's end. */
  actions: number;
}

function noteChange(looks: Looks | undefined): void {
  if (!looks?.after) return;
  const { step, before, after } = looks;
  // A native document lists a paragraph only for a look that seeks it, so its absence from another says nothing.
  const elements = before.elements.filter(({ source, type }) => source !== "atspi" || type !== "text");
  step.change = { appeared: onlyIn(after, before), gone: onlyIn({ ...before, elements }, after) };
}

/** An instance's successful steps. What each changed is taken from the looks that were made anyway, before the next. */
export class StepMemory {
  /** Counts the actions, so that a look is known to have come after one and before the next. */
  actions = 0;
  private readonly steps: RememberedStep[] = [];
  private forgotten = 0;
  private halt: Memory["halt"];
  private tookOver = false;
  private screen: { survey: Survey; actions: number } | undefined;
  /** The last step that acted. A later look may still show more of what it changed. */
  private open: Looks | undefined;

  /** `actions` is the count from when the look began. */
  noteScreen(survey: Survey, actions: number, { query, seeks }: { query?: string; seeks?: string } = {}): void {
    if (actions !== this.actions || isLoading(survey)) return;
    // A look for a cell leaves the toolbars out, which would then seem to appear.
    if (seeks && parseRange(query ?? "")) {
      if (this.screen?.actions !== actions) this.screen = undefined;
      return;
    }
    this.screen = { survey, actions };
    if (this.open?.actions === actions) this.open.after = survey;
  }

  /** Returns the last look before the action. */
  noteAction(): Survey | undefined {
    this.actions++;
    return this.screen?.survey;
  }

  notePerson(): void {
    this.actions++;
    this.screen = undefined;
    const last = this.steps.at(-1);
    if (last) last.caveat = "was followed by a person's input, which is not remembered";
  }

  /** An earlier supervisor's steps have gone with it. */
  noteTakeover(): void {
    this.tookOver = true;
  }

  /** `before` is what `noteAction` returned for the step's first action. */
  add(step: RecordedStep, before: Survey | undefined): void {
    if (this.tookOver && this.steps.length === 0)
      step.caveat = "is the first since the instance was attached again, and any before it are forgotten";
    if (this.steps.push(step) > MAX_STEPS) this.forgotten += this.steps.splice(0, 1).length;
    if (!before) return;
    const { screen, actions, open } = this;
    this.open = { step, before, after: screen?.actions === actions ? screen.survey : undefined, actions };
    // After the call has been answered.
    setImmediate(() => noteChange(open));
  }

  noteHalt(halt: Halt | undefined): void {
    this.halt = halt && { ...halt, since: this.forgotten + this.steps.length };
  }

  recall(): Pick<Memory, "steps" | "forgotten" | "halt"> {
    noteChange(this.open);
    return { steps: this.steps, forgotten: this.forgotten, halt: this.halt };
  }
}
