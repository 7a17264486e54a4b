// Turns DevTools' events about the console into records.
import type { Protocol } from "devtools-protocol";
import type { MessageLevel } from "../../../../protocol/devtools.ts";
import type { PageMessage, PageRecord, SourcePlace } from "../../capabilities.ts";
import type { CdpEvent } from "../connection.ts";
import { consoleText, valueText } from "./console-text.ts";
import type { Session } from "./sessions.ts";

const LEVELS: Record<string, MessageLevel> = {
  error: "error",
  assert: "error",
  warning: "warning",
  debug: "debug",
  verbose: "debug",
};
const WITHOUT_TEXT = ["clear", "endGroup", "profile", "profileEnd"];
const STACK_LINE = /^ {4}at (?:async )?(?:(.{1,200}?) \()?([^\s(]+):(\d+):(\d+)\)?$/gm;

const placesOf = (trace: Protocol.Runtime.StackTrace | undefined): SourcePlace[] =>
  (trace?.callFrames ?? []).map(({ url, lineNumber, columnNumber, functionName }) => ({
    url,
    line: lineNumber + 1,
    column: columnNumber + 1,
    name: functionName,
  }));

/** Where an error was made, which says more than where it was logged or thrown again. */
function placesIn(error: Protocol.Runtime.RemoteObject | undefined): SourcePlace[] | undefined {
  if (error?.subtype !== "error") return undefined;
  const lines = [...(error.description ?? "").slice(0, 20_000).matchAll(STACK_LINE)];
  const places = lines.map(([, name, url = "", line, column]) => ({
    url,
    line: +`${line}`,
    column: +`${column}`,
    name,
  }));
  return places.length ? places : undefined;
}

/** `originOf` says whose a context is. It is "injected" for that of glovebox's own script. */
export function messageRecord(
  event: CdpEvent,
  session: Session,
  originOf: (context: number | undefined) => PageMessage["from"] | "injected",
): PageRecord | undefined {
  const inContext = (context: number | undefined, message: PageMessage): PageRecord | undefined => {
    // A service worker that runs already repeats to each new tab all that it has ever logged.
    if (session.kind === "worker" && message.at < session.attachedAt) return undefined;
    const from = session.kind === "worker" ? "worker" : originOf(context);
    return from === "injected" ? undefined : { type: "message", message: { ...message, from } };
  };
  switch (event.method) {
    case "Runtime.consoleAPICalled": {
      const { type, args, timestamp: at, stackTrace, executionContextId } = event.params;
      if (WITHOUT_TEXT.includes(type)) return undefined;
      const text = `${type === "assert" ? "Assertion failed: " : ""}${consoleText(args)}`;
      const stack = args.map(placesIn).find(Boolean) ?? placesOf(stackTrace);
      return inContext(executionContextId, { at, level: LEVELS[type] ?? "info", text, stack });
    }
    case "Runtime.exceptionThrown": {
      const { exceptionId, exception, text, stackTrace, url = "", ...details } = event.params.exceptionDetails;
      const own = { url, line: details.lineNumber + 1, column: details.columnNumber + 1 };
      return inContext(details.executionContextId, {
        at: event.params.timestamp,
        level: "error",
        // `text` is "Uncaught" or "Uncaught (in promise)", unless it has the whole message.
        text: exception && /^Uncaught( \(in promise\))?$/.test(text) ? `${text} ${valueText(exception)}` : text,
        stack: placesIn(exception) ?? (stackTrace?.callFrames.length ? placesOf(stackTrace) : [own]),
        uncaught: true,
        key: `${session.id} ${exceptionId}`,
      });
    }
    case "Runtime.exceptionRevoked":
      return { type: "handled", key: `${session.id} ${event.params.exceptionId}` };
    case "Log.entryAdded": {
      const { source, level, text, timestamp: at, url = "", lineNumber, stackTrace } = event.params.entry;
      // A worker's own session has its messages too.
      if (source === "worker" || url.endsWith("/favicon.ico")) return undefined;
      const own = { url, line: lineNumber === undefined ? undefined : lineNumber + 1 };
      const stack = stackTrace && source !== "network" ? placesOf(stackTrace) : [own];
      return { type: "message", message: { at, level: LEVELS[level] ?? "info", text, stack, from: "browser" } };
    }
  }
  return undefined;
}
