import type { Listen } from "./listen.ts";
import type { Names } from "./names.ts";
import type { Tree } from "./tree.ts";

/** Submits forms, and tells when the browser has held one back. */
export function pageForms(tree: Tree, names: Names, on: Listen) {
  let submittedAt = 0;
  let invalid = { at: 0, why: "" };
  on("submit", () => (submittedAt = Date.now()));
  on("invalid", ({ target }) => {
    const first = (target as HTMLInputElement).form?.querySelector<HTMLInputElement>(":invalid:not(fieldset)");
    if (first === target && first)
      invalid = { at: Date.now(), why: `${names.nameOf(first, true).label}: ${first.validationMessage}` };
  });

  return {
    /** False where the field is in no form. */
    submitForm(number: number): boolean {
      const element = tree.byNumber(number) as HTMLInputElement | undefined;
      const form = element?.form ?? element?.closest("form");
      form?.requestSubmit();
      return Boolean(form);
    },
    /** The field, and its fault, for which a form was not submitted since a time. */
    heldBack: (since: number) => (invalid.at >= since && submittedAt < since ? names.shorten(invalid.why) : undefined),
  };
}
