// Brings up a real cluster, and runs test/trials/cluster/*.inside.ts in its network. It needs root.
import { expect, test } from "bun:test";
import { globSync } from "node:fs";
import { join } from "node:path";

test("glovebox works on Kubernetes", async () => {
  // Importing it installs the cluster's programs.
  const { down, runInCluster, up } = await import("./cluster/cluster.ts");
  try {
    await up();
    const files = globSync(join(import.meta.dirname, "cluster/*.inside.ts"));
    expect(runInCluster([process.execPath, "test", "--timeout=300000", ...files])).toBe(0);
  } finally {
    await down();
  }
}, 3_600_000);
