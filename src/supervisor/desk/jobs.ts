// How a command or a change to a file reads on the desk.
import { isUtf8 } from "node:buffer";
import { HIDDEN_MARKS, shorten } from "../../base/text.ts";
import type { Job, JobLine } from "../../protocol/desk/activity.ts";
import type { GuestParams, GuestReply } from "../../protocol/methods.ts";

const MAX_LINES = 6;
/** As much as the action log keeps of a command or a path. */
const MAX_LENGTH = 200;
/** What a terminal would take for colours and cursor movement, and marks that could make one command read as another. */
const ESCAPES = new RegExp(String.raw`\p{Cc}\[[\d;?]*[a-z]|(?![\n\t])${HIDDEN_MARKS.source}`, "giu");

export type JobMethod = "execute" | "writeFile" | "editFile";
export type JobCall = { [Name in JobMethod]: { method: Name; params: GuestParams<Name> } }[JobMethod];
export type JobReply = GuestReply<JobMethod>;
/** Hides the secrets in a text. It gets each text whole, since a cut could leave a part that is not recognised. */
type Mask = (text: string) => string;

const cut = (text: string) => shorten(text, MAX_LENGTH).toWellFormed();
/** An escape in the middle of a secret hides it from the mask, and no longer once it is taken out. */
const clean = (text: string, mask: Mask) => mask(mask(text).replace(ESCAPES, ""));
const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function linesOf(kind: JobLine["kind"], whole: string, mask: Mask, limit: number): JobLine[] {
  const text = clean(whole, mask).trimEnd();
  const all = text ? text.split("\n") : [];
  const kept = kind === "output" ? all.slice(-limit) : all.slice(0, limit);
  const gap = all.length > limit ? [`… ${counted(all.length - limit, "more line")}`] : [];
  return (kind === "output" ? [...(gap.length ? ["…"] : []), ...kept] : [...kept, ...gap]).map((line) => ({
    kind,
    text: cut(line),
  }));
}

/** A command's standard input is never shown: it is how passwords reach programs. */
export function begunJob({ method, params }: JobCall, mask: Mask): Pick<Job, "kind" | "subject" | "lines"> {
  if (method === "execute")
    return { kind: "command", subject: cut(clean([params.run].flat().join(" "), mask)), lines: [] };
  const subject = cut(clean(params.path, mask));
  if (method === "editFile") {
    const removed = linesOf("removed", params.oldText, mask, MAX_LINES / 2);
    return { kind: "edit", subject, lines: [...removed, ...linesOf("added", params.newText, mask, MAX_LINES / 2)] };
  }
  const { bytes = new Uint8Array() } = params;
  const isText = isUtf8(bytes) && !bytes.includes(0);
  return {
    kind: "write",
    subject,
    lines: isText ? linesOf("added", Buffer.from(bytes).toString(), mask, MAX_LINES) : [],
  };
}

export function endedJob(reply: JobReply, mask: Mask): Partial<Job> {
  if ("replacements" in reply) return { state: "done", outcome: counted(reply.replacements, "replacement") };
  // Without the size, which watch-only links would get too: the file may hold a password alone.
  if ("created" in reply) return { state: "done", outcome: "written" };
  const { stdout, stderr, exitCode, timedOut } = reply;
  const printed = [stdout, stderr].map(({ head, tail }) => (tail || head).trimEnd()).filter(Boolean);
  return {
    state: exitCode === 0 ? "done" : "failed",
    outcome: timedOut ? "timed out" : `exit ${exitCode}`,
    lines: linesOf("output", printed.join("\n"), mask, MAX_LINES),
  };
}
