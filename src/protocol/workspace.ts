// Commands and files. The guest does all of it, so it reaches no more than the instance's apps do.
import * as z from "zod/mini";
import { count, warnings } from "./shapes.ts";

export const MAX_TEXT_FILE_BYTES = 1024 * 1024;

export interface Command {
  /** A line for the shell, or an argument list. */
  run: string | string[];
  stdin?: string;
  folder: string;
  timeoutMs: number;
  visible: boolean;
}

/** What a command printed on one stream. Where that is long, the middle is missing between `head` and `tail`. */
const printed = z.object({ head: z.string(), tail: z.string(), bytes: count });
export type Printed = z.infer<typeof printed>;

export const executed = z.object({
  stdout: printed,
  stderr: printed,
  exitCode: z.int(),
  timedOut: z.boolean(),
  ms: count,
  warnings,
});
export type Executed = z.infer<typeof executed>;

export const fileFacts = z.object({ path: z.string(), size_bytes: count, sha256: z.string() });
export type FileFacts = z.infer<typeof fileFacts>;

export interface Edit {
  path: string;
  oldText: string;
  newText: string;
  all: boolean;
  /** What the caller takes the file's hash to be. */
  sha256?: string;
}
