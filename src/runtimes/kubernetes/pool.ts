// Pods that are started ahead. Each is taken by changing its label, which only one taker can do, and is used once.
import type { V1Pod } from "@kubernetes/client-node";
import { dropped } from "../../base/debug.ts";
import { shortHash } from "../../base/settings/folders.ts";
import { withLock } from "../../base/system/lock.ts";
import type { DesktopSpec } from "../../protocol/guest.ts";
import { PROTOCOL } from "../../protocol/supervisor.ts";
import { desktopPod, LABELS } from "./manifests.ts";
import { ageOf, type Pods } from "./pods.ts";

/** A warm pod ends when it has waited for the idle time, so it is given up once this share of that has passed. */
const FRESH_SHARE = 0.8;

/** A pod serves only the settings that would have made one like it. */
const poolKey = ({ settings, owner }: Pods) => shortHash(JSON.stringify([PROTOCOL, desktopPod(settings, owner).spec]));

const listWarm = (pods: Pods) => pods.list({ [LABELS.role]: "warm", [LABELS.pool]: poolKey(pods) });

function isFresh(pods: Pods, pod: V1Pod): boolean {
  return !pods.whyEnded(pod) && ageOf(pod) < pods.settings.kubernetes_idle_min * 60_000 * FRESH_SHARE;
}

/** A warm pod that is now the caller's. Undefined where none is left. */
export async function takeWarm(pods: Pods): Promise<V1Pod | undefined> {
  const path = `/metadata/labels/${LABELS.role.replace("/", "~1")}`;
  const body = [
    { op: "test", path, value: "warm" },
    { op: "replace", path, value: "desktop" },
  ];
  const ready = (await listWarm(pods)).filter((pod) => pod.status?.phase === "Running" && isFresh(pods, pod));
  for (const { metadata } of ready.sort((a, b) => ageOf(b) - ageOf(a))) {
    const taken = await pods.cluster
      .send<V1Pod>("PATCH", `pods/${metadata?.name}`, { body, type: "application/json-patch+json" })
      .catch(dropped("taking a warm pod, which another launch may have"));
    if (taken) return taken;
  }
  return undefined;
}

/** Brings the pool to its size. It does not wait for the new pods to start. */
export function fillPool(pods: Pods, desktop: DesktopSpec): Promise<void> {
  const { settings, owner } = pods;
  const pool = { key: poolKey(pods), desktop };
  return withLock(`pool ${owner} ${pool.key}`, async () => {
    const warm = await listWarm(pods);
    const kept = warm.filter((pod) => isFresh(pods, pod)).slice(0, settings.kubernetes_pool);
    for (const pod of warm) if (!kept.includes(pod) && !pod.metadata?.deletionTimestamp) await pods.remove(pod, true);
    for (let count = kept.length; count < settings.kubernetes_pool; count++)
      await pods.create(desktopPod(settings, owner, { pool }));
  });
}
