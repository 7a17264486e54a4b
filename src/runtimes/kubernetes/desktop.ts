import type { V1Pod } from "@kubernetes/client-node";
import { dropped } from "../../base/debug.ts";
import { Failure, quote } from "../../base/errors.ts";
import type { Settings } from "../../base/settings/settings.ts";
import type { DesktopSpec } from "../../protocol/guest.ts";
import type { InstanceSpec } from "../../protocol/supervisor.ts";
import { folderName, keyOf } from "../paths.ts";
import type { GuestStreams, RemoteDesktop } from "../runtime.ts";
import { type ClusterAddress, statusOf } from "./cluster.ts";
import { exec } from "./exec.ts";
import { desktopPod, GUEST_SOCKET, homeClaim } from "./manifests.ts";
import { nameOf, Pods } from "./pods.ts";
import { requirePolicy, testPolicy } from "./policy-test.ts";
import { fillPool, takeWarm } from "./pool.ts";

/** Waits for the guest to listen, for up to 10 s, and joins its socket to the standard streams. */
const RELAY = ["socat", "-b65536", "-t0", "STDIO", `UNIX-CONNECT:${GUEST_SOCKET},retry=500,interval=0.02`];
const OPEN_NETWORK =
  "GLOVEBOX_KUBERNETES_OPEN_NETWORK is set, so no network policy was tested: an app that ignores the proxy may reach the cluster and beyond.";

interface PodAddress {
  cluster: ClusterAddress;
  name: string;
  uid: string;
}

class PodDesktop implements RemoteDesktop {
  constructor(
    private readonly settings: Settings,
    readonly address: PodAddress,
    private known?: Pods,
    readonly warnings: string[] = [],
  ) {}

  async dial(): Promise<GuestStreams> {
    try {
      return await exec(this.pods.cluster, this.address.name, RELAY);
    } catch (cause) {
      // The kubeconfig may have a new login by the next try.
      this.known = undefined;
      throw cause;
    }
  }

  async whyEnded(): Promise<Failure | undefined> {
    const pod = await this.pods.find(this.address.name);
    return this.pods.whyEnded(pod?.metadata?.uid === this.address.uid ? pod : undefined);
  }

  async discard(): Promise<void> {
    const { name, uid } = this.address;
    await this.pods.remove({ metadata: { name, uid } });
  }

  private get pods(): Pods {
    this.known ??= new Pods(this.settings, this.address.cluster);
    return this.known;
  }
}

/** The address is one that a `PodDesktop` gave. */
export const findDesktop = ({ settings }: InstanceSpec, address: unknown): RemoteDesktop =>
  new PodDesktop(settings, address as PodAddress);

/** Waits for a pod to run, and deletes one that does not. */
async function desktopIn(pods: Pods, pod: V1Pod, signal?: AbortSignal): Promise<RemoteDesktop> {
  const { settings, address: cluster } = pods;
  const address = { cluster, name: nameOf(pod), uid: pod.metadata?.uid ?? "" };
  const desktop = new PodDesktop(settings, address, pods, settings.kubernetes_open_network ? [OPEN_NETWORK] : []);
  try {
    if (pod.status?.phase !== "Running") await pods.started(pod, signal);
    return desktop;
  } catch (cause) {
    await desktop.discard().catch(dropped("deleting a pod that did not start"));
    throw cause;
  }
}

/** The volume claim that holds a home. */
const claimName = ({ owner }: Pods, key: string) => `glovebox-${owner}-${key}`;

/** A name's pod is called as its claim is, so the cluster itself lets only one use that home. */
async function createNamed(pods: Pods, spec: InstanceSpec): Promise<V1Pod> {
  const { settings, owner, cluster } = pods;
  const name = claimName(pods, keyOf(spec));
  const [earlier, claim] = await Promise.all([pods.find(name), cluster.find(`persistentvolumeclaims/${name}`)]);
  const inUse = new Failure(
    "refused",
    `the home of ${spec.person ? "instance 1" : `the name ${quote(spec.name)}`} is in use by the pod ${name}`,
    `Close it on the server that launched it, or run \`kubectl delete pod -n ${cluster.namespace} ${name}\`.`,
  );
  if (earlier) {
    if (!pods.whyEnded(earlier)) throw inUse;
    await pods.remove(earlier);
    await pods.gone(earlier).catch((cause) => Promise.reject(dropped("waiting for a pod to go", inUse)(cause)));
  }
  if (!claim) await cluster.create("persistentvolumeclaims", homeClaim(settings, owner, name));
  return pods
    .create(desktopPod(settings, owner, { name, claim: name }))
    .catch((cause) => Promise.reject(statusOf(cause) === 409 ? inUse : cause));
}

export async function createDesktop(spec: InstanceSpec, signal?: AbortSignal): Promise<RemoteDesktop> {
  const { settings } = spec;
  const pods = new Pods(settings);
  await requirePolicy(pods, signal);
  // A running pod cannot be given a volume, so a name never comes from the pool.
  if (spec.person || spec.name) return desktopIn(pods, await createNamed(pods, spec), signal);
  const warm = settings.kubernetes_pool > 0 ? await takeWarm(pods) : undefined;
  return desktopIn(pods, warm ?? (await pods.create(desktopPod(settings, pods.owner))), signal);
}

/** A pod that only reads the home of a name that is not running. */
export async function openHome({ settings }: InstanceSpec, name: string, signal?: AbortSignal): Promise<RemoteDesktop> {
  const pods = new Pods(settings);
  const claim = claimName(pods, folderName(name));
  if (!(await pods.cluster.find(`persistentvolumeclaims/${claim}`))) {
    const error = `the namespace ${pods.cluster.namespace} has no home of the name ${quote(name)}`;
    throw new Failure("not-found", error, `Call launch_app with name=${quote(name)} and log in there first.`);
  }
  return desktopIn(pods, await pods.create(desktopPod(settings, pods.owner, { claim, readOnly: true })), signal);
}

export async function probe(settings: Settings): Promise<string> {
  const pods = new Pods(settings);
  const where = `pods of ${settings.kubernetes_image} in the namespace ${pods.cluster.namespace} at ${pods.cluster.server}`;
  if (settings.kubernetes_open_network) return pods.list({}).then(() => `${where}, with no test of the network policy`);
  await testPolicy(pods);
  return `${where}, whose network policy holds`;
}

/** Deletes the pods that have ended, and fills the pool. */
export async function maintain(settings: Settings, usual: DesktopSpec): Promise<void> {
  const pods = new Pods(settings);
  await pods.sweep();
  if (settings.kubernetes_pool === 0) return;
  await requirePolicy(pods);
  await fillPool(pods, usual);
}
