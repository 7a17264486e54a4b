import { until } from "../../base/deadline.ts";
import type { FieldKind } from "../../injected/fields.ts";
import { type Actor, KEY, VALIDATION_MS } from "./actor.ts";
import type { PageTarget } from "./page-target.ts";
import { lostFocus } from "./values.ts";

/** Presses Return in a text field, and submits the form of any other. Throws where the page shows that nothing was sent. */
export async function submitPage(actor: Actor, target: PageTarget, kind: FieldKind): Promise<void> {
  const { number, tab, frame } = target;
  const ready = () => target.ask(() => frame.call("readyForm", [number]));
  if (!(await until(ready, { ms: VALIDATION_MS, signal: actor.signal })))
    throw new Error("the form's button is disabled");
  const since = Date.now();
  // A page that is leaving, or has opened a dialog, has been submitted.
  const afterwards = <T>(work: () => Promise<T>) => tab.unlessLeaving(since, work).catch(() => undefined);
  const submitForm = async () => (await afterwards(() => frame.call("submitForm", [number]))) ?? true;
  const attempt = async () => (await afterwards(() => frame.call("attempt", []))) ?? { submitted: true };
  if (kind === "line" || kind === "lines" || !(await submitForm())) {
    const before = await target.ask(() => Promise.all([frame.call("field", [number]), frame.call("breaks", [number])]));
    if (!before[0]?.focused) throw lostFocus();
    await actor.press([KEY.Return]);
    const broke = kind === "lines" && ((await afterwards(() => frame.call("breaks", [number]))) ?? 0) > before[1];
    // A chat box may send on Return, and let it start a line too.
    const sent = async () => tab.traffic.lastAt >= since || (await attempt()).submitted;
    if (broke && !(await until(sent, { ms: 100 }))) {
      await actor.press([KEY.BackSpace]);
      if (!(await submitForm())) throw new Error("Return only starts a new line there, and the field is in no form");
    }
  }
  const { submitted, fault } = await attempt();
  if (fault && !submitted) throw new Error(`the form is not valid (${fault})`);
}
