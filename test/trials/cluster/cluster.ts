// A real Kubernetes of one node, in namespaces of its own that have no route out. It needs root.
//   bun test/trials/cluster/cluster.ts up | images | down | run COMMAND...
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { existsSync, globSync, mkdirSync, openSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { must } from "../../support/containers.ts";
import { eventually, PATH, run } from "../../support/glovebox.ts";
import { alive } from "../../support/processes.ts";
import { buildImages, installPrograms, PAUSE_IMAGE } from "./programs.ts";

const NAME = "glovebox-trial-cluster";
/** The node's images are kept beside it, from one run to the next. */
export const FOLDER = `/var/tmp/${NAME}/node`;
export const KUBECONFIG = join(FOLDER, "kubeconfig");
export const programs = installPrograms();
export const CLUSTER_ENV = { PATH: `${programs.path}:${PATH}:/usr/sbin:/sbin`, HOME: FOLDER, KUBECONFIG };
const IN_NETWORK = ["nsenter", `--net=/run/netns/${NAME}`];
const ADDRESSES = ["10.200.0.1", "10.96.0.1"];

const path = (name) => join(FOLDER, name);
const write = (name, content) => writeFileSync(path(name), JSON.stringify(content));
const nodePid = () => readFileSync(path("pid"), "utf8");

/** A kubeconfig of this cluster, for a user and an address. */
export const kubeconfigFor = (user, server = "https://127.0.0.1", namespace = undefined) => ({
  apiVersion: "v1",
  kind: "Config",
  "current-context": "trial",
  contexts: [{ name: "trial", context: { cluster: "trial", user: "trial", namespace } }],
  clusters: [{ name: "trial", cluster: { server, "certificate-authority": path("ca.crt") } }],
  users: [{ name: "trial", user }],
});
export const ADMIN = { "client-certificate": path("admin.crt"), "client-key": path("admin.key") };

async function makeCertificates() {
  const issue = (name, subject, ...more) => {
    const files = ["-keyout", path(`${name}.key`), "-out", path(`${name}.crt`)];
    return must(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", subject, ...files, ...more]);
  };
  await issue("ca", "/CN=trial");
  const names = `subjectAltName=${["127.0.0.1", ...ADDRESSES].map((address) => `IP:${address}`).join()}`;
  const signed = ["-CA", path("ca.crt"), "-CAkey", path("ca.key"), "-addext", "basicConstraints=CA:FALSE"];
  await issue("node", "/CN=node", ...signed, "-addext", names);
  await issue("admin", "/O=system:masters/CN=admin", ...signed);
}

function configure() {
  writeFileSync(KUBECONFIG, JSON.stringify(kubeconfigFor(ADMIN)));
  // Each pod has a routed link of its own, so that all its traffic passes the node's firewall.
  const ipam = { type: "host-local", subnet: "10.244.0.0/24", routes: [{ dst: "0.0.0.0/0" }] };
  write("networks/pods.conflist", { cniVersion: "1.0.0", name: "pods", plugins: [{ type: "ptp", ipam }] });
  const cri = {
    sandbox_image: PAUSE_IMAGE,
    restrict_oom_score_adj: true,
    disable_apparmor: true,
    "cni.bin_dir": programs.networkPlugins,
    "cni.conf_dir": path("networks"),
  };
  const lines = (table) =>
    Object.entries(cri).flatMap(([key, value]) =>
      key.includes(".") === Boolean(table) ? [`${key.split(".").at(-1)} = ${JSON.stringify(value)}`] : [],
    );
  const tables = ["", ".cni"].flatMap((table) => [`[plugins."io.containerd.grpc.v1.cri"${table}]`, ...lines(table)]);
  const top = ["version = 2", 'disabled_plugins = ["io.containerd.internal.v1.opt"]'];
  writeFileSync(path("containerd.toml"), [...top, ...tables].join("\n"));
  write("kubelet.json", {
    apiVersion: "kubelet.config.k8s.io/v1beta1",
    kind: "KubeletConfiguration",
    cgroupDriver: "cgroupfs",
    failCgroupV1: false,
    protectKernelDefaults: true,
    oomScoreAdj: 0,
    makeIPTablesUtilChains: false,
    resolvConf: "",
    volumePluginDir: "/var/lib/plugins",
    // No image could be pulled again, and the machine's disk is not the node's to free.
    imageGCHighThresholdPercent: 100,
    evictionHard: { "memory.available": "100Mi" },
    tlsCertFile: path("node.crt"),
    tlsPrivateKeyFile: path("node.key"),
    authentication: { x509: { clientCAFile: path("ca.crt") } },
  });
}

/** A child of this process's cgroup in each hierarchy, so that the machine's limits hold for the node. */
function makeCgroups() {
  const lines = readFileSync("/proc/self/cgroup", "utf8").trim().split("\n");
  const groups = lines.map((line) => {
    const [, controllers, own] = line.split(":");
    const hierarchy = controllers.replace("name=", "") || (lines.length > 1 ? "unified" : "");
    const group = join("/sys/fs/cgroup", hierarchy, own, NAME);
    mkdirSync(group);
    for (const file of controllers === "cpuset" ? ["cpuset.cpus", "cpuset.mems"] : [])
      writeFileSync(join(group, file), readFileSync(join(group, "..", file)));
    return group;
  });
  write("cgroups.json", groups);
  return groups;
}

/** Builds the pods' image from the executable as it is now, and gives it to the node. */
export async function loadImages() {
  const { argv, env } = await buildImages(path("scratch"));
  const load = `"$@" | nsenter --mount --target ${nodePid()} ctr --namespace k8s.io images import -`;
  await must(["bash", "-o", "pipefail", "-c", load, "bash", ...argv], { ...CLUSTER_ENV, ...env });
}

export async function up() {
  if (process.getuid() !== 0) throw new Error("The cluster needs root, for its namespaces.");
  await down();
  for (const name of ["lib", "logs", "networks"]) mkdirSync(path(name), { recursive: true });
  await makeCertificates();
  configure();
  await must(["ip", "netns", "add", NAME]);
  const links = ["link set lo up", "link add node type bridge", "link set node up"];
  const commands = [...links, ...ADDRESSES.map((address) => `address add ${address}/32 dev node`)];
  execFileSync("ip", ["-netns", NAME, "-batch", "-"], { env: CLUSTER_ENV, input: commands.join("\n") });
  const joinGroups = `for group in ${makeCgroups().join(" ")}; do echo $$ >$group/cgroup.procs; done; exec "$@"`;
  const spaces = ["--mount", "--pid", "--uts", "--ipc", "--cgroup", "--fork", "--kill-child", "--mount-proc"];
  const argv = ["-c", joinGroups, "sh", ...IN_NETWORK, "unshare", ...spaces, join(import.meta.dirname, "node.sh")];
  const log = openSync(path("logs/node.log"), "w");
  const node = spawn("sh", argv, { cwd: FOLDER, env: CLUSTER_ENV, detached: true, stdio: ["ignore", log, log] });
  node.unref();
  writeFileSync(path("pid"), String(node.pid));
  const isReady = async () => {
    if (!alive(node.pid)) throw new Error(readFileSync(path("logs/node.log"), "utf8"));
    await Bun.sleep(1000);
    return (
      (await run([...IN_NETWORK, "kubectl", "wait", "--for=condition=Ready", "node/node"], CLUSTER_ENV)).code === 0
    );
  };
  await eventually(isReady, `the node is ready: see ${path("logs")}`, 300_000);
  await loadImages();
}

export async function down() {
  if (existsSync(path("cgroups.json"))) {
    const groups = JSON.parse(readFileSync(path("cgroups.json"), "utf8")).filter(existsSync);
    const below = groups.flatMap((group) => globSync(`${group}/**/cgroup.procs`)).sort((a, b) => b.length - a.length);
    const members = () => below.flatMap((file) => readFileSync(file, "utf8").match(/\d+/g) ?? []);
    // The end of a namespace's first process ends all the others.
    if (members().includes(nodePid())) process.kill(Number(nodePid()), "SIGKILL");
    await eventually(() => members().length === 0, "the node's processes end", 60_000);
    for (const file of below) rmdirSync(join(file, ".."));
  }
  if (existsSync(`/run/netns/${NAME}`)) await must(["ip", "netns", "delete", NAME]);
  rmSync(FOLDER, { recursive: true, force: true });
}

/** Runs a command in the cluster's network, with its programs and its kubeconfig. Gives the exit code. */
export function runInCluster(argv) {
  const env = { ...process.env, KUBECONFIG, PATH: `${programs.path}:${process.env.PATH}` };
  return spawnSync(IN_NETWORK[0], [IN_NETWORK[1], ...argv], { env, stdio: "inherit" }).status;
}

if (import.meta.main) {
  const [verb, ...argv] = process.argv.slice(2);
  if (verb === "run") process.exitCode = runInCluster(argv);
  else await { up, down, images: loadImages }[verb]();
}
