import { z } from "zod";
import { MAX_TIMEOUT_S } from "../../api/workspace/terminal.ts";
import { Failure } from "../../base/errors.ts";
import { defineTool } from "../../pipeline/tool.ts";
import { instance } from "../parameters.ts";

/** Linux takes 128 KiB in one argument. */
const MAX_COMMAND_BYTES = 120_000;
const MAX_STDIN = 8 * 1024 * 1024;
const word = z.string().regex(/^[^\0]*$/, "holds a zero byte");

export const terminalExecute = defineTool({
  name: "terminal_execute",
  description:
    "Run a shell line (command) or an argument list (args) inside the instance, in files_dir. A non-zero exit_code is not an error; at timeout (seconds) all of it is ended, with 124. visible runs it in a terminal on the display.",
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
  run: (args, api) => api.terminal.execute(args),
});
