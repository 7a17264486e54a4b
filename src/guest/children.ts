import { type ChildProcess, execFile, type StdioOptions, spawn } from "node:child_process";
import { within } from "../base/deadline.ts";
import { dropped, logDropped } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import { processState } from "../base/system/processes.ts";
import { findProgram } from "../base/system/programs.ts";

const TAIL_CHARACTERS = 1500;
const READY_MS = 20_000;

export interface Child {
  process: ChildProcess;
  pid: number;
  /** Resolves when it ends: to 0, another exit status, or a signal's name. */
  exited: Promise<number | string>;
  /** The end of what it has printed. */
  tail(): string;
  /** Whether a process is this one, or one that it started. Only for a `detached` child. */
  owns(pid: number): boolean;
}

export interface ChildOptions {
  env: Record<string, string>;
  cwd?: string;
  /** How many pipes it gets beyond the standard three. */
  pipes?: number;
  /** In a session of its own, so that a script's `kill 0` reaches nothing else. */
  detached?: boolean;
  /** Reading pauses until this resolves. */
  onOutput?: (bytes: Buffer) => Promise<unknown>;
}

export function requireProgram(name: string): string {
  const path = findProgram(name);
  if (!path) throw new Failure("backend", `${name} is not installed`, "Run `glovebox install`.");
  return path;
}

export async function startChild([program = "", ...args]: string[], options: ChildOptions): Promise<Child> {
  const { env, cwd, pipes = 0, detached, onOutput } = options;
  const stdio: StdioOptions = ["ignore", ...Array<"pipe">(2 + pipes).fill("pipe")];
  const child = spawn(program, args, { env, cwd, stdio, detached });
  let tail = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream?.on("data", (bytes: Buffer) => {
      tail = (tail + bytes.subarray(-TAIL_CHARACTERS)).slice(-TAIL_CHARACTERS);
      if (!onOutput) return;
      stream.pause();
      onOutput(bytes)
        .catch(dropped("passing on an app's output"))
        .then(() => stream.resume());
    });
  }
  const drained = new Promise((resolve) => child.once("close", resolve));
  const exited = new Promise<number | string>((resolve) => {
    // Its last output may still be in the pipe, which a process that it left behind can keep open.
    child.once("exit", (code, signal) => within(200, drained).then(() => resolve(code ?? String(signal))));
  });
  await new Promise((resolve, reject) => child.once("spawn", resolve).on("error", reject));
  const owns = (pid: number) => processState(pid)?.session === child.pid;
  return { process: child, pid: child.pid ?? 0, exited, tail: () => tail.trim().toWellFormed(), owns };
}

/** The line with which a server announces, on its first extra pipe, that it is ready; undefined if it ends first. */
export function readyLine(child: Child): Promise<string | undefined> {
  const line = new Promise<string>((resolve) => {
    let text = "";
    child.process.stdio[3]?.on("error", dropped("waiting for a server to be ready")).on("data", (bytes) => {
      text += bytes;
      if (text.includes("\n")) resolve(text.trim());
    });
  });
  return within(READY_MS, Promise.race([line, child.exited.then(() => undefined)]));
}

export function startFailure(name: string, child: Child): Failure {
  return new Failure(
    "backend",
    `${name} did not start: ${child.tail() || "it printed nothing"}`,
    "Run `glovebox check`.",
  );
}

/** What a quick command prints; empty where it fails or is missing. */
export function outputOf([program = "", ...args]: string[], env: Record<string, string>): Promise<string> {
  return new Promise((resolve) => {
    execFile(program, args, { env, timeout: 5000 }, (error, stdout) => {
      if (error) logDropped(`running ${program}`, error.code ?? error.signal);
      resolve(error ? "" : stdout.trim());
    });
  });
}
