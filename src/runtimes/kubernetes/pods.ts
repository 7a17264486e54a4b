import { randomBytes } from "node:crypto";
import { linkSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { V1Pod } from "@kubernetes/client-node";
import { dropped } from "../../base/debug.ts";
import { errno } from "../../base/errors.ts";
import { readIfPresent, replaceFile } from "../../base/files.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { profilesOf } from "../paths.ts";
import { Cluster, type ClusterAddress, chooseCluster, statusOf } from "./cluster.ts";
import { whyEnded, whyLate, whyStuck } from "./failures.ts";
import { LABELS } from "./manifests.ts";

/** With the app's own start, it must fit in a call. */
const START_SECONDS = 35;
const GONE_MS = 25_000;
/** A supervisor has this long to read why its pod ended. */
const KEEP_ENDED_MS = 60_000;
/** Long enough for a warm pod's node to be added, and to pull the image. */
const KEEP_PENDING_MS = 30 * 60_000;

export const nameOf = (pod: V1Pod): string => pod.metadata?.name ?? "";
export const ageOf = (pod: V1Pod): number => msSince(pod.metadata?.creationTimestamp);
const msSince = (time: Date | undefined) => Date.now() - new Date(time ?? 0).getTime();

/** A pod that never starts, as with a wrong image, has no guest to end it, and counts against the quota. */
function isLeftOver(pod: V1Pod): boolean {
  const { phase, containerStatuses } = pod.status ?? {};
  if (phase === "Pending") return ageOf(pod) > KEEP_PENDING_MS;
  const endedAt = containerStatuses?.[0]?.state?.terminated?.finishedAt;
  return (phase === "Succeeded" || phase === "Failed") && msSince(endedAt) > KEEP_ENDED_MS;
}

/** Tells this installation's pods and volumes from a teammate's in the same namespace. It is random, and kept. */
function ownerOf({ kubernetes_owner, folders }: Settings): string {
  const path = join(profilesOf(folders, "kubernetes"), "owner");
  const known = kubernetes_owner ?? readIfPresent(path)?.trim();
  if (known) return known;
  const draft = `${path}.${process.pid}`;
  replaceFile(draft, `${randomBytes(4).toString("hex")}\n`);
  try {
    // Of two first launches, one wins.
    linkSync(draft, path);
  } catch (cause) {
    if (errno(cause) !== "EEXIST") throw cause;
  } finally {
    rmSync(draft);
  }
  return readIfPresent(path)?.trim() ?? "";
}

/** This installation's pods in one namespace. */
export class Pods {
  readonly cluster: Cluster;
  readonly owner: string;

  constructor(
    readonly settings: Settings,
    readonly address: ClusterAddress = chooseCluster(settings),
  ) {
    this.cluster = new Cluster(address);
    this.owner = ownerOf(settings);
  }

  create(pod: V1Pod): Promise<V1Pod> {
    return this.cluster.create("pods", pod);
  }

  find(name: string): Promise<V1Pod | undefined> {
    return this.cluster.find(`pods/${name}`);
  }

  async list(labels: Record<string, string>, fields = ""): Promise<V1Pod[]> {
    const labelSelector = Object.entries({ [LABELS.owner]: this.owner, ...labels }).map((pair) => pair.join("="));
    const query = new URLSearchParams({ labelSelector: labelSelector.join(), fieldSelector: fields });
    return (await this.cluster.send<{ items: V1Pod[] }>("GET", `pods?${query}`)).items;
  }

  /** Deletes this very pod, and no later one of its name. It does not wait for the pod to go. */
  async remove({ metadata }: V1Pod, unlessChanged = false): Promise<void> {
    const { name, uid, resourceVersion } = metadata ?? {};
    const body = { preconditions: { uid, ...(unlessChanged && { resourceVersion }) } };
    await this.cluster.send("DELETE", `pods/${name}`, { body }).catch((cause) => {
      if (statusOf(cause) !== 404 && statusOf(cause) !== 409) throw cause;
    });
  }

  /** Resolves to the pod once its container runs. */
  async started(pod: V1Pod, signal?: AbortSignal): Promise<V1Pod> {
    const late = AbortSignal.timeout(START_SECONDS * 1000);
    let latest: V1Pod | undefined = pod;
    try {
      for await (latest of this.cluster.watchPod(nameOf(pod), AbortSignal.any(signal ? [late, signal] : [late]))) {
        const failure = this.whyEnded(latest) ?? (latest && whyStuck(latest));
        if (failure) throw failure;
        if (latest?.status?.phase === "Running") return latest;
      }
    } catch (cause) {
      signal?.throwIfAborted();
      if (!late.aborted) throw cause;
    }
    throw whyLate(latest, START_SECONDS);
  }

  async gone(pod: V1Pod): Promise<void> {
    for await (const now of this.cluster.watchPod(nameOf(pod), AbortSignal.timeout(GONE_MS)))
      if (now?.metadata?.uid !== pod.metadata?.uid) return;
  }

  whyEnded(pod: V1Pod | undefined) {
    return whyEnded(pod, this.settings.kubernetes_idle_min);
  }

  /** Deletes the pods that ended, or never started, with no supervisor to do so. */
  async sweep(): Promise<void> {
    for (const pod of (await this.list({}, "status.phase!=Running")).filter(isLeftOver))
      await this.remove(pod, true).catch(dropped("deleting a pod that is left over"));
  }
}
