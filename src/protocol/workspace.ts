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
export interface Printed {
  head: string;
  tail: string;
  bytes: number;
}

export interface Executed {
  stdout: Printed;
  stderr: Printed;
  exitCode: number;
  timedOut: boolean;
  ms: number;
  warnings: string[];
}

export interface FileFacts {
  path: string;
  size_bytes: number;
  sha256: string;
}

export interface Edit {
  path: string;
  oldText: string;
  newText: string;
  all: boolean;
  /** What the caller takes the file's hash to be. */
  sha256?: string;
}

/** Commands and files. The guest does all of it, so it reaches no more than the instance's apps do. */
export interface WorkspaceApi {
  execute(params: Command): Executed;
  readFile(params: { path: string }): FileFacts & { text: string; encoding: string };
  writeFile(params: { path: string; bytes?: Uint8Array; makeParents: boolean }): FileFacts & { created: boolean };
  editFile(params: Edit): FileFacts & { replacements: number };
}
