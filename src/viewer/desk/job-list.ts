import type { Job } from "../../protocol/desk/activity.ts";
import { make } from "../page/dom.ts";

const PROMPTS = { command: "$", write: "write", edit: "edit" };

function rowOf({ kind, subject, state, outcome, lines }: Job): HTMLElement {
  return make(
    "li",
    `job-${state}`,
    make("p", "job-subject", make("b", "", PROMPTS[kind]), " ", subject),
    ...lines.map((line) => make("p", `job-${line.kind}`, line.text)),
    make("p", "job-outcome", outcome || "running…"),
  );
}

/** The commands and edits, the latest last. */
export class JobList {
  private readonly list = make("ol", "");
  readonly element = Object.assign(make("div", "jobs", this.list), {
    role: "log",
    ariaLabel: "Commands and edits",
    tabIndex: 0,
    hidden: true,
  });
  /** By a job's JSON. Rows that have not changed stay, so that a screen reader says each once and a selection lasts. */
  private rows = new Map<string, HTMLElement>();

  show(jobs: Job[]): void {
    const rows = new Map(jobs.map((job) => [JSON.stringify(job), this.rows.get(JSON.stringify(job)) ?? rowOf(job)]));
    for (const [key, row] of this.rows) if (!rows.has(key)) row.remove();
    for (const [at, row] of [...rows.values()].entries())
      if (this.list.children[at] !== row) this.list.insertBefore(row, this.list.children[at] ?? null);
    this.rows = rows;
    this.element.hidden = jobs.length === 0;
  }
}
