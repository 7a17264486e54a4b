// What the live view's desk shows beside the screen.
import type { Point } from "../../base/geometry.ts";
import type { Chord } from "../desktop.ts";
import type { Cable } from "../network.ts";

/** Input that an agent has sent. A person's is never here. */
export type AgentInput =
  /** The pointer went along `path`. `button` was clicked `clicks` times at its end, or else held all the way. */
  | { kind: "pointer"; path: Point[]; button?: number; clicks?: number }
  | { kind: "wheel" }
  /** Shortcuts, and keys that write nothing. */
  | { kind: "keys"; chords: Chord[] }
  /** The start of a text that a field now shows. */
  | { kind: "text"; text: string }
  /** Keys that may have been a password. It is the same for any number of them. */
  | { kind: "typing" };

export interface JobLine {
  kind: "output" | "added" | "removed";
  text: string;
}

/** A command or a change to a file, by the `workspace` toolset. */
export interface Job {
  id: number;
  kind: "command" | "write" | "edit";
  /** The command line, or the file's path. */
  subject: string;
  state: "running" | "done" | "failed";
  /** Such as "exit 1" or "12 bytes". */
  outcome: string;
  /** The end of a command's output, or the start of a change. A watch-only link gets none. */
  lines: JobLine[];
}

export interface Activity {
  /** The next call's `since`. */
  cursor: number;
  inputs: AgentInput[];
  /** All the latest ones, the oldest first. */
  jobs: Job[];
  cable: Cable;
}

export interface ActivityApi {
  /** Waits for news after the cursor `since`. Without one it answers at once, and with no input. */
  deskActivity(params: { since?: number; watchOnly: boolean }): Activity;
}
