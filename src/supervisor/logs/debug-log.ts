import { listenToDebug, stamped } from "../../base/debug.ts";
import type { AppLog } from "./app-log.ts";

const MAX_UNTAKEN_LINES = 5000;

/** The lines since a front end last took them. */
export interface DebugTap {
  take(): string[];
  close(): void;
}

/**
 * Writes the supervisor's and the guest's debug lines to the instance's log. That goes on for as long as an instance
 * that was launched with GLOVEBOX_DEBUG runs, and in any other while a front end with that setting is connected.
 */
export class DebugLog {
  private readonly taps = new Set<string[]>();
  private listening: Disposable | undefined;

  constructor(
    private readonly log: AppLog,
    private readonly always: boolean,
    private readonly onSwitch: (on: boolean) => void,
  ) {
    if (always) this.listen();
  }

  get on(): boolean {
    return this.listening !== undefined;
  }

  /** For lines that have their time and process already. */
  append(lines: string[]): void {
    if (lines.length) this.log.append(`${lines.join("\n")}\n`);
  }

  tap(): DebugTap {
    const lines: string[] = [];
    this.taps.add(lines);
    if (!this.on) {
      this.listen();
      this.onSwitch(true);
    }
    const close = () => {
      this.taps.delete(lines);
      if (this.always || this.taps.size > 0) return;
      this.listening?.[Symbol.dispose]();
      this.listening = undefined;
      this.onSwitch(false);
    };
    return { take: () => lines.splice(0), close };
  }

  private listen(): void {
    this.listening = listenToDebug((text, role = "supervisor") => {
      const line = stamped(role, text);
      this.append([line]);
      for (const lines of this.taps) if (lines.length < MAX_UNTAKEN_LINES) lines.push(line);
    });
  }
}
