import { spawn } from "node:child_process";
import { abortable } from "../base/deadline.ts";
import { selfCommand, selfEnvironment } from "../base/system/programs.ts";
import { type Call, Link } from "../protocol/link.ts";
import type { ReaderApi } from "./questions.ts";
import { logKind } from "./root.ts";

const ASSUMED_MEMORY_BYTES = 1024 ** 3;

/**
 * Files are read in a process of their own, one at a time. So the server never holds their content, and work that is
 * cancelled or too slow can be ended: nothing else stops a running WebAssembly call.
 */
export class ReaderProcess {
  private running: { link: Link<ReaderApi>; kill(): void } | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  readonly call: Call<ReaderApi> = (method, params, signal) => {
    const turn = this.queue.then(async () => {
      signal?.throwIfAborted();
      this.running ??= this.start();
      const { link, kill } = this.running;
      try {
        return await abortable(link.call(method, params), signal);
      } catch (cause) {
        kill();
        throw cause;
      }
    });
    this.queue = turn.catch((cause) => logKind("waiting for the reader", cause));
    return abortable(turn, signal);
  };

  private start() {
    const [program, ...args] = selfCommand("__reader");
    // Bun otherwise lets garbage pile up in proportion to the machine's memory.
    const env = selfEnvironment({ BUN_JSC_forceRAMSize: String(ASSUMED_MEMORY_BYTES) });
    // A crash report could quote a file, so stderr goes nowhere.
    const child = spawn(program, args, { env, stdio: ["pipe", "pipe", "ignore"] });
    const link = new Link<ReaderApi>(child.stdout, child.stdin);
    const kill = () => {
      if (this.running?.link === link) this.running = undefined;
      process.off("exit", kill);
      child.kill("SIGKILL");
      link.close();
    };
    process.on("exit", kill);
    child.on("error", (cause) => {
      logKind("running the reader", cause);
      kill();
    });
    link.closed.then(kill);
    return { link, kill };
  }
}
