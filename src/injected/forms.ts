import type { Names } from "./names.ts";
import type { Tree } from "./tree.ts";

/** Submits a field's form, and tells what the browser made of that. */
export function pageForms(tree: Tree, names: Names) {
  let attempt: { submitted?: boolean; fault?: string } = {};

  function formOf(number: number) {
    const element = tree.byNumber(number) as HTMLInputElement | undefined;
    return element?.form ?? element?.closest("form");
  }

  function note({ type, target }: Event): void {
    const field = target as HTMLInputElement;
    if (type === "submit") attempt.submitted = true;
    else attempt.fault ??= names.shorten(`${names.nameOf(field, true).label}: ${field.validationMessage}`);
  }

  return {
    /** Begins an attempt. False while the form's own button is disabled, which keeps Return from submitting it. */
    readyForm(number: number): boolean {
      const form = formOf(number);
      attempt = {};
      // On the form itself, since these events do not leave a shadow root.
      for (const type of ["submit", "invalid"]) form?.addEventListener(type, note, true);
      const button = [...(form?.elements ?? [])].find((one) => (one as HTMLButtonElement).type === "submit");
      return !button?.matches(":disabled");
    },
    /** False where the field is in no form. */
    submitForm(number: number): boolean {
      const form = formOf(number);
      form?.requestSubmit();
      return Boolean(form);
    },
    attempt: () => attempt,
  };
}
