// A pod beside a local container, on the trial's cluster: bun run bench kubernetes. It needs root.
import { join } from "node:path";
import { buildImage } from "../test/support/containers.ts";
import { check } from "./measure.ts";

export async function run() {
  const { down, runInCluster, up } = await import("../test/trials/cluster/cluster.ts");
  // The cluster's network reaches no packages, so the container's image is built first.
  const container = JSON.stringify(await buildImage());
  try {
    await up();
    check(
      runInCluster([process.execPath, join(import.meta.dirname, "kubernetes/inside.ts"), container]) === 0,
      "it ran",
    );
  } finally {
    await down();
  }
}
