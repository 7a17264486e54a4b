import type { Dialog } from "../../protocol/desktop.ts";
import type { TabEvent } from "./driver.ts";

/** How a driver's tab reports its events, whatever the protocol. */
export class TabEvents {
  private readonly listeners = new Set<(event: TabEvent) => void>();

  listen(listener: (event: TabEvent) => void): Disposable {
    this.listeners.add(listener);
    return { [Symbol.dispose]: () => this.listeners.delete(listener) };
  }

  emit(event: TabEvent): void {
    for (const listener of this.listeners) listener(event);
  }

  protected emitDialog({ type, message }: Dialog, defaultAnswer = ""): void {
    this.emit({ type: "dialogOpened", dialog: { type, message }, defaultAnswer });
  }
}
