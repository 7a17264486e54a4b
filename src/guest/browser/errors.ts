// The ways in which a call to a browser fails, whatever the driver.
import { logDropped } from "../../base/debug.ts";
import { Failure } from "../../base/errors.ts";
import type { Dialog } from "../../protocol/desktop.ts";

/** The browser refused a command, mostly because its page, frame or node has gone. */
export class ProtocolError extends Error {}

export class PageFrozen extends Failure {
  constructor(ms: number) {
    super(
      "backend",
      `the page is frozen: it has not answered for ${ms / 1000} s`,
      'Wait and try again, or close it with browser(action="close_tab").',
    );
  }
}

/** For the browser's own dialogs, by type. */
const PROMPT_FIXES: Record<string, string> = {
  print: "parse_screen lists the print preview: click its Save, Print or Cancel with click_element.",
  "sign-in": 'Fill "Username" and "Password", then click_element "Sign in" or "Cancel".',
  browser: "parse_screen lists it: click one of its buttons with click_element.",
};

export class DialogOpen extends Failure {
  constructor(dialog: Dialog) {
    super(
      "refused",
      `${dialog.type === "alert" ? "an" : "a"} ${dialog.type} dialog is blocking the page`,
      PROMPT_FIXES[dialog.type] ?? 'Answer it with browser(action="dialog").',
      {
        dialog,
      },
    );
  }
}

export const pageCrashed = (): Failure =>
  new Failure("backend", "the page has crashed", 'Load it again with browser(action="reload").');

/** Turns a `ProtocolError` into undefined, and logs it. `doing` names the work, as in "closing a tab". */
export function unlessRefused<T>(doing: string, answer: Promise<T>): Promise<T | undefined> {
  return answer.catch((cause) => {
    if (!(cause instanceof ProtocolError)) throw cause;
    logDropped(doing, cause);
    return undefined;
  });
}
