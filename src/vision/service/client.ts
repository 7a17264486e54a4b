import { spawn } from "node:child_process";
import { sleep, until } from "../../base/deadline.ts";
import { dropped } from "../../base/debug.ts";
import { Failure, messageOf } from "../../base/errors.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { withLock } from "../../base/system/lock.ts";
import { selfCommand, selfEnvironment } from "../../base/system/programs.ts";
import { FROZEN_MS, VISION_MS } from "../../base/timeouts.ts";
import { type Link, LinkClosed } from "../../protocol/link.ts";
import { connectToService, greet, PROTOCOL, type ServiceApi, socketPath } from "./api.ts";

/** The service cannot do this parse, which says nothing against doing it elsewhere. */
export class ServiceUnreachable extends Error {
  constructor(
    cause: unknown,
    /** Whether the next parse would meet the same trouble. A service that died is simply started again. */
    readonly lasting = !(cause instanceof LinkClosed),
  ) {
    super(messageOf(cause));
  }
}

async function start(settings: Settings, path: string): Promise<Link<ServiceApi>> {
  const [program, ...args] = selfCommand("vision-service", "serve");
  const env = selfEnvironment({
    GLOVEBOX_HOME: settings.home && settings.folders.config,
    GLOVEBOX_VISION_SOCKET: settings.vision_socket && path,
    GLOVEBOX_VISION_IDLE_MIN: String(settings.vision_idle_min),
    ORT_DISABLE_TELEMETRY: "1",
  });
  const child = spawn(program, args, { env, cwd: "/", detached: true, stdio: "ignore" });
  let ended = false;
  for (const event of ["exit", "error"]) child.once(event, () => (ended = true));
  child.on("error", dropped("starting the vision service"));
  child.unref();
  const link = await until(async () => (await connectToService(path)) ?? ended, {
    ms: VISION_MS.serviceStart,
    every: 10,
  });
  if (typeof link === "object") return link;
  throw new Error("it did not start, and `glovebox vision-service serve` shows why");
}

async function connectOrStart(settings: Settings): Promise<Link<ServiceApi>> {
  const path = socketPath(settings);
  const link =
    (await connectToService(path)) ??
    (await withLock(`the start of ${path}`, async () => (await connectToService(path)) ?? start(settings, path)));
  try {
    const { protocol, version } = await greet(link, VISION_MS.serviceSilent);
    if (protocol === PROTOCOL) return link;
    throw new Error(`it belongs to glovebox ${version}, and \`glovebox vision-service stop\` ends it`);
  } catch (cause) {
    link.close();
    throw cause;
  }
}

async function closeWhenFrozen(link: Link<ServiceApi>, done: AbortSignal): Promise<void> {
  try {
    for (;;) {
      await sleep(FROZEN_MS.checkEvery, done);
      await greet(link, VISION_MS.serviceSilent);
    }
  } catch (cause) {
    link.close(Failure.from(cause).with({ frozen: true }));
  }
}

/** Makes one call to the service, which is started where none runs. */
export async function inService<Reply>(
  settings: Settings,
  ask: (link: Link<ServiceApi>) => Promise<Reply>,
): Promise<Reply> {
  const link = await connectOrStart(settings).catch((cause) => Promise.reject(new ServiceUnreachable(cause)));
  const done = new AbortController();
  closeWhenFrozen(link, done.signal);
  try {
    return await ask(link);
  } catch (cause) {
    throw cause instanceof LinkClosed || Failure.from(cause).details.frozen ? new ServiceUnreachable(cause) : cause;
  } finally {
    done.abort();
    link.close();
  }
}
