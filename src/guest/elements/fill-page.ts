// Fills a page's field. The page decides what to do (injected/fields/), and this file sends the real input for it.

import { dropped } from "../../base/debug.ts";
import { bareCause } from "../../base/element-errors.ts";
import { Failure } from "../../base/errors.ts";
import { PAGE_MS } from "../../base/timeouts.ts";
import type { FillReply, Progress } from "../../injected/fields/fill.ts";
import type { Step } from "../../injected/fields/kind.ts";
import type { Filling } from "../../protocol/desktop.ts";
import { DialogOpen, PageFrozen } from "../browser/errors.ts";
import { pageKey } from "../browser/page-elements.ts";
import { TEXT_MS, UNREAD } from "../input/input.ts";
import { KEYS } from "../input/keys.ts";
import type { Actor } from "./actor.ts";
import type { Lookup, PageTarget } from "./page-target.ts";
import { typeSecret } from "./secrets.ts";
import { submitPage } from "./submit-page.ts";
import type { FillOutcome } from "./target.ts";

/** `continueFill` waits for the input to arrive, so no other call need do that. */
const NO_WAIT = { awaitPage: false };

/** A step that has been carried out, or has failed and been reported to the page. */
interface Performed {
  /** Asks for the page's next step. */
  next(): Promise<FillReply>;
  failed?: boolean;
}

export async function fillPage(actor: Actor, target: PageTarget, filling: Filling): Promise<FillOutcome> {
  const { value, commit, exact } = filling;
  const position = await target.assumedPosition();
  const request = { value, name: target.name, commit, exact };
  const start = await target.ask((frame) => frame.call("startFill", [target.sought, request, position?.holes ?? null]));
  const { label, located } = start;
  const fill = new PageFill(actor, target, filling, position && located && { position, located });
  let reply: FillReply | { error: unknown } = start.reply;
  let isSet = false;
  const cancel = () => target.frame.call("cancelFill", []).catch(dropped("cancelling a fill"));
  while ("step" in reply) {
    const { step }: { step: Step<number> } = reply;
    // Firefox's pages go on answering under their own dialog, which would get the step's input.
    if (target.tab.dialog && step.do !== "nothing") {
      cancel();
      reply = { error: new DialogOpen(target.tab.dialog) };
      break;
    }
    const { next, failed }: Performed = await fill.perform(step).catch((cause) => {
      cancel();
      throw cause;
    });
    isSet = !failed && (isSet || step.sets === true);
    reply = await next().catch((error: unknown) => ({ error }));
  }
  // The listener that opened a dialog may yet take the value back.
  if ("done" in reply && isSet && target.tab.dialog) reply = { error: new DialogOpen(target.tab.dialog) };
  if ("done" in reply) {
    const { verified, value: held, match, warning, onReturn, keyboard } = reply.done;
    if (warning) actor.warnings.push(warning);
    const submit = async () => {
      if (commit) await target.ask((frame) => frame.call("refocus", [keyboard]));
      await submitPage(actor, target.sibling(keyboard, target.name), onReturn);
    };
    return { label, verified, value: held, match, fields: [...fill.secretFields], submit };
  }
  const cause = "error" in reply ? reply.error : Failure.fromFields(reply.failure);
  // A kind's own refusal stands, whatever steps came before it.
  if (!isSet || ("failure" in reply && reply.failure.cause !== "gone")) throw cause;
  // The change itself may have opened a dialog, or replaced the field or its page.
  actor.warnings.push(`It was set, but could not be read back: ${bareCause(cause)}.`);
  return { label, verified: null, value: undefined, submit: () => Promise.reject(cause) };
}

/** An answer lacks a reply only after a click that missed, and that is tried again or refused before this is asked. */
function replyOf(answer: { reply?: FillReply } | undefined): FillReply {
  if (!answer?.reply) throw new Error("the page gave no next step");
  return answer.reply;
}

class PageFill {
  /** The keys of the fields that have taken a part of a secret. */
  readonly secretFields = new Set<string>();
  private readonly begunAt = Date.now();

  constructor(
    private readonly actor: Actor,
    private readonly target: PageTarget,
    private readonly filling: Filling,
    /** Where the first step's element is, if that step is a click. */
    private firstLookup: Lookup | undefined,
  ) {}

  async perform(step: Step<number>): Promise<Performed> {
    const { actor, target } = this;
    const { value, secret } = this.filling;
    if (secret !== undefined && (step.do === "type" || step.do === "insert")) return this.typeSecret(step);
    switch (step.do) {
      case "click":
        return this.click(target.succession ? target : target.sibling(step.element, step.name ?? target.name)).catch(
          (cause) => {
            if (!step.rethrow || !(cause instanceof Failure) || cause instanceof PageFrozen) throw cause;
            return { ...this.sent({ failure: cause.fields() }), failed: true };
          },
        );
      case "press":
        await actor.press(
          step.keys.map((key) => KEYS[key]),
          NO_WAIT,
        );
        return this.sent(step.toPopup ? {} : { keys: step.keys.length });
      case "type": {
        if (step.selectAllFirst) await actor.press([KEYS.SelectAll], NO_WAIT);
        const keys = (await actor.type(step.text ?? value, NO_WAIT)) + Number(step.selectAllFirst);
        return this.sent({ keys }, TEXT_MS);
      }
      case "insert":
        await target.ask(() => target.tab.driver.insertText(value));
        return this.sent({});
      case "activate":
        await actor.activate((await target.locate()).point);
        // The browser's address bar may have the keyboard.
        await target.ask(() => target.tab.focus());
        return this.sent({});
      case "nothing":
        return this.sent({});
      case "checkRequests":
        return this.sent({ requesting: target.tab.traffic.busySince(this.begunAt) });
    }
  }

  private async typeSecret(step: Step<number> & { do: "type" | "insert" }): Promise<Performed> {
    const { actor, target } = this;
    const { text = this.filling.value, selectAllFirst = false } = step.do === "type" ? step : {};
    let field: number | null = target.number;
    const hasFocus = async (isFirst: boolean) => {
      const last = field;
      field = last === null ? null : await target.ask((frame) => frame.call("secretTarget", [last, isFirst]));
      if (field !== null) this.secretFields.add(pageKey(target.frame, field));
      return field !== null;
    };
    if (selectAllFirst) await actor.press([KEYS.SelectAll]);
    await typeSecret(actor, target.name, text, hasFocus);
    return this.sent({});
  }

  private continueFill(progress: Progress, ms: number = PAGE_MS.fillCall) {
    return this.target.ask((frame) => frame.call("continueFill", [progress], ms));
  }

  private sent(progress: Progress, ms?: number): Performed {
    const next = () =>
      this.continueFill(progress, ms).then(replyOf, (cause) => {
        if (progress.keys && this.target.tab.isFrozenBy(cause)) this.actor.warnings.push(UNREAD);
        throw cause;
      });
    return { next };
  }

  /** One call both checks the click and, where that hit, gets the next step. */
  private async click(element: PageTarget): Promise<Performed> {
    let answer: ReturnType<PageFill["continueFill"]> | undefined;
    await this.actor.click({
      name: element.name,
      needsHoverFirst: element.needsHoverFirst,
      awaitsClick: true,
      cancelClick: () => element.cancelClick(),
      locate: (willClick) => {
        const known = this.firstLookup;
        this.firstLookup = undefined;
        return element.locate(willClick, known);
      },
      clickOutcome: (clickedAt) => {
        answer = this.continueFill({ clickedAt });
        return answer.then(
          ({ click = "hit" }) => click,
          (cause) => element.outcomeAfter(cause),
        );
      },
    });
    return { next: async () => replyOf(await answer) };
  }
}
