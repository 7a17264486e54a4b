import { readdirSync } from "node:fs";
import { until } from "../deadline.ts";
import { logDropped } from "../debug.ts";
import { errno } from "../errors.ts";
import { readIfPresent } from "../files.ts";

/** Set in every process of an instance, to the instance's run id. */
export const RUN_VARIABLE = "GLOVEBOX_RUN";

/** The run id as an argument, for Chromium, which overwrites its environment with its process title. */
export const runFlag = (run: string): string => `--glovebox-run=${run}`;

const PF_EXITING = 4;

export interface ProcessState {
  pid: number;
  /** R running, S sleeping, T stopped, Z dead. */
  state: string;
  /** On its way out, with its connections perhaps closed already. */
  exiting: boolean;
  parent: number;
  session: number;
  cpuTicks: number;
  started: number;
}

export function processState(pid: number): ProcessState | undefined {
  const stat = readIfPresent(`/proc/${pid}/stat`);
  if (!stat) return undefined;
  // The name before these fields may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const field = (index: number) => Number(fields[index]);
  const state = fields[0] ?? "";
  if (state === "Z" || state === "X") return undefined;
  const exiting = (field(6) & PF_EXITING) !== 0;
  return {
    pid,
    state,
    exiting,
    parent: field(1),
    session: field(3),
    cpuTicks: field(11) + field(12),
    started: field(19),
  };
}

export const liveProcesses = (): ProcessState[] =>
  readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) && processState(Number(name))) || []);

export const membersOf = (session: number): number[] =>
  liveProcesses().flatMap((one) => (one.session === session ? [one.pid] : []));

export const environmentOf = (pid: number): string[] => (readIfPresent(`/proc/${pid}/environ`) ?? "").split("\0");

export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (cause) {
    // ESRCH: it has already gone.
    if (errno(cause) !== "ESRCH") logDropped(`sending ${signal} to process ${pid}`, cause);
  }
}

/**
 * The processes of one run: those that carry its id, and their descendants and sessions (Chromium's children show
 * no id). One that clears its environment, leaves its session and is orphaned, all three, is not found.
 */
class RunProcesses {
  private readonly known = new Map<number, number>();

  constructor(
    private readonly run: string,
    private readonly spared?: number,
  ) {}

  find(): number[] {
    const all = liveProcesses();
    const found = new Set(all.filter((one) => this.known.get(one.pid) === one.started || this.isMarked(one)));
    for (const { pid, session, started } of found) {
      this.known.set(pid, started);
      for (const other of all) {
        if (other.parent === pid || other.session === session) found.add(other);
      }
    }
    // Inside a sandbox or a container, the first process shares the guest's session and ends after it.
    return [...found].map(({ pid }) => pid).filter((pid) => ![1, process.pid, this.spared].includes(pid));
  }

  private isMarked({ pid, session }: ProcessState): boolean {
    const variables = environmentOf(pid);
    if (variables.includes(`${RUN_VARIABLE}=${this.run}`)) return true;
    // Not a shell, or a search, that merely names the flag.
    if (pid !== session || variables.some((variable) => variable.startsWith("PATH="))) return false;
    return (readIfPresent(`/proc/${pid}/cmdline`) ?? "").split(/[\0 ]/).includes(runFlag(this.run));
  }
}

/** Ends every process of a run but this one and the `spared` one: politely for `graceMs`, then by force. Resolves to whether all have gone. */
export async function endRun(run: string, graceMs: number, spared?: number): Promise<boolean> {
  const processes = new RunProcesses(run, spared);
  for (const pid of processes.find()) {
    signalProcess(pid, "SIGTERM");
    signalProcess(pid, "SIGCONT");
  }
  const forceAt = performance.now() + graceMs;
  const gone = () => {
    const left = processes.find();
    if (performance.now() >= forceAt) for (const pid of left) signalProcess(pid, "SIGKILL");
    return left.length === 0;
  };
  return (await until(gone, { ms: graceMs + 5000 })) ?? false;
}
