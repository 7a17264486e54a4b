// What the tests that run in the cluster's network share: a namespace as the chart sets one up, and homes that use it.
import { randomBytes } from "node:crypto";
import { globSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeHome, ROOT, run } from "../../support/glovebox.ts";
import { CLUSTER_ENV, FOLDER, KUBECONFIG, kubeconfigFor } from "./cluster.ts";
import { IMAGE } from "./programs.ts";

if (process.env.KUBECONFIG !== KUBECONFIG) throw new Error("Run this through: bun test/trials/cluster/cluster.ts run");

export const CHART = join(ROOT, "deploy/helm");

export async function program(argv, input = undefined) {
  const { code, stdout, stderr } = await run(argv, CLUSTER_ENV, { input });
  if (code !== 0) throw new Error(`${argv.join(" ")} failed: ${stdout.slice(-2000)}${stderr.slice(-2000)}`);
  return stdout.trim();
}

const apply = (object) => program(["kubectl", "apply", "-f-"], JSON.stringify({ apiVersion: "v1", ...object }));

/** The cluster has no provisioner, so each claim needs a volume to be there. */
async function addVolume() {
  const name = `volume-${randomBytes(4).toString("hex")}`;
  mkdirSync(join(FOLDER, name));
  const onNode = { matchExpressions: [{ key: "kubernetes.io/hostname", operator: "Exists" }] };
  const spec = {
    capacity: { storage: "5Gi" },
    accessModes: ["ReadWriteOnce"],
    local: { path: join(FOLDER, name) },
    nodeAffinity: { required: { nodeSelectorTerms: [onNode] } },
  };
  await apply({ kind: "PersistentVolume", metadata: { name }, spec });
}

const IN_POD = { user: 1000, devices: "lo eth0", program: "/usr/local/bin/glovebox" };

/** The pod of a running instance. */
export function podNameOf(home, instance) {
  const [record] = globSync(join(home.env.GLOVEBOX_HOME, `profiles/remote/${instance}-*.json`));
  return JSON.parse(readFileSync(record, "utf8")).address.name;
}

/** Where an instance's staging folder lies on the node. */
async function filesOf(home, { instance }, kubectl) {
  const get = async (...what) => JSON.parse(await kubectl("get", ...what, "--output=json"));
  const { metadata, spec } = await get("pod", podNameOf(home, instance));
  const claim = spec.volumes[0].persistentVolumeClaim?.claimName;
  if (claim) return join(FOLDER, (await get("pvc", claim)).spec.volumeName, "files");
  return join(FOLDER, "lib/kubelet/pods", metadata.uid, "volumes/kubernetes.io~empty-dir/home/files");
}

/** It enforces the `restricted` level. `parts` are the chart's templates that are applied to it. */
export async function makeNamespace(parts = ["rbac", "network-policy"]) {
  const name = `trial-${randomBytes(4).toString("hex")}`;
  const kubectl = (...args) => program(["kubectl", "--namespace", name, ...args]);
  await apply({
    kind: "Namespace",
    metadata: { name, labels: { "pod-security.kubernetes.io/enforce": "restricted" } },
  });
  if (parts.length) {
    const only = parts.map((part) => `--show-only=templates/${part}.yaml`);
    const values = [`--set=image=${IMAGE}`, "--set=settings.kubernetes_pool=1", `--namespace=${name}`];
    const objects = await program(["helm", "template", "glovebox", CHART, ...values, ...only]);
    await program(["kubectl", "--namespace", name, "apply", "-f-"], objects);
  }
  await kubectl("wait", "--for=create", "serviceaccount/default");
  const token = parts.includes("rbac") && (await kubectl("create", "token", "glovebox"));
  const pods = async (selector = "glovebox/role=desktop") =>
    JSON.parse(await kubectl("get", "pods", "--output=json", `--selector=${selector}`)).items.filter(
      ({ metadata }) => !metadata.deletionTimestamp,
    );
  return {
    name,
    port: 443,
    kubectl,
    pods,
    addVolume,
    deletePod: (pod) => kubectl("delete", "pod", pod, "--wait=false", "--ignore-not-found"),
    /** A home whose instances are pods here, with the rights of the chart's service account alone. */
    newHome(settings = {}, server = undefined) {
      const home = makeHome({
        GLOVEBOX_ISOLATION: "kubernetes",
        GLOVEBOX_KUBERNETES_IMAGE: IMAGE,
        GLOVEBOX_KUBERNETES_CPU: "0.1",
        ...settings,
      });
      mkdirSync(join(home.folder, ".kube"));
      writeFileSync(join(home.folder, ".kube/config"), JSON.stringify(kubeconfigFor({ token }, server, name)));
      return Object.assign(home, { pod: { ...IN_POD, filesOf: (launched) => filesOf(home, launched, kubectl) } });
    },
    remove: () => program(["kubectl", "delete", "namespace", name, "--wait=false"]),
  };
}
