// The steps that an instance remembers, from which a flow is saved. They hold typed text, so they never reach a disk.
import type { ElementType } from "../elements.ts";

/** What a step acted on, in terms that outlast the instance. */
export interface RecordedTarget {
  label: string;
  type?: ElementType;
  /** The words that were aimed at, in a paragraph or a line of pixels. */
  words?: string;
  /** Texts that each single it out as `within`, the likeliest name of its record first. */
  contexts: string[];
  /** The header above each context that is a cell of a table. */
  columns?: Record<string, string>;
  /** Whether the label alone would be taken for another record's, or for another dialog's. */
  needsContext: boolean;
  /** Its place among namesakes that nothing else tells apart. */
  nth?: number;
  /** A checkbox's state before the step. */
  checked?: boolean;
}

export interface RecordedStep {
  tool: string;
  /** As the caller wrote them, less those that name the target, the instance or an observation. */
  args: Record<string, unknown>;
  target?: RecordedTarget;
  /** The ends of a drag that a label alone does not name, by their parameter. */
  ends?: Record<string, RecordedTarget>;
  /** The argument that was typed into a password field. */
  password?: string;
  /** The title of the window that got its keys. */
  window?: string;
  /** The name of a download that began with it. */
  download?: string;
  /** Its field or selection did not come to hold what was asked for. */
  unverified?: boolean;
  /** Why it is a weak step. */
  caveat?: string;
  /** Why it cannot be saved at all. */
  fault?: string;
}

export interface Shown {
  type: ElementType;
  label: string;
}

export interface RememberedStep extends RecordedStep {
  /** What the screen gained and lost by it. Missing where it was not looked at before and after. */
  change?: { appeared: Shown[]; gone: Shown[] };
}

/** Where a flow has stopped on an instance, so that it can go on from there. */
export interface Halt {
  /** The flow's file, its text when the run began, and that text with the mends made so far. */
  path: string;
  original: string;
  text: string;
  /** From 0. With `done`, the step's action has happened and only its check failed. */
  at: number;
  done: boolean;
  params: Record<string, string>;
  outputs: Record<string, string>;
  /** Whether the run launched the instance, and closes it at its end. */
  ownsInstance: boolean;
}

export interface Memory {
  launch: { command: string; size: string; wayland?: boolean; workspace?: number; from?: string };
  files_dir: string;
  /** The number of the instance that this one is a fork of, where that has no name by which a flow could fork it. */
  unnamedSource?: number;
  /** How many steps came before `steps`, and have been forgotten. */
  forgotten: number;
  steps: RememberedStep[];
  /** `since` is how many steps there had been at the halt. */
  halt?: Halt & { since: number };
}
