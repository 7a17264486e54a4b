import { createServer, type Server } from "node:net";
import { until } from "../deadline.ts";
import { errno, Failure } from "../errors.ts";
import { shortHash, userId } from "../settings/folders.ts";

const WAIT_MS = 20_000;

function bind(address: string): Promise<Server | undefined> {
  return new Promise((resolve, reject) => {
    const server = createServer((socket) => socket.destroy());
    server.once("error", (error) => (errno(error) === "EADDRINUSE" ? resolve(undefined) : reject(error)));
    server.listen(address, () => resolve(server));
  });
}

/**
 * Runs `work` while no other process of this user holds the same name. The lock is an abstract socket, which the kernel
 * frees when its holder dies. It does not reach across network namespaces.
 */
export async function withLock<T>(name: string, work: () => Promise<T>, waitMs = WAIT_MS): Promise<T> {
  const server = await until(() => bind(`\0glovebox-${userId()}-${shortHash(name)}`), { ms: waitMs, every: 10 });
  if (!server) {
    throw new Failure(
      "backend",
      `another glovebox process has held the lock on ${name} for ${waitMs / 1000} s`,
      "Resume or end any stopped glovebox process, then try again.",
    );
  }
  try {
    return await work();
  } finally {
    await new Promise((resolve) => server.close(resolve));
  }
}
