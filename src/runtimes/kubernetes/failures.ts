// Turns what a cluster reports into a cause and its fix.
import type { V1Pod } from "@kubernetes/client-node";
import { logDropped } from "../../base/debug.ts";
import { errno, Failure, messageOf } from "../../base/errors.ts";
import { GUEST_EXIT } from "../../protocol/guest.ts";

const MAX_WORDS = 600;
const FIX_IMAGE =
  "Build deploy/Containerfile from this release, push it to a registry that the nodes can read, and name it in GLOVEBOX_KUBERNETES_IMAGE.";
const AGAIN = "Launch again. A named instance still has its home.";

const describe = ({ metadata }: V1Pod) => `\`kubectl describe pod -n ${metadata?.namespace} ${metadata?.name}\``;
const words = (...parts: (string | undefined)[]) => parts.filter(Boolean).join(": ").trim().slice(0, MAX_WORDS);

export function unreachable(server: string, cause: unknown): Failure {
  const why = errno(cause) === "ABORT_ERR" ? "it did not answer in time" : messageOf(cause);
  return new Failure(
    "backend",
    `the cluster at ${server} cannot be reached: ${why}`,
    "See that `kubectl get pods` works here.",
  );
}

/** The API's errors are JSON, and those of a proxy before it may be anything. */
function messageIn(body: string): string {
  try {
    return String(JSON.parse(body).message ?? body);
  } catch (cause) {
    logDropped("reading a cluster's error", cause);
    return body;
  }
}

export function refusalOf(status: number, body: string, namespace: string): Failure {
  const message = words(messageIn(body)) || `status ${status}`;
  const refusal = (error: string, fix: string) =>
    new Failure(status < 500 ? "refused" : "backend", `${error}: ${message}`, fix, { http_status: status });
  if (status === 401)
    return refusal("the cluster did not accept the login", "Log in again, so that `kubectl get pods` works.");
  if (/exceeded quota/.test(message))
    return refusal(
      `the quota of the namespace ${namespace} is full`,
      `Close an instance, lower GLOVEBOX_KUBERNETES_POOL, or have the quota raised: \`kubectl describe quota -n ${namespace}\`.`,
    );
  if (/^namespaces? .* not found/.test(message))
    return refusal("the namespace is missing", "Create it, or name another in GLOVEBOX_KUBERNETES_NAMESPACE.");
  if (/RuntimeClass .* not found/.test(message))
    return refusal(
      "the runtime class is missing",
      "Set GLOVEBOX_KUBERNETES_RUNTIME_CLASS to one of `kubectl get runtimeclass`.",
    );
  if (/cannot \w+ resource/.test(message))
    return refusal("the login lacks a right", "Have it given the rules of deploy/helm/templates/rbac.yaml.");
  return refusal(
    "the cluster refused",
    "Correct the GLOVEBOX_KUBERNETES_* setting that it names, or ask the cluster's owner.",
  );
}

/** Why a pod that has not started never will. Undefined while it may. */
export function whyStuck(pod: V1Pod): Failure | undefined {
  const { reason = "", message } = pod.status?.containerStatuses?.[0]?.state?.waiting ?? {};
  const image = pod.spec?.containers[0]?.image;
  if (/^(ErrImage|ImagePull|InvalidImageName)/.test(reason))
    return new Failure("refused", `the image ${image} cannot be pulled: ${words(message ?? reason)}`, FIX_IMAGE);
  if (/Error$/.test(reason))
    return new Failure("backend", `a container of ${image} cannot be made: ${words(reason, message)}`, FIX_IMAGE);
  return undefined;
}

/** Why a pod has not started within the time that a launch has. */
export function whyLate(pod: V1Pod | undefined, seconds: number): Failure {
  const unplaced = pod?.status?.conditions?.find(({ type, status }) => type === "PodScheduled" && status === "False");
  const claim = pod?.spec?.volumes?.find((volume) => volume.persistentVolumeClaim)?.persistentVolumeClaim?.claimName;
  // A claim keeps the class that it was made with.
  const aboutClaim = ` Its home also needs a volume. If \`kubectl get pvc -n ${pod?.metadata?.namespace} ${claim}\` stays Pending, delete that claim, and set GLOVEBOX_KUBERNETES_STORAGE_CLASS.`;
  if (unplaced)
    return new Failure(
      "refused",
      `no node took the pod within ${seconds} s: ${words(unplaced.message)}`,
      `Close an instance, add a node, or lower GLOVEBOX_KUBERNETES_CPU or _MEMORY_MB.${claim ? aboutClaim : ""}`,
    );
  return new Failure(
    "backend",
    `the pod did not start within ${seconds} s, so its node may still be pulling the image or attaching a volume`,
    `Launch again, and see \`kubectl get events -n ${pod?.metadata?.namespace}\`. GLOVEBOX_KUBERNETES_POOL starts pods ahead.`,
  );
}

/** Why a pod's desktop has ended. Undefined while it runs, or has yet to. */
export function whyEnded(pod: V1Pod | undefined, idleMinutes: number): Failure | undefined {
  const ended = (error: string, fix = AGAIN) => new Failure("not-found", error, fix);
  if (!pod) return ended("its pod was deleted or evicted");
  const { phase, reason, message, conditions, containerStatuses } = pod.status ?? {};
  const disruption = conditions?.find(({ type, status }) => type === "DisruptionTarget" && status === "True");
  if (reason === "Evicted" || disruption)
    return ended(
      `its pod was evicted: ${words(message ?? disruption?.message ?? disruption?.reason)}`,
      `${AGAIN} If its node ran short, raise GLOVEBOX_KUBERNETES_MEMORY_MB or _STORAGE_GB.`,
    );
  if (pod.metadata?.deletionTimestamp) return ended("its pod was deleted");
  const exit = containerStatuses?.[0]?.state?.terminated;
  if (!exit)
    return phase === "Failed" ? ended(`its pod failed: ${words(reason, message)}`, `See ${describe(pod)}.`) : undefined;
  if (exit.reason === "OOMKilled")
    return ended("its pod ran out of memory", "Raise GLOVEBOX_KUBERNETES_MEMORY_MB, and launch again.");
  if (exit.exitCode === GUEST_EXIT.idle)
    return ended(`nobody used it for ${idleMinutes} min`, `${AGAIN} GLOVEBOX_KUBERNETES_IDLE_MIN sets that time.`);
  if (exit.reason === "StartError" || exit.exitCode === 127 || exit.exitCode === 0)
    return ended(`its image has no glovebox of this release: ${words(exit.message ?? exit.reason)}`, FIX_IMAGE);
  return ended(`its desktop exited with status ${exit.exitCode}`, `${AGAIN} app_log may say why.`);
}
