import { dropped } from "../../../base/debug.ts";
import type { TabDriver } from "../driver.ts";
import type { Connection } from "./connection.ts";
import { THIS_TO_JSON } from "./scripts.ts";

/** How long a script may keep the page's thread, and how long its promise may then take. */
const RUN_MS = 10_000;
const RESULT_MS = 30_000;
const objectGroup = "eval";

/** Runs a script among the page's own. `send` goes to the tab's session. */
export async function evaluate(
  send: Connection["send"],
  js: string,
  maxLength: number,
): ReturnType<TabDriver["evaluate"]> {
  const run = (expression: string, replMode: boolean) =>
    send(
      "Runtime.evaluate",
      { expression, replMode, awaitPromise: true, userGesture: true, timeout: RUN_MS, objectGroup },
      { ms: RESULT_MS },
    );
  try {
    let { result, exceptionDetails } = await run(js, true);
    // Models write a function's body as often as an expression. One that does not parse has not run.
    if (/^SyntaxError: Illegal return/.test(exceptionDetails?.exception?.description ?? ""))
      ({ result, exceptionDetails } = await run(`(async () => {${js}\n})()`, false));
    if (!exceptionDetails && result.objectId) {
      const call = {
        functionDeclaration: THIS_TO_JSON,
        objectId: result.objectId,
        arguments: [{ value: maxLength }],
        awaitPromise: true,
        returnByValue: true,
      };
      ({ result, exceptionDetails } = await send("Runtime.callFunctionOn", call, { ms: RESULT_MS }));
      if (!exceptionDetails) return { json: result.value };
    }
    if (exceptionDetails) {
      const { exception, text } = exceptionDetails;
      return { thrown: String(exception?.description ?? exception?.value ?? text) };
    }
    const value = typeof result.value === "string" ? result.value.slice(0, maxLength) : result.value;
    return { json: JSON.stringify(result.unserializableValue ?? value ?? null) };
  } finally {
    send("Runtime.releaseObjectGroup", { objectGroup }).catch(dropped("releasing a script's result"));
  }
}
