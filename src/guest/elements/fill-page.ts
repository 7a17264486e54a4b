import { until } from "../../base/deadline.ts";
import { Failure, quote } from "../../base/errors.ts";
import { type Actor, KEY } from "./actor.ts";
import type { PageTarget } from "./page-target.ts";
import { submitPage } from "./submit-page.ts";
import { bareCause, disabled, gone } from "./target.ts";
import {
  cannotUncheck,
  noOption,
  notAField,
  notFocused,
  type Outcome,
  READ_BACK,
  readOnly,
  requireOneLine,
  wantedNumber,
  wantedState,
} from "./values.ts";

const OPEN_MS = 2000;
const MAX_KEYS = 2000;
const FORMATS: Record<string, string> = {
  date: "2026-03-31",
  time: "14:30",
  month: "2026-03",
  week: "2026-W14",
  "datetime-local": "2026-03-31T14:30",
  color: "#ff8800",
  range: "40",
};

/** Sets one field of a page. Each method resolves to the value that the field should then hold. */
class PageFill {
  constructor(
    private readonly actor: Actor,
    private readonly target: PageTarget,
    private readonly value: string,
  ) {}

  async field() {
    const field = await this.target.ask((frame) => frame.call("field", [this.target.number]));
    if (!field) throw gone(this.target.name);
    return field;
  }

  async line(): Promise<string> {
    requireOneLine(this.target.name, this.value);
    return this.lines();
  }

  async lines(): Promise<string> {
    const { actor, target, value } = this;
    await actor.click(target);
    await this.requireFocus();
    await actor.selectAll();
    // As keys, a tab would leave the field and a line break could send a message.
    if (/[\n\t]/.test(value) || value.length > MAX_KEYS) await target.ask(() => target.tab.driver.insertText(value));
    else await actor.type(value);
    return value;
  }

  async toggle(): Promise<string> {
    const wanted = String(wantedState(this.target.name, this.value));
    if ((await this.field()).value !== wanted) await this.actor.click(this.target);
    return wanted;
  }

  async radio(): Promise<string> {
    if (!wantedState(this.target.name, this.value) && (await this.field()).value === "true")
      throw cannotUncheck(this.target.name);
    return this.toggle();
  }

  /** Chosen in the open list, so that the page hears of one change and not of each option on the way. */
  async menu(): Promise<string> {
    const { actor, target } = this;
    const { text, position } = await this.option(0);
    if ((await this.field()).value === text) return text;
    await actor.click(target);
    const opened = await until(async () => (await this.field()).open ?? true, { ms: OPEN_MS, signal: actor.signal });
    if (!opened)
      throw new Failure(
        "refused",
        `${target.name} was clicked but did not open`,
        "Call parse_screen: the page may draw a list of its own.",
      );
    await actor.press([KEY.Home], ...Array.from({ length: position }, () => [KEY.Down]), [KEY.Return]);
    return text;
  }

  async list(wait = 0): Promise<string> {
    const { number, text } = await this.option(wait);
    await this.actor.click(this.target.sibling(number, `the option ${quote(text)}`));
    return text;
  }

  async widget(): Promise<string> {
    const { actor, target } = this;
    await actor.click(target);
    try {
      return await this.list(OPEN_MS);
    } catch (cause) {
      // With no list open, Escape could close the dialog that the field is in.
      if (await target.ask((frame) => frame.call("listsOptions", [target.number]))) await actor.press([KEY.Escape]);
      const { code, fix, details } = Failure.from(cause);
      throw new Failure(code, `${bareCause(cause)}: it was opened, and nothing was chosen`, fix, details);
    }
  }

  async set(): Promise<string> {
    const { target, value } = this;
    const accepted = await target.ask((frame) => frame.call("accepted", [target.number, value]));
    const { inputType } = await this.field();
    if (accepted === undefined)
      throw new Failure(
        "usage",
        `${quote(value)} is no value for ${target.name}, of type ${inputType}`,
        `Write it like "${FORMATS[inputType]}".`,
      );
    await this.focus();
    await target.ask((frame) => frame.call("set", [target.number, accepted]));
    return accepted;
  }

  /** A slider that the page draws itself moves by arrow keys, until it is there or stops getting nearer. */
  async steps(): Promise<string> {
    const wanted = wantedNumber(this.target.name, this.value);
    await this.focus();
    await this.requireFocus();
    let [now, step] = [Number((await this.field()).value), 0];
    for (let round = 0; round < 8 && Math.abs(wanted - now) > step / 2; round++) {
      const count = step ? Math.min(MAX_KEYS, Math.round(Math.abs(wanted - now) / step)) : 1;
      await this.actor.press(...Array.from({ length: count }, () => [wanted > now ? KEY.Right : KEY.Left]));
      const after = Number((await this.field()).value);
      if (after === now) break;
      [now, step] = [after, Math.abs(after - now) / count];
    }
    return String(wanted);
  }

  private async focus(): Promise<void> {
    const { actor, target } = this;
    await actor.activate((await target.locate()).point);
    // The browser's address bar may have the keyboard.
    await target.ask((frame) => Promise.all([target.tab.focus(), frame.call("focus", [target.number])]));
  }

  private async requireFocus(): Promise<void> {
    if (!(await until(async () => (await this.field()).focused, READ_BACK))) throw notFocused(this.target.name);
  }

  private async option(wait: number) {
    const { target, value } = this;
    const look = () => target.ask((frame) => frame.call("option", [target.number, value]));
    await until(async () => (await look()).number, { ms: wait, signal: this.actor.signal });
    const { options, ...found } = await look();
    if (found.number === undefined) throw noOption(target.name, value, options ?? []);
    if (found.position < 0) throw disabled(`the option ${quote(found.text)}`);
    return found;
  }
}

export async function fillPage(actor: Actor, target: PageTarget, value: string): Promise<Outcome> {
  const fill = new PageFill(actor, target, value);
  const { kind, label, ...before } = await fill.field();
  if (!kind || target.ref.includes("/")) throw notAField(target.name);
  if (before.readOnly) throw readOnly(target.name);
  const expected = await fill[kind]();
  const holds = () =>
    target.ask(
      async (frame) =>
        (await frame.call("holds", [target.number, expected])) ||
        (kind === "widget" && frame.call("showsChoice", [target.number, expected])),
    );
  try {
    const verified = (await until(holds, READ_BACK)) ?? false;
    const after = await fill.field();
    if (after.suggesting) actor.warnings.push("Its list of suggestions is open, and none has been chosen.");
    return { label, verified, value: after.value, submit: () => submitPage(actor, target, kind) };
  } catch (cause) {
    // The change itself may have opened a dialog, or replaced the field or its page.
    actor.warnings.push(`It was set, but could not be read back: ${bareCause(cause)}.`);
    return { label, verified: null, value: undefined, submit: () => Promise.reject(cause) };
  }
}
