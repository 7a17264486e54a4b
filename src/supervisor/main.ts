import { rmSync } from "node:fs";
import { createServer } from "node:net";
import { inspect } from "node:util";
import { sleep } from "../base/deadline.ts";
import { Failure } from "../base/errors.ts";
import { isListening, Link } from "../protocol/link.ts";
import { type LaunchApi, PROTOCOL } from "../protocol/supervisor.ts";
import { claimNumber } from "./claim.ts";
import { Instance } from "./instance.ts";
import { keepFirstScreen } from "./logs/first-screen.ts";
import { serve } from "./serve.ts";

const CHECK_SOCKET_MS = 10_000;
/** Lets the last replies be written before the process exits. */
const LINGER_MS = 30;

/** Starts the instance that its launcher describes on the standard streams, and lives as long as that does. */
export async function runSupervisor(): Promise<void> {
  const launcher = new Link(process.stdin, process.stdout);
  const ended = Promise.withResolvers<void>();
  let instance: Instance | undefined;
  let detached = false;
  const end = () => (instance ? instance.end() : ended.resolve());
  /** For when this process must go, and nobody has asked to close the instance. */
  const leave = () => (detached && instance?.canBeLeft ? ended.resolve() : end());
  const server = createServer((socket) => (instance && !instance.ending ? serve(instance, socket) : socket.destroy()));

  launcher.serve<LaunchApi>({
    async start(spec, signal) {
      if (spec.protocol !== PROTOCOL) {
        throw new Failure("refused", "glovebox was upgraded since this server started", "Restart the MCP client.");
      }
      try {
        const { claimed, resumed } = await claimNumber(spec, server, (entry) => {
          try {
            instance = new Instance(spec, entry, ended.resolve);
          } catch (cause) {
            rmSync(entry.folder, { recursive: true });
            throw cause;
          }
          // An instance whose socket was deleted could never be reached, or closed, again.
          setInterval(async () => (await isListening(entry.socket)) || leave(), CHECK_SOCKET_MS);
          // Before the socket listens, so that nobody finds a running desktop to be still starting.
          const resumed = spec.resume && instance.resume(spec.resume);
          detached = resumed !== undefined;
          return { claimed: instance, resumed };
        });
        if (resumed) return await resumed;
        const started = await claimed.start(signal);
        const { trace, trace_mb } = spec.settings;
        if (trace) started.warnings.push(...(await keepFirstScreen(claimed, trace_mb * 1e6, signal)));
        return started;
      } catch (cause) {
        // A failed takeover leaves the desktop to the next.
        await leave();
        throw cause;
      }
    },
    detach() {
      detached = true;
      return {};
    },
  });

  launcher.closed.then(() => launcher.idle()).then(() => detached || end());
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, leave);
  const report = (cause: unknown) =>
    instance ? instance.log.append(`glovebox: the supervisor met an error: ${inspect(cause)}\n`) : console.error(cause);
  process.on("unhandledRejection", report).on("uncaughtExceptionMonitor", report);
  await ended.promise;
  instance?.log.flush();
  await sleep(LINGER_MS);
}
