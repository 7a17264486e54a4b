import type { Frame } from "../browser/frame.ts";
import type { FieldKind } from "../browser/page/fields.ts";
import { type Actor, KEY } from "./actor.ts";
import type { PageTarget } from "./page-target.ts";
import { lostFocus } from "./values.ts";

/** Presses Return in a text field, and submits the form of any other. Throws where the page shows that nothing was sent. */
export async function submitPage(actor: Actor, target: PageTarget, kind: FieldKind): Promise<void> {
  const { number } = target;
  // A page that has gone, or has opened a dialog, has been submitted.
  const afterwards = <T>(work: (frame: Frame) => Promise<T>) => target.ask(work).catch(() => undefined);
  const submitForm = async () => (await afterwards((frame) => frame.call("submitForm", [number]))) ?? true;
  const since = Date.now();
  if (kind === "line" || kind === "lines" || !(await submitForm())) {
    const [field, breaks] = await target.ask((frame) =>
      Promise.all([frame.call("field", [number]), frame.call("breaks", [number])]),
    );
    if (!field?.focused) throw lostFocus();
    await actor.press([KEY.Return]);
    if (kind === "lines" && ((await afterwards((frame) => frame.call("breaks", [number]))) ?? 0) > breaks) {
      await actor.press([KEY.BackSpace]);
      if (!(await submitForm())) throw new Error("Return only starts a new line there, and the field is in no form");
    }
  }
  const fault = target.tab.traffic.loading ? undefined : await afterwards((frame) => frame.call("heldBack", [since]));
  if (fault) throw new Error(`the form is not valid (${fault})`);
}
