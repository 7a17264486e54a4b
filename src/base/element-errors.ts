// Why an element could not be clicked or filled. Pages and accessibility trees refuse in the same words.
import { Failure, quote } from "./errors.ts";

const NOTHING_DONE = "so nothing was done";
const ONLY_SCROLLED = "so it was only scrolled to";

/** A failure's message without its claim that nothing was done. */
export const bareCause = (cause: unknown): string =>
  Failure.from(cause).message.replace(`, ${NOTHING_DONE}`, "").replace(`, ${ONLY_SCROLLED}`, "");

/** The same failure, for an action that has scrolled to its element. */
export function afterScrolling(cause: unknown): unknown {
  if (cause instanceof Failure) cause.message = cause.message.replace(NOTHING_DONE, ONLY_SCROLLED);
  return cause;
}

/**
 * Whether a failure says that this element was gone, disabled or covered before a click or a key reached it. It goes by
 * the message on purpose: a caller that has acted rewords that but keeps the details, and must not be tried again.
 */
export const leftUntouched = ({ message, details }: Failure, name: string): boolean =>
  /^(gone|disabled|covered)$/.test(String(details.cause)) &&
  message.startsWith(name) &&
  (message.endsWith(NOTHING_DONE) || message.endsWith(ONLY_SCROLLED));

export const gone = (name: string, how = "is gone"): Failure =>
  new Failure("not-found", `${name} ${how}, ${NOTHING_DONE}`, "Call parse_screen to see what is there now.", {
    cause: "gone",
  });

export const disabled = (name: string): Failure =>
  new Failure(
    "refused",
    `${name} is disabled, ${NOTHING_DONE}`,
    "Do what enables it first, such as filling in the form.",
    { cause: "disabled" },
  );

export const covered = (
  name: string,
  by: string,
  fix = "Close or move what covers it: parse_screen lists what is on top.",
): Failure => new Failure("refused", `${name} is covered by ${by}, ${NOTHING_DONE}`, fix, { cause: "covered" });

export const inHiddenTab = (name: string, tab: number): Failure =>
  new Failure(
    "refused",
    `${name} is in a tab that is not on the screen, ${NOTHING_DONE}`,
    `Bring it to the front with browser(action="switch_tab", tab=${tab}).`,
    { cause: "covered" },
  );

export const notInView = (name: string): Failure =>
  new Failure(
    "refused",
    `${name} could not be brought into view, ${NOTHING_DONE}`,
    "Scroll to it, or enlarge its window with manage_window.",
    { cause: "offscreen" },
  );

export const cannotUncheck = (name: string): Failure =>
  new Failure(
    "refused",
    `${name} is a radio button, which only the choice of another can clear`,
    'Fill another of its group with "true".',
  );

export const readOnly = (name: string): Failure =>
  new Failure(
    "refused",
    `${name} is read-only, so nothing was typed`,
    "Click it with click_element: it may open a picker.",
  );

export const focusTaken = (name: string): Failure =>
  new Failure(
    "refused",
    `the page kept taking the focus from ${name}, which may hold a part of the value. No other field got the keys`,
    "Wait until the page is still, and fill it again.",
  );

export const notFocused = (name: string): Failure =>
  new Failure(
    "refused",
    `${name} was clicked but did not take the focus, so nothing was typed`,
    "Call parse_screen: the click may have opened something.",
  );

export const lostFocus = (): Error =>
  new Error("the field does not have the focus, so Return would have gone elsewhere");

export const notAField = (name: string): Failure =>
  new Failure(
    "usage",
    `${name} is not a field that can be set and read back`,
    "Use click_element, then type_text or press_keys; or drag.",
  );

export const noOption = (name: string, value: string, options: string[]): Failure =>
  new Failure("not-found", `${name} has no single option ${quote(value)}`, "Pass the text of one of `options`.", {
    options,
  });
