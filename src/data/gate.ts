import { createHmac, randomBytes } from "node:crypto";
import { Failure } from "../base/errors.ts";
import type { Settings } from "../base/settings/settings.ts";
import { CALL_MS } from "../base/timeouts.ts";
import { AuditLog } from "./audit.ts";
import { type Answer, Page, type Policy, release } from "./figures.ts";
import type { Asked, Found, Question } from "./questions.ts";
import { ReaderProcess } from "./reader-process.ts";
import { asRefusal, locate, type Place, realRoot } from "./root.ts";
import { NOTES, REFUSALS, Refusal } from "./wording.ts";

/** The arguments that are chosen from a list. Any other text may be a guess at a file's content. */
const CHOICES = ["mode", "format", "numeric_op", "decimal"];

/** All that a tool has to work with. */
export interface Access extends Policy {
  root: string;
  place: Place;
  /** A keyed hash, the same for as long as the process lives. */
  hash(text: string): string;
  read<Name extends Question>(question: Name, asked: Asked<Name>): Promise<Found<Name>>;
}

export interface Request {
  tool: string;
  args: { relative_path: string; pattern?: string } & Record<string, unknown>;
  /** The caller's own words that the result repeats. They are settled before anything is read. */
  echo: Record<string, unknown>;
  warnings: string[];
  signal: AbortSignal;
  /** What share of the tokens that a result may have this text takes. */
  share(text: string): number;
}

/** Every data tool is answered through here: the path, the limits, the budget, what is shown, errors and the audit. */
class Gate {
  private readonly key = randomBytes(32);
  private readonly reader = new ReaderProcess();
  private readonly audit: AuditLog;
  private readonly policy: Policy;
  private spent = 0;

  constructor(private readonly settings: Settings) {
    this.audit = new AuditLog(settings);
    const showName = (name: string) => (settings.redact_filenames ? this.digest(name) : name);
    this.policy = { minCell: settings.min_cell, showName };
  }

  async answer(request: Request, work: (access: Access) => Answer | Promise<Answer>): Promise<Record<string, unknown>> {
    const stop = new AbortController();
    const cancel = () => stop.abort(new Refusal("cancelled"));
    const timer = setTimeout(() => stop.abort(new Refusal("too-slow", CALL_MS.data / 1000)), CALL_MS.data);
    if (request.signal.aborted) cancel();
    request.signal.addEventListener("abort", cancel);
    let file: string | undefined;
    try {
      const root = realRoot(this.settings);
      const place = locate(root, request.args.relative_path);
      if (!this.settings.redact_filenames) file = request.args.relative_path;
      const { pattern } = request.args;
      const { fault } = pattern === undefined ? {} : await this.reader.call("compile", { pattern }, stop.signal);
      if (fault) throw new UnusablePattern(fault);
      const read: Access["read"] = (question, asked) => this.read(place, question, asked, request, stop.signal);
      const shown = this.fit(await work({ ...this.policy, root, place, hash: this.hash, read }), request);
      const counts = Object.entries(shown).filter(([field]) => /_count(_bucket)?$|^suppressed$/.test(field));
      this.record(request, { ok: true, file, ...Object.fromEntries(counts) });
      return { ...request.echo, ...shown };
    } catch (cause) {
      let failure = cause instanceof UnusablePattern ? cause : this.explain(asRefusal(cause));
      try {
        this.record(request, { ok: false, file, code: failure.code });
      } catch (unaudited) {
        failure = this.explain(asRefusal(unaudited));
      }
      request.warnings.length = 0;
      throw failure;
    } finally {
      clearTimeout(timer);
      request.signal.removeEventListener("abort", cancel);
    }
  }

  private readonly hash = (text: string): string => createHmac("sha256", this.key).update(text).digest("hex");
  private readonly digest = (text: string): string => this.hash(text).slice(0, 12);

  private async read<Name extends Question>(
    { path, stats }: Place,
    question: Name,
    asked: Asked<Name>,
    { warnings }: Request,
    signal: AbortSignal,
  ): Promise<Found<Name>> {
    const { max_search_file_bytes: maxBytes, search_budget: budget, min_file_rows: fewest } = this.settings;
    if (!stats.isFile()) throw new Refusal("not-file");
    if (stats.size > maxBytes) throw new Refusal("too-large", maxBytes);
    // A question with anything to choose in it tests a guess at the content, as a search does.
    if (Object.values(asked).some((value) => value !== undefined)) {
      if (budget > 0 && this.spent >= budget) throw new Refusal("spent", budget);
      this.spent++;
    }
    const reply = await this.reader.call("read", { question, asked, path, maxBytes }, signal);
    if ("reason" in reply) throw new Refusal(reply.reason, reply.number);
    if (reply.found.rows < fewest) throw new Refusal("too-small", fewest);
    warnings.push(...reply.notes.map((note) => NOTES[note]));
    // The reply has crossed from another process, so its type is no longer tied to the question.
    return reply.found as Found<Name>;
  }

  /** Cuts the answer's page until the whole result is within the limits. */
  private fit(answer: Answer, { tool, echo, warnings, share }: Request): Record<string, unknown> {
    const { max_output_bytes: limit } = this.settings;
    const envelope = { ok: true, action: tool, instance: null, display: null, ...echo };
    let most = Object.values(answer).find((value) => value instanceof Page)?.items.length ?? 0;
    for (;;) {
      const shown = release(answer, this.policy, most);
      const text = JSON.stringify({ ...envelope, ...shown, ...(warnings.length && { warnings }) });
      const excess = Math.max(Buffer.byteLength(text) / limit, share(text));
      if (excess <= 1) return shown;
      if (most <= 1) throw new Refusal("too-much", limit);
      most = Math.max(1, Math.floor((most / excess) * 0.98));
    }
  }

  private explain({ reason, number }: Refusal): Failure {
    const [code, words, fix] = REFUSALS[reason];
    const figure = Math.trunc(number);
    // The number of an early row could give away how few there are.
    const row = figure > this.policy.minCell ? `in row ${figure}` : "near the top";
    return new Failure(code, words.replace("#", String(figure)).replace("@", row), fix);
  }

  private record({ tool, args: { relative_path, ...args } }: Request, outcome: object): void {
    const asked = Object.entries({ path: relative_path, ...args }).map(([name, value]) => [
      name,
      typeof value === "string" && !CHOICES.includes(name) ? this.digest(value) : value,
    ]);
    const budget = { budget_used: this.spent, budget_limit: Math.max(0, this.settings.search_budget) || null };
    this.audit.record({ tool, ...Object.fromEntries(asked), pattern_len: args.pattern?.length, ...budget, ...outcome });
  }
}

class UnusablePattern extends Failure {
  constructor(fault: string) {
    super(
      "usage",
      `the pattern cannot be used: ${fault}`,
      "Write a regular expression without look-around or back-references, and escape ( [ { where they are plain text.",
    );
  }
}

const gates = new Map<string | undefined, Gate>();

/** A root has one gate in a process, not one a connection: reconnecting must not renew the budget. */
export function gateFor(settings: Settings): Gate {
  const gate = gates.get(settings.root) ?? new Gate(settings);
  gates.set(settings.root, gate);
  return gate;
}
