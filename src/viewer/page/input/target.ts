import type { Size } from "../../../protocol/desktop.ts";
import type { Gesture } from "../../../protocol/viewing.ts";

/** Where the person's pointer and keys go. */
export interface InputTarget {
  /** The screen's size, while this page has control. */
  readonly size: Size | undefined;
  send(gesture: Gesture): void;
  /** Says that some input cannot be sent, which stops all that follows too. */
  halt(reason: string): void;
  /** Listens for an event, and hears of it only while this page has control. */
  on<Name extends keyof GlobalEventHandlersEventMap>(
    source: GlobalEventHandlers,
    name: Name,
    handle: (event: GlobalEventHandlersEventMap[Name]) => void,
  ): void;
  /** `listener` runs when this page gains or loses control, to forget what was under way. */
  onReset(listener: () => void): void;
}
