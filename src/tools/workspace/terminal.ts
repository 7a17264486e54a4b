import { z } from "zod";
import { estimateTokens, pageOfText, TOKEN_BUDGET } from "../../api/tokens.ts";
import { Failure } from "../../base/errors.ts";
import { defineTool, instance } from "../../pipeline/tool.ts";
import type { Printed } from "../../protocol/workspace.ts";

const MAX_TIMEOUT_S = 3600;
/** Linux takes 128 KiB in one argument. */
const MAX_COMMAND_BYTES = 120_000;
const MAX_STDIN = 8 * 1024 * 1024;
const GAP = "\n[... output left out ...]\n";
const word = z.string().regex(/^[^\0]*$/, "holds a zero byte");
const backwards = (text: string) => [...text].reverse().join("");

/** All of a stream where it fits the budget, else its start and its end. */
function fit({ head, tail }: Printed, budget: number): { text: string; cut: boolean } {
  if (!tail && estimateTokens(head) <= budget) return { text: head, cut: false };
  const start = pageOfText(head, 0, budget / 3).text;
  const end = backwards(pageOfText(backwards(tail || head.slice(start.length)), 0, budget * 0.6).text);
  return { text: start + GAP + end, cut: true };
}

export const terminalExecute = defineTool({
  name: "terminal_execute",
  description:
    "Run a shell line (command) or an argument list (args) inside the instance, in files_dir. A non-zero exit_code is not an error; at timeout (seconds) all of it is ended, with 124. visible runs it in a terminal on the display.",
  kind: "manage",
  input: {
    command: word.default(""),
    args: z.array(word).max(999).default([]),
    stdin: z.string().max(MAX_STDIN).optional(),
    working_directory: word.max(4096).default(""),
    timeout: z.number().positive().default(50),
    visible: z.boolean().default(false),
    instance,
  },
  check({ command, args }) {
    if ((command.trim() === "") === (args.length === 0)) {
      throw new Failure(
        "usage",
        "exactly one of `command` and `args` is needed",
        'Give command="ls -l" or args=["ls","-l"].',
      );
    }
    if (Buffer.byteLength(command + args.join(" ")) > MAX_COMMAND_BYTES) {
      throw new Failure(
        "usage",
        `the command is longer than ${MAX_COMMAND_BYTES} bytes`,
        "Pass long text as `stdin`, or use write_file.",
      );
    }
  },
  waitsMs: ({ timeout }) => Math.min(timeout, MAX_TIMEOUT_S) * 1000,
  async run({ command, args, stdin, working_directory, timeout, visible }, call) {
    const timeoutMs = call.clamp("timeout", timeout, 0, MAX_TIMEOUT_S) * 1000;
    // Only a terminal, which takes the focus, has to wait for its turn.
    if (visible) await call.ask("hold", {});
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
  },
});
