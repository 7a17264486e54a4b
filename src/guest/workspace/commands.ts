import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { abortable, until, within } from "../../base/deadline.ts";
import { Failure, quote } from "../../base/errors.ts";
import { readIfPresent } from "../../base/files.ts";
import { membersOf, processState, signalProcess } from "../../base/system/processes.ts";
import { findProgram } from "../../base/system/programs.ts";
import type { Command, Executed } from "../../protocol/workspace.ts";
import { type Child, type ChildOptions, outputOf, requireProgram, startChild, startFailure } from "../children.ts";
import { Output } from "./output.ts";
import type { Staging } from "./staging.ts";

const TIMED_OUT = 124;
const INTERRUPTED = 130;
const GRACE_MS = 1000;
const TERMINAL_MS = 20_000;
/** How long output may take to arrive after the command's end; less where a background job holds the pipe open. */
const DRAIN_MS = { alone: 2000, terminal: 1500, shared: 300 };

// Output goes through named pipes: a child's own streams are sockets, on which `>/dev/stderr` fails.
// In both scripts $0 is the command's scratch folder, and "$@" the command.
const HIDDEN = 'exec "$@" >"$0/out" 2>"$0/err" <"$0/in"';
const VISIBLE = `echo $$ >"$0/pid"; cat "$0/prompt"; if [ -e "$0/in" ]; then exec <"$0/in"; fi
{ { "$@" 3>&-; echo $? >"$0/status"; } 2>&1 >&3 3>&- | tee "$0/err" >&2 3>&-; } 3>&1 | tee "$0/out"`;

interface Running {
  /** The session that holds the command and what it starts. */
  session: number;
  ended: Promise<number>;
}

async function endSession(session: number): Promise<void> {
  const send = (signal: NodeJS.Signals) => membersOf(session).map((pid) => signalProcess(pid, signal)).length;
  send("SIGTERM");
  send("SIGCONT");
  if (await until(() => membersOf(session).length === 0, { ms: GRACE_MS })) return;
  await until(() => send("SIGKILL") === 0, { ms: GRACE_MS });
}

/** Runs commands as the instance's apps are run: with their environment, on their display. */
export class Commands {
  private terminal: Child | undefined;

  constructor(
    private readonly options: ChildOptions,
    private readonly staging: Staging,
    private readonly runtime: string,
  ) {}

  async execute(command: Command, signal: AbortSignal): Promise<Executed> {
    const cwd = this.folderOf(command);
    const argv = this.argvOf(command, cwd);
    const { env, onOutput } = this.options;
    const scratch = mkdtempSync(join(this.runtime, "command-"));
    const [stdout, stderr] = [new Output(), new Output()];
    let over = false;
    let running: Running | undefined;
    // What a background job prints later goes to the app log.
    const read = (pipe: string, output: Output) =>
      startChild(["cat", join(scratch, pipe)], {
        env,
        onOutput: async (bytes) => (over ? onOutput?.(bytes) : output.add(bytes)),
      });
    const readers: Child[] = [];
    try {
      await outputOf(["mkfifo", join(scratch, "out"), join(scratch, "err")], env);
      if (command.stdin !== undefined || !command.visible) writeFileSync(join(scratch, "in"), command.stdin ?? "");
      readers.push(await read("out", stdout), await read("err", stderr));
      signal.throwIfAborted();
      running = await (command.visible ? this.show(command, argv, scratch, cwd) : this.hide(argv, scratch, cwd));
      const { session, ended } = running;
      const begun = performance.now();
      const status = await abortable(within(command.timeoutMs, ended), signal).catch(async (cause) => {
        await endSession(session);
        throw cause;
      });
      const ms = Math.round(performance.now() - begun);
      if (status === undefined) await endSession(session);
      const drained = Promise.all(readers.map(({ exited }) => exited));
      const closed = await within(command.visible ? DRAIN_MS.terminal : DRAIN_MS.shared, drained);
      const left = !closed && membersOf(session).length > 0;
      if (!left) await within(DRAIN_MS.alone, drained);
      const warnings = left ? ["A background job is still running. What it prints from now on goes to app_log."] : [];
      const ending = { exitCode: status ?? TIMED_OUT, timedOut: status === undefined, ms, warnings };
      return { stdout: stdout.printed(), stderr: stderr.printed(), ...ending };
    } finally {
      over = true;
      if (!running) for (const reader of readers) reader.process.kill();
      rmSync(scratch, { recursive: true, force: true });
    }
  }

  private folderOf({ folder }: Command): string {
    this.staging.ensure();
    const path = this.staging.existing(folder || ".", "file or folder");
    if (statSync(path).isDirectory()) return path;
    throw new Failure("usage", `${path} is not a folder`, "Name a folder as `working_directory`.");
  }

  private argvOf({ run }: Command, cwd: string): string[] {
    if (typeof run === "string") return [findProgram("bash") ?? "sh", "-c", "--", run];
    const [name = "", ...args] = run;
    const program = findProgram(this.staging.expand(name), cwd);
    if (program) return [program, ...args];
    const fix = "Give the program as the first of `args`, or a shell line as `command`.";
    throw new Failure("not-found", `the program ${quote(name)} was not found`, fix);
  }

  private async hide(argv: string[], scratch: string, cwd: string): Promise<Running> {
    const { pid, exited } = await startChild(["sh", "-c", HIDDEN, scratch, ...argv], {
      ...this.options,
      cwd,
      detached: true,
    });
    const signals = new Map(Object.entries(constants.signals));
    const ended = exited.then((status) => (typeof status === "number" ? status : 128 + (signals.get(status) ?? 0)));
    return { session: pid, ended };
  }

  /** The terminal stays open for its output to be seen, until the next one takes its place. */
  private async show({ run }: Command, argv: string[], scratch: string, cwd: string): Promise<Running> {
    const line = (typeof run === "string" ? run : run.join(" ")).slice(0, 2000);
    writeFileSync(join(scratch, "prompt"), `$ ${line.replace(/(?!\n)\p{Cc}/gu, " ")}\n`);
    const xterm = [requireProgram("xterm"), "-hold", "-maximized", "-fa", "Monospace", "-fs", "11", "-T", "Command"];
    const terminal = await startChild([...xterm, "-e", "sh", "-c", VISIBLE, scratch, ...argv], {
      ...this.options,
      cwd,
      detached: true,
    });
    const noted = (name: string) => /^(\d+)\n/.exec(readIfPresent(join(scratch, name)) ?? "")?.[1];
    await until(() => noted("pid") || !processState(terminal.pid), { ms: TERMINAL_MS, every: 10 });
    const session = Number(noted("pid"));
    if (!session) {
      terminal.process.kill();
      throw startFailure("xterm", terminal);
    }
    const finished = () => noted("status") || !processState(session);
    // Without a status, the person pressed ctrl+c or closed the window.
    const ended = until(finished, { ms: Infinity }).then(() => {
      this.terminal?.process.kill();
      this.terminal = terminal;
      return Number(noted("status") ?? INTERRUPTED);
    });
    return { session, ended };
  }
}
