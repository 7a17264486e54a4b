import type { Network, Script } from "webdriver-bidi-protocol";
import { ProtocolError } from "../errors.ts";

/** The string that a script of ours has returned; undefined where it returned none. */
export function textOf(outcome: Script.EvaluateResult): string | undefined {
  if (outcome.type === "exception") throw new ProtocolError(outcome.exceptionDetails.text);
  return outcome.result.type === "string" ? outcome.result.value : undefined;
}

export const bytesOf = ({ type, value }: Network.BytesValue): Buffer =>
  Buffer.from(value, type === "base64" ? type : "utf8");
