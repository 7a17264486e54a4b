import { until } from "../../base/deadline.ts";
import { dropped } from "../../base/debug.ts";
import { lostFocus } from "../../base/element-errors.ts";
import { PAGE_MS } from "../../base/timeouts.ts";
import type { FieldKind } from "../../injected/fields/kind.ts";
import { KEYS } from "../input/keys.ts";
import type { Actor } from "./actor.ts";
import type { PageTarget } from "./page-target.ts";

/** How soon after Return a chat box sends its message. */
const SEND_MS = 100;
const ONLY_BREAKS_LINE = "Return only starts a new line there, and the field is in no form";

/** Presses Return in a text field, and submits the form of any other. Throws where the page shows that nothing was sent. */
export async function submitPage(actor: Actor, target: PageTarget, onReturn: FieldKind["onReturn"]): Promise<void> {
  const { number, tab, frame } = target;
  if (!(await target.ask(() => frame.call("prepareSubmit", [number], PAGE_MS.validationCall))))
    throw new Error("the form's button is disabled");
  actor.signal.throwIfAborted();
  const since = Date.now();
  // A page that is leaving, or has opened a dialog, has been submitted.
  const afterwards = <T>(work: () => Promise<T>) => tab.unlessLeaving(since, work).catch(dropped("checking a submit"));
  const submitForm = async () => (await afterwards(() => frame.call("submitForm", [number]))) ?? true;
  const attempt = async () => (await afterwards(() => frame.call("submitAttempt", []))) ?? { submitted: true };
  const typingState = () => frame.call("typingState", [number]);
  if (onReturn === "breaksLine") {
    if (!(await submitForm())) throw new Error(ONLY_BREAKS_LINE);
  } else if (onReturn || !(await submitForm())) {
    const before = await target.ask(typingState);
    if (!before.focused) throw lostFocus();
    await actor.press([KEYS.Return]);
    const brokeLine = onReturn === "mayBreakLine" && ((await afterwards(typingState))?.lines ?? 0) > before.lines;
    // A chat box may send on Return, and let it start a line too.
    const sent = async () => tab.traffic.sentSince(since) > 0 || (await attempt()).submitted;
    if (brokeLine && !(await until(sent, { ms: SEND_MS }))) {
      await actor.press([KEYS.BackSpace]);
      if (!(await submitForm())) throw new Error(ONLY_BREAKS_LINE);
    }
  }
  const { submitted, invalid } = await attempt();
  if (invalid && !submitted) throw new Error(`the form is not valid (${invalid})`);
}
