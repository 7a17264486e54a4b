import type { Script } from "webdriver-bidi-protocol";
import { dropped } from "../../../base/debug.ts";
import type { TabDriver } from "../driver.ts";
import type { Connection } from "./connection.ts";
import { asExpression } from "./script-forms.ts";
import { TO_JSON } from "./scripts.ts";
import { textOf } from "./values.ts";

const RESULT_MS = 30_000;

/** Runs a script among the page's own. */
export async function evaluate(
  connection: Connection,
  context: string,
  js: string,
  maxLength: number,
): ReturnType<TabDriver["evaluate"]> {
  const run = (expression: string) =>
    connection.send(
      "script.evaluate",
      {
        expression,
        target: { context },
        awaitPromise: true,
        userActivation: true,
        resultOwnership: "root" as Script.ResultOwnership,
        serializationOptions: { maxObjectDepth: 0 },
      },
      { ms: RESULT_MS },
    );
  let outcome = await run(asExpression(js));
  // A name that an earlier script declared may be declared again. This error comes before any of the script has run.
  if (outcome.type === "exception" && /^SyntaxError: redeclaration of/.test(outcome.exceptionDetails.text))
    outcome = await run(`{${js}\n}`);
  if (outcome.type === "exception") return { thrown: outcome.exceptionDetails.text };
  const { result } = outcome;
  const handle = "handle" in result ? result.handle : undefined;
  if (!handle) return { json: primitiveJson(result, maxLength) };
  const target = { context };
  try {
    const values: Script.LocalValue[] = [{ handle }, { type: "number", value: maxLength }];
    const call = { functionDeclaration: TO_JSON, target, arguments: values, awaitPromise: true };
    const json = await connection.send("script.callFunction", call, { ms: RESULT_MS });
    return json.type === "exception" ? { thrown: json.exceptionDetails.text } : { json: textOf(json) ?? "null" };
  } finally {
    connection.send("script.disown", { handles: [handle], target }).catch(dropped("releasing a script's result"));
  }
}

/** It needs no second call, for which the page may be gone. */
function primitiveJson(result: Script.RemoteValue, maxLength: number): string {
  if (result.type === "string") return JSON.stringify(result.value.slice(0, maxLength));
  return JSON.stringify("value" in result ? result.value : null);
}
