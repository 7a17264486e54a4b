// A cluster accepts a NetworkPolicy whether or not its network plugin enforces one, so the policy is tried.
import { rmSync, statSync } from "node:fs";
import { isIPv6 } from "node:net";
import { join } from "node:path";
import type { V1Pod } from "@kubernetes/client-node";
import { until } from "../../base/deadline.ts";
import { dropped } from "../../base/debug.ts";
import { Failure } from "../../base/errors.ts";
import { replaceFile } from "../../base/files.ts";
import { shortHash } from "../../base/settings/folders.ts";
import { withLock } from "../../base/system/lock.ts";
import { profilesOf } from "../paths.ts";
import { exec } from "./exec.ts";
import { PROBE_PORT, probePod } from "./manifests.ts";
import { nameOf, type Pods } from "./pods.ts";

/** How long a passed test is relied on. */
const TRUSTED_MS = 24 * 3_600_000;
const CONNECT_SECONDS = 2;
/** For a network plugin to learn of a new pod. */
const LEARN_MS = 4000;
const OTHERS_TEST_MS = 50_000;
const ACCEPT = "To run with an open network anyway, set GLOVEBOX_KUBERNETES_OPEN_NETWORK=1.";
const APPLY = "Apply deploy/helm/templates/network-policy.yaml there, on a cluster whose network plugin enforces it.";

/** An empty file, whose time is that of the last passed test. */
const markOf = ({ settings, cluster }: Pods) =>
  join(
    profilesOf(settings.folders, "kubernetes"),
    `policy-held-${shortHash(`${cluster.server} ${cluster.namespace}`)}`,
  );

/** For each of the target's addresses, whether a connection is made. */
function connections({ cluster }: Pods, from: V1Pod, to: V1Pod): Promise<boolean[]> {
  return Promise.all(
    (to.status?.podIPs ?? []).map(async ({ ip = "" }) => {
      const address = `TCP:${isIPv6(ip) ? `[${ip}]` : ip}:${PROBE_PORT},connect-timeout=${CONNECT_SECONDS}`;
      const code = await (await exec(cluster, nameOf(from), ["socat", "-u", "/dev/null", address])).exited;
      if (code === 0 || code === 1) return code === 0;
      throw new Failure("backend", "the test of the network policy broke off", "Try again.");
    }),
  );
}

/** Two pods that may reach each other show that the test itself works. A third, labelled as a desktop, must reach neither way. */
export async function testPolicy(pods: Pods, signal?: AbortSignal): Promise<void> {
  const { settings, owner, cluster } = pods;
  rmSync(markOf(pods), { force: true });
  const made: V1Pod[] = [];
  try {
    for (const network of ["probe", "probe", "none"] as const)
      made.push(await pods.create(probePod(settings, owner, network)));
    const [target = {}, control = {}, desktop = {}] = await Promise.all(made.map((pod) => pods.started(pod, signal)));
    const soon = (holds: () => Promise<boolean>) => until(holds, { ms: LEARN_MS, every: 200, signal });
    const isOpen = async () => {
      const connected = await connections(pods, control, target);
      return connected.length > 0 && connected.every(Boolean);
    };
    if (!(await soon(isOpen))) {
      const error = `the network policy in the namespace ${cluster.namespace} cannot be tested: two pods that may reach each other do not`;
      throw new Failure("refused", error, `${APPLY} ${ACCEPT}`);
    }
    const isClosed = async () =>
      !(await Promise.all([connections(pods, desktop, target), connections(pods, control, desktop)]))
        .flat()
        .includes(true);
    if (!(await soon(isClosed))) {
      const error = `no network policy holds in the namespace ${cluster.namespace}: a desktop's pod could reach past GLOVEBOX_ALLOW`;
      throw new Failure("refused", error, `${APPLY} ${ACCEPT}`);
    }
    replaceFile(markOf(pods), "");
  } finally {
    await Promise.all(made.map((pod) => pods.remove(pod).catch(dropped("deleting a pod of the policy's test"))));
  }
}

/** Tests the policy, unless it passed lately. Of several first launches, one does so. */
export async function requirePolicy(pods: Pods, signal?: AbortSignal): Promise<void> {
  const mark = markOf(pods);
  const hasPassed = () => Date.now() - (statSync(mark, { throwIfNoEntry: false })?.mtimeMs ?? 0) < TRUSTED_MS;
  if (pods.settings.kubernetes_open_network || hasPassed()) return;
  await withLock(mark, async () => hasPassed() || testPolicy(pods, signal), OTHERS_TEST_MS);
}
