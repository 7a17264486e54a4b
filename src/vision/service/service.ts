// The vision service: one process that holds the engines for all of a user's servers.

import { once } from "node:events";
import { lstatSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { createServer, type Server } from "node:net";
import { dirname, join } from "node:path";
import { dropped } from "../../base/debug.ts";
import { Failure, quote } from "../../base/errors.ts";
import { makePrivateFolder } from "../../base/settings/folders.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { withLock } from "../../base/system/lock.ts";
import { VERSION } from "../../base/version.ts";
import { type Handlers, isListening, Link } from "../../protocol/link.ts";
import { EnginePool } from "../engines/pool.ts";
import { MAX_PIXELS, ownSocketExists, PROTOCOL, type ServiceApi, socketPath } from "./api.ts";
import { startDebugLog } from "./debug-log.ts";

const WATCH_MS = 500;
const MAX_PENDING = 64;

/** Tells this socket file from a later one, which may get the same inode number. */
function identityOf(path: string): string | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false, bigint: true });
  return stats && `${stats.ino} ${stats.mtimeNs}`;
}

/** Listens under another name first: closing a server removes the path that it bound, whoever owns that by then. */
async function listenAt(server: Server, path: string): Promise<void> {
  const draft = join(dirname(path), `.${process.pid.toString(36)}`);
  rmSync(draft, { force: true });
  const umask = process.umask(0o177);
  try {
    await once(server.listen(draft), "listening");
  } finally {
    process.umask(umask);
  }
  renameSync(draft, path);
}

export class VisionService {
  private readonly engines = new EnginePool();
  private readonly links = new Set<Link>();
  private readonly stopping = Promise.withResolvers<string>();
  private readonly server = createServer((socket) => {
    const link = new Link(socket, socket).serve<ServiceApi>(this.handlers);
    this.links.add(link);
    link.closed.then(() => this.links.delete(link));
  });
  private identity: string | undefined;
  private lastWork = performance.now();
  private parses = 0;
  private debugLog: Disposable | undefined;

  private readonly handlers: Handlers<ServiceApi> = {
    hello: () => ({
      protocol: PROTOCOL,
      version: VERSION,
      pid: process.pid,
      loaded: this.engines.modes,
      device: this.engines.device,
      loads: this.engines.loads,
      parses: this.parses,
      pending: this.engines.pending,
      idle_seconds: this.idleMs() / 1000,
    }),
    stop: () => {
      setImmediate(() => this.stop("it was asked to"));
      return {};
    },
    read: async ({ setup, width, height, budgetMs, debug, bytes }, signal) => {
      if (debug) this.debugLog ??= startDebugLog(this.logs);
      const whole = [width, height].every((side) => Number.isInteger(side) && side > 0);
      if (!whole || width * height > MAX_PIXELS || bytes?.length !== width * height * 4) {
        const frame = `${quote(width)}x${quote(height)} in ${bytes?.length ?? 0} bytes`;
        throw new Failure("usage", `${frame} is no frame`, `Send 4 bytes a pixel, and ${MAX_PIXELS} pixels at most.`);
      }
      if (this.engines.pending >= MAX_PENDING) {
        throw new Failure("refused", `${MAX_PENDING} parses are waiting already`, "Parse again in a few seconds.");
      }
      try {
        return await this.engines.read(setup, { width, height, data: bytes }, budgetMs, signal);
      } finally {
        this.parses++;
        this.lastWork = performance.now();
      }
    },
    nameIcons: (patches) => {
      this.lastWork = performance.now();
      return this.engines.nameIcons(patches);
    },
  };

  private constructor(
    readonly path: string,
    private readonly logs: string,
  ) {}

  /** Undefined where another service has the socket. */
  static start(settings: Settings): Promise<VisionService | undefined> {
    const path = socketPath(settings);
    return withLock(path, async () => {
      if (settings.vision_socket) mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      else makePrivateFolder(dirname(path));
      if (ownSocketExists(path) && (await isListening(path))) return undefined;
      const service = new VisionService(path, settings.folders.logs);
      if (settings.debug) service.debugLog = startDebugLog(service.logs);
      await listenAt(service.server, path);
      service.identity = identityOf(path);
      return service;
    });
  }

  stop(reason: string): void {
    this.stopping.resolve(reason);
  }

  /** Serves until it is stopped, idle or replaced, and says which. */
  async run(idleLimitMs: number): Promise<string> {
    const watch = setInterval(() => {
      if (this.idleMs() >= idleLimitMs) this.stop("it was idle");
      if (!this.engines.pending && !this.ownsSocket()) this.stop("its socket was removed or replaced");
    }, WATCH_MS);
    try {
      return await this.stopping.promise;
    } finally {
      clearInterval(watch);
      await withLock(this.path, async () => this.ownsSocket() && rmSync(this.path, { force: true })).catch(
        dropped("removing the socket"),
      );
      this.server.close();
      for (const link of this.links) link.close();
      await this.engines.release();
      this.debugLog?.[Symbol.dispose]();
    }
  }

  private ownsSocket(): boolean {
    return identityOf(this.path) === this.identity;
  }

  private idleMs(): number {
    return this.engines.pending ? 0 : performance.now() - this.lastWork;
  }
}
