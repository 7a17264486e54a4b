import type { Printed } from "../../protocol/workspace.ts";
import type { Call } from "../call.ts";
import { estimateTokens, pageOfText, TOKEN_BUDGET } from "../tokens.ts";

export const MAX_TIMEOUT_S = 3600;
const GAP = "\n[... output left out ...]\n";
const backwards = (text: string) => [...text].reverse().join("");

/** All of a stream where it fits the budget, else its start and its end. */
function fit({ head, tail }: Printed, budget: number): { text: string; cut: boolean } {
  if (!tail && estimateTokens(head) <= budget) return { text: head, cut: false };
  const start = pageOfText(head, 0, budget / 3).text;
  const end = backwards(pageOfText(backwards(tail || head.slice(start.length)), 0, budget * 0.6).text);
  return { text: start + GAP + end, cut: true };
}

interface Execution {
  /** A line for the shell, unless `args` is given. */
  command: string;
  args: string[];
  stdin?: string;
  working_directory: string;
  /** In seconds. */
  timeout: number;
  visible: boolean;
}

/** Commands inside an instance. */
export class Terminal {
  constructor(private readonly call: Call) {}

  async execute({ command, args, stdin, working_directory, timeout, visible }: Execution) {
    const { call } = this;
    const timeoutMs = call.clamp("timeout", timeout, 0, MAX_TIMEOUT_S) * 1000;
    // Only a terminal, which takes the focus, has to wait for its turn.
    await call.begin(() => ({ turn: visible }));
    const run = args.length ? args : command;
    const { stdout, stderr, exitCode, timedOut, ms } = await call.ask("execute", {
      run,
      stdin,
      folder: working_directory,
      timeoutMs,
      visible,
    });
    const err = fit(stderr, TOKEN_BUDGET - Math.min(TOKEN_BUDGET / 2, estimateTokens(stdout.head)));
    const out = fit(stdout, TOKEN_BUDGET - estimateTokens(err.text));
    const truncated = out.cut || err.cut;
    if (truncated)
      call.warnings.push(
        "The middle of the output was left out. For all of it, redirect it to a file and use read_file.",
      );
    return {
      stdout: out.text,
      stderr: err.text,
      exit_code: exitCode,
      timed_out: timedOut,
      exec_duration_ms: ms,
      truncated,
      ...(truncated && { stdout_bytes: stdout.bytes, stderr_bytes: stderr.bytes }),
    };
  }
}
