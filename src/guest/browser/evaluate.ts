import { Failure } from "../../base/errors.ts";
import { DevToolsError } from "./devtools.ts";
import type { Tab } from "./tab.ts";

const EVAL_MS = 30_000;
export const MAX_CONTENT = 4_000_000;

/** Runs a script in the page's own world, and returns its result as JSON. */
export async function evaluate(tab: Tab, js: string): Promise<string> {
  const run = (expression: string, replMode: boolean) =>
    tab.devtools.send(
      "Runtime.evaluate",
      { expression, replMode, awaitPromise: true, userGesture: true, timeout: 10_000, objectGroup: "eval" },
      tab.sessionId,
      EVAL_MS,
    );
  try {
    let { result, exceptionDetails } = await run(js, true);
    // Models write a function's body as often as an expression. One that does not parse has not run.
    if (/^SyntaxError: Illegal return/.test(exceptionDetails?.exception?.description ?? ""))
      ({ result, exceptionDetails } = await run(`(async () => {${js}\n})()`, false));
    if (!exceptionDetails && result.objectId) {
      const functionDeclaration = `async function () { const value = await (typeof this === "function" ? this() : this); return (${toJson})(value, ${MAX_CONTENT}); }`;
      const call = { functionDeclaration, objectId: result.objectId, awaitPromise: true, returnByValue: true };
      ({ result, exceptionDetails } = await tab.devtools.send("Runtime.callFunctionOn", call, tab.sessionId, EVAL_MS));
      if (!exceptionDetails) return result.value;
    }
    if (!exceptionDetails)
      return JSON.stringify(
        result.unserializableValue ??
          (typeof result.value === "string" ? result.value.slice(0, MAX_CONTENT) : result.value) ??
          null,
      );
    const thrown =
      exceptionDetails.exception?.description ?? exceptionDetails.exception?.value ?? exceptionDetails.text;
    throw new Failure(
      "usage",
      `the script threw: ${String(thrown).split("\n    at ")[0]?.slice(0, 1000)}`,
      "Correct `js`.",
    );
  } catch (cause) {
    if (!(cause instanceof DevToolsError)) throw cause;
    throw new Failure(
      "backend",
      `the script did not finish: ${cause.message}`,
      "A script may run for 10 s, and must not outlast its page.",
    );
  } finally {
    tab.devtools.send("Runtime.releaseObjectGroup", { objectGroup: "eval" }, tab.sessionId).catch(() => {});
  }
}

/** Runs in the page. */
function toJson(value: unknown, longest: number): string {
  const plain = (_: string, one: unknown) => {
    if (one instanceof Node) return one instanceof Element ? one.outerHTML.slice(0, 2000) : one.textContent;
    if (one instanceof NodeList || one instanceof HTMLCollection || one instanceof Set || one instanceof Map)
      return Array.from(one as Iterable<unknown>);
    return typeof one === "bigint" || one instanceof Error ? String(one) : one;
  };
  const json = JSON.stringify(value, plain) ?? "null";
  return json.length > longest ? JSON.stringify(json.slice(0, longest)) : json;
}
