import type { ElementType } from "../../protocol/elements.ts";

export type KeyName = "SelectAll" | "Home" | "Left" | "Right" | "Down" | "Return" | "Escape";

/** Real input, which the guest sends. `Target` is how an element is named: itself here, and its number in the guest. */
export type Step<Target = Element> = {
  /** This step gives the field its value. If the page stops answering after it, the fill is unverified but no failure. */
  sets?: boolean;
} & (
  | {
      do: "click";
      element: Target;
      /** What an error calls the element, where that is not the field. */
      name?: string;
      /** If the click fails, its error is thrown at the `yield`, so that the kind can clean up. */
      rethrow?: boolean;
    }
  /** With `toPopup`, the keys go to a list that the browser draws, and the page sees none of them. */
  | { do: "press"; keys: KeyName[]; toPopup?: boolean }
  /** Types the value that was asked for, or else `text`, key by key. */
  | { do: "type"; selectAllFirst: boolean; text?: string }
  /** Puts that value in place of the selection at once, with no key events. */
  | { do: "insert" }
  /** Scrolls to the field, and gives the keyboard to its window and page, without a click. */
  | { do: "activate" }
  /** For a field that the kind sets by script, so that the guest knows of that before the page can leave or block. */
  | { do: "nothing" }
  /** Its `yield` gives whether a request that the page has begun during this fill is still under way. */
  | { do: "checkRequests" }
);

/** Each `yield` returns once the page has handled that step's input. It costs one call to the page. */
export type Steps<Result = void> = AsyncGenerator<Step, Result, boolean | undefined>;

export interface FillRequest {
  value: string;
  /** What an error calls the field. */
  name: string;
  /** The field is left afterwards, and read back after that. */
  commit?: boolean;
  /** A part of an option's text chooses nothing. */
  exact?: boolean;
}

/** How to read a field back, where it is not enough to compare its value with a text. */
export interface Setting {
  /** Whether it holds what was asked for; null where that cannot be told. */
  holds(): boolean | null;
  /** What it holds, where the kind's `value` does not say. */
  value?(): string | undefined;
  /** An option was chosen by a part of its text. */
  match?: "partial";
  warning?(): string | undefined;
  /** Return would not submit it, although it does in others of its kind. */
  ignoresReturn?: boolean;
  /** The element that has the keyboard for the field, where that is another. */
  keyboard?(): Element | undefined;
}

/** What most kinds are recognised by, read once for all of them. */
export interface Markup {
  /** An HTML element's tag, in lower case; empty for any other element. */
  tag: string;
  /** An `<input>`'s type; empty for any other element. */
  inputType: string;
  /** Its ARIA role. It is empty for a native field, whose tag decides how it works whatever its role says. */
  role: string;
}

/** All that glovebox knows about one kind of field in a page. kinds.ts lists the kinds. */
export interface FieldKind<Field extends Element = Element> {
  /** Asked of every element in a scan, so it should look at `markup` before it touches the element. */
  matches(markup: Markup, element: Element): boolean;
  /** The type that it is listed as. */
  type(field: Field): ElementType;
  /** Its whole value, a password's too: the callers keep secrets in the page. */
  value(field: Field): string | undefined;
  /** The `options` that it is listed with. */
  options?(field: Field): string[];
  /** What is inside it is not listed. */
  hidesChildren?: boolean;

  /** Sets it, and returns what it should then hold. Throws a `Failure` to refuse. Without it, `fill` is refused. */
  fill?(field: Field, request: FillRequest): Steps<string | Setting>;
  /** Whether it refuses changes, where `readonly` and `aria-readonly` do not tell. */
  isReadOnly?(field: Field): boolean;
  /** What Return does in it. Where this is not set, `submit` submits its form without a key. */
  onReturn?: "submits" | "mayBreakLine" | "breaksLine";
}
