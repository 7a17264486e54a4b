// Gets the text that a secret stands for right now. Errors never quote it.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { sleep } from "../../base/deadline.ts";
import { logDropped } from "../../base/debug.ts";
import { decodeText } from "../../base/encoding.ts";
import { errno, Failure, quote } from "../../base/errors.ts";
import { hasLongSignRun, LONGEST_SIGN_RUN } from "../../base/secrets/masking.ts";
import type { StoredSecret } from "../../base/secrets/store.ts";
import { findProgram, selfEnvironment } from "../../base/system/programs.ts";

/** A shorter value could not be masked without hiding ordinary text. */
const SHORTEST = 3;
const LONGEST = 1000;
/** Time for a person to unlock their password manager. */
const COMMAND_MS = 30_000;
/** A code with less time left than this could expire before its form is sent. */
const CODE_MARGIN_MS = 4000;

export function requireUsable(value: string, what: string): string {
  const refuse = (why: string) =>
    new Failure("usage", `${what} ${why}`, `A secret is one line of ${SHORTEST} to ${LONGEST} characters.`);
  if (value.trim().length < SHORTEST) throw refuse(value.trim() ? "is too short" : "is empty");
  if (value.length > LONGEST) throw refuse("is too long");
  if (/[\p{Cc}\p{Cs}\ufffd]/u.test(value)) throw refuse("holds a line break, a control character or broken text");
  if (hasLongSignRun(value))
    throw new Failure(
      "usage",
      `${what} has over ${LONGEST_SIGN_RUN} backslashes, quotes, plus signs and spaces in a row, and could not be masked`,
      "Choose another.",
    );
  return value;
}

/** From a seed in Base32, or the `otpauth://` address of a QR code. */
export async function codeGenerator(seed: string, what: string) {
  const { TOTP, URI } = await import("otpauth");
  try {
    const otp = /^otpauth:/i.test(seed) ? URI.parse(seed) : new TOTP({ secret: seed.replace(/[\s-]/g, "") });
    if (otp instanceof TOTP && otp.secret.bytes.length >= 10) return otp;
  } catch (cause) {
    logDropped("reading a seed", cause instanceof Error ? cause.name : "unknown");
  }
  const fix = "Give the key of at least 16 letters and digits that the site shows, or its otpauth://totp/ address.";
  throw new Failure("usage", `${what} is no seed of time-based codes`, fix);
}

/** The first line that a password manager prints. */
async function fetchValue(name: string, [program = "", ...args]: string[], signal: AbortSignal): Promise<string> {
  const options = { env: selfEnvironment(), encoding: "buffer", timeout: COMMAND_MS, signal } as const;
  const running = promisify(execFile)(findProgram(program) ?? program, args, options);
  running.child.stdin?.end();
  const { stdout } = await running.catch((cause) => {
    signal.throwIfAborted();
    const how = cause.killed
      ? `took more than ${COMMAND_MS / 1000} s`
      : errno(cause)
        ? `could not be run (${errno(cause)})`
        : `exited with ${cause.code ?? cause.signal}`;
    const fix = "Ask your person to unlock their password manager, or to set the secret again.";
    throw new Failure("backend", `the command of the secret ${quote(name)} ${how}, so nothing was typed`, fix);
  });
  return decodeText(stdout, "utf-8").split(/\r?\n/)[0] ?? "";
}

export async function currentValue({ name, value = "", command, totp }: StoredSecret, signal: AbortSignal) {
  const what = `the secret ${quote(name)}`;
  const text = requireUsable(command ? await fetchValue(name, command, signal) : value, what);
  if (!totp) return text;
  const codes = await codeGenerator(text, what);
  if (codes.remaining() < CODE_MARGIN_MS) await sleep(codes.remaining() + 1, signal);
  return codes.generate();
}
