// The debug log (GLOVEBOX_DEBUG=1). A process writes to it only while something listens.
import { AsyncLocalStorage } from "node:async_hooks";
import { errno, messageOf } from "./errors.ts";

/** `role` is set for a line that another process wrote. */
export type DebugSink = (line: string, role?: string) => void;

const MAX_MESSAGE = 500;
const sinks = new Set<DebugSink>();
const scopedSink = new AsyncLocalStorage<DebugSink>();

/** Sends this process's debug lines to `sink`, until the result is disposed of. */
export function listenToDebug(sink: DebugSink): Disposable {
  sinks.add(sink);
  return { [Symbol.dispose]: () => void sinks.delete(sink) };
}

/** Writes one line. It must hold nothing that was typed, or read from the screen. */
export function debug(line: string, role?: string): void {
  if (sinks.size === 0) return;
  for (const sink of sinks) sink(line, role);
  scopedSink.getStore()?.(line, role);
}

/** Also gives `sink` the lines that `work` writes, and none of those of work that runs beside it. */
export const withDebugSink = <T>(sink: DebugSink, work: () => T): T => scopedSink.run(sink, work);

/** A line as it stands in a log: with the time and the process that wrote it. */
export const stamped = (role: string, line: string): string =>
  `glovebox debug ${new Date().toISOString().slice(11, 23)} ${role}: ${line}`;

/** For a process whose stderr is where its person looks. */
export const debugToStderr = (role: string): Disposable => listenToDebug((line) => console.error(stamped(role, line)));

/** Runs one stage of a call, and logs how long it took. */
export async function timed<T>(stage: string, work: () => Promise<T>): Promise<T> {
  if (sinks.size === 0) return work();
  const begun = performance.now();
  let outcome = " failed";
  try {
    const result = await work();
    outcome = "";
    return result;
  } finally {
    debug(`${stage}${outcome} ${(performance.now() - begun).toFixed(1)} ms`);
  }
}

/** Messages put the user's values in double quotes, and those may have been typed: all from the first quote on is cut. */
const withoutQuotedText = (message: string): string =>
  message.slice(0, MAX_MESSAGE).replace(/".*/s, '"…"').replace(/\s+/g, " ");

/** Logs an error that no caller will hear of. `doing` names the work, as in "closing the tab". */
export function logDropped(doing: string, cause: unknown): void {
  if (sinks.size === 0) return;
  const code = errno(cause);
  debug(`dropped an error while ${doing}: ${code ? `[${code}] ` : ""}${withoutQuotedText(messageOf(cause))}`);
}

/** A handler for `promise.catch` that logs the error, and goes on with `fallback`. */
export function dropped(doing: string): (cause: unknown) => undefined;
export function dropped<T>(doing: string, fallback: T): (cause: unknown) => T;
export function dropped<T>(doing: string, fallback?: T): (cause: unknown) => T | undefined {
  return (cause) => {
    logDropped(doing, cause);
    return fallback;
  };
}
