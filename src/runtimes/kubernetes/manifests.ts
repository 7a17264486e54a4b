// The objects that glovebox makes in a cluster. All its pods pass the `restricted` Pod Security level.
import type { V1PersistentVolumeClaim, V1Pod } from "@kubernetes/client-node";
import type { Settings } from "../../base/settings/settings.ts";
import { type DesktopSpec, GUEST_EXIT, PREPARE_VARIABLE } from "../../protocol/guest.ts";
import { HOME } from "../guest-paths.ts";

/** `network` is what deploy/helm/templates/network-policy.yaml selects by. */
export const LABELS = {
  owner: "glovebox/owner",
  role: "glovebox/role",
  network: "glovebox/network",
  pool: "glovebox/pool",
};
export const GUEST_SOCKET = "/dev/shm/guest";
export const PROBE_PORT = 8000;
/** The image's `agent`. */
const USER = 1000;
const PROBE_SECONDS = 180;
/** For the browsers to save their profiles. */
const GRACE_SECONDS = 15;

/** A restart ends the guest and keeps the pod, so a shell starts the next one. Its trap waits for the guest to end. */
const KEEP_GUEST = `trap 'exit ${GUEST_EXIT.terminated}' TERM; while :; do "$@"; code=$?; [ $code = ${GUEST_EXIT.stopped} ] || exit $code; unset ${PREPARE_VARIABLE}; done`;

const labelsOf = (owner: string) => ({ "app.kubernetes.io/managed-by": "glovebox", [LABELS.owner]: owner });

type Container = NonNullable<V1Pod["spec"]>["containers"][number];

function restrictedPod(settings: Settings, container: Omit<Container, "name">): NonNullable<V1Pod["spec"]> {
  return {
    restartPolicy: "Never",
    runtimeClassName: settings.kubernetes_runtime_class,
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    // A browser refuses a profile that another host name has left locked.
    hostname: "glovebox",
    hostAliases: [{ ip: "127.0.0.1", hostnames: ["glovebox"] }],
    // No name server can be reached, and one on loopback says so at once.
    dnsPolicy: "None",
    dnsConfig: { nameservers: ["127.0.0.1"] },
    terminationGracePeriodSeconds: GRACE_SECONDS,
    securityContext: {
      runAsNonRoot: true,
      runAsUser: USER,
      runAsGroup: USER,
      fsGroup: USER,
      fsGroupChangePolicy: "OnRootMismatch",
      seccompProfile: { type: "RuntimeDefault" },
    },
    containers: [
      {
        name: "desktop",
        image: settings.kubernetes_image,
        imagePullPolicy: "IfNotPresent",
        securityContext: {
          allowPrivilegeEscalation: false,
          readOnlyRootFilesystem: true,
          capabilities: { drop: ["ALL"] },
        },
        ...container,
        // tini collects orphans, and passes a signal to the shell and the guest alike.
        command: ["/usr/bin/tini", "-g", "--"],
      },
    ],
  };
}

export interface DesktopOptions {
  /** Without one, the cluster makes one up. */
  name?: string;
  /** The volume claim that holds its home. */
  claim?: string;
  readOnly?: boolean;
  /** For a pod that waits in the pool: the key of the settings that it serves, and what it starts ahead. */
  pool?: { key: string; desktop: DesktopSpec };
}

export function desktopPod(
  settings: Settings,
  owner: string,
  { name, claim, readOnly, pool }: DesktopOptions = {},
): V1Pod {
  const { kubernetes_cpu: cpu, kubernetes_cpu_limit: cpuLimit, kubernetes_idle_min: idleMinutes } = settings;
  const [memory, sizeLimit] = [`${settings.kubernetes_memory_mb}Mi`, `${settings.kubernetes_storage_gb}Gi`];
  const guest = ["glovebox", "__guest", GUEST_SOCKET, String(idleMinutes)];
  const spec = restrictedPod(settings, {
    args: ["sh", "-c", KEEP_GUEST, "sh", ...guest],
    env: pool && [{ name: PREPARE_VARIABLE, value: JSON.stringify(pool.desktop) }],
    resources: { requests: { cpu: String(cpu), memory }, limits: { cpu: String(Math.max(cpu, cpuLimit)), memory } },
    volumeMounts: Object.entries({ home: HOME, tmp: "/tmp", shm: "/dev/shm" }).map(([name, mountPath]) => ({
      name,
      mountPath,
    })),
  });
  const home = claim ? { persistentVolumeClaim: { claimName: claim, readOnly } } : { emptyDir: { sizeLimit } };
  const labels = {
    [LABELS.role]: pool ? "warm" : "desktop",
    [LABELS.network]: "none",
    ...(pool && { [LABELS.pool]: pool.key }),
  };
  return {
    metadata: {
      ...(name ? { name } : { generateName: `glovebox-${owner}-` }),
      labels: { ...labelsOf(owner), ...labels },
    },
    spec: {
      ...spec,
      volumes: [
        { name: "home", ...home },
        { name: "tmp", emptyDir: { sizeLimit } },
        // The usual 64 MB is too little for a browser. What is used counts as the pod's memory.
        { name: "shm", emptyDir: { medium: "Memory" } },
      ],
    },
  };
}

/** A small pod that answers on a port. With `network: none`, the policy treats it as it does a desktop. */
export function probePod(settings: Settings, owner: string, network: "none" | "probe"): V1Pod {
  const size = { cpu: "100m", memory: "64Mi" };
  const spec = restrictedPod(settings, {
    args: [
      "sh",
      "-c",
      `socat TCP6-LISTEN:${PROBE_PORT},fork,ipv6only=0 PIPE || socat TCP4-LISTEN:${PROBE_PORT},fork PIPE`,
    ],
    resources: { requests: size, limits: { ...size, cpu: "1" } },
  });
  const labels = { ...labelsOf(owner), [LABELS.role]: "probe", [LABELS.network]: network };
  return {
    metadata: { generateName: `glovebox-${owner}-probe-`, labels },
    spec: { ...spec, activeDeadlineSeconds: PROBE_SECONDS },
  };
}

export const homeClaim = (settings: Settings, owner: string, name: string): V1PersistentVolumeClaim => ({
  metadata: { name, labels: labelsOf(owner) },
  spec: {
    accessModes: ["ReadWriteOnce"],
    storageClassName: settings.kubernetes_storage_class,
    resources: { requests: { storage: `${settings.kubernetes_storage_gb}Gi` } },
  },
});
