import type { Box } from "../../../base/geometry.ts";
import type { Chord } from "../../../protocol/desktop.ts";
import type { ElementType, Traits } from "../../../protocol/elements.ts";
import type { AccessibilityBus } from "../bus.ts";
import type { Accessible } from "../tree.ts";

/** All that glovebox knows about one kind of field in an accessibility tree. kinds.ts lists the kinds. */
export interface NativeFieldKind {
  matches(node: Accessible): boolean;
  /** The type that it is listed as. */
  type(node: Accessible): ElementType;
  /** The value and options that it is listed with. A secret has no value. */
  content?(node: Accessible, reader: ContentReader): Promise<Pick<Traits, "value" | "options" | "isCell" | "draws">>;
  /** Sets it, or throws a `Failure` to refuse. */
  fill(field: NativeField, value: string): Promise<Setting>;
}

export interface ContentReader {
  bus: AccessibilityBus;
  /** A node's text, cut for the list; undefined where it is masked. */
  text(node: Accessible): Promise<string | undefined>;
  /** Whether a box shows letters. Given for GTK 4, whose tree reports a masked entry as a plain one, text and all. */
  legible?(box: Box): Promise<boolean>;
}

/** An element as it is listed. */
export interface ListedNode extends Traits {
  node: Accessible;
  key: string;
}

/** The field that is being filled, and the real input that a kind can send. */
export interface NativeField {
  /** What an error calls it. */
  readonly name: string;
  readonly element: ListedNode;
  /** A part of an option's text chooses nothing. */
  readonly exact?: boolean;
  readonly bus: AccessibilityBus;
  readonly signal: AbortSignal;
  /** Reads it from the tree again. */
  reread(): Promise<ListedNode>;
  /** All that its app shows now; with `beyond`, also what is scrolled out of view. */
  readApp(beyond?: boolean): Promise<ListedNode[]>;
  /** Its state set as it is now, for `has`. */
  states(): Promise<number>;
  /** Waits briefly for it to have the focus within its window. */
  takesFocus(): Promise<boolean>;
  isInActiveWindow(): Promise<boolean>;

  /** Scrolls to it, and refuses where it is disabled or covered. */
  reveal(): Promise<unknown>;
  click(): Promise<unknown>;
  /** Clicks another element of its app, such as an option. */
  clickOther(other: ListedNode, name: string): Promise<unknown>;
  press(...chords: Chord[]): Promise<unknown>;
  /** Replaces the selection. */
  type(text: string): Promise<unknown>;
}

/** What a field should hold after `fill`, and how that is checked. */
export interface Setting {
  expected: string;
  /** Without it, the field cannot be read back. */
  read?(): Promise<string | undefined>;
  /** Whether a value that is not exactly `expected` means the same. */
  means?(value: string): boolean;
  /** It can be read, but the screen does not show it, so its value is not reported. */
  secret?: boolean;
  /** Gives the focus back to the field before a submit, where `fill` has moved it on. */
  refocus?(): Promise<unknown>;
  /** Submits it, where its node does not say that it has the focus. */
  submit?(): Promise<unknown>;
}
