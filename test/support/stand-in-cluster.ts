// A stand-in for the part of Kubernetes' API that glovebox uses, so that the suite needs no cluster. A pod is its own
// command under bubblewrap. test/trials/kubernetes.trial.ts runs the same tests on a real cluster.
import { spawn } from "node:child_process";
import { randomBytes, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dial } from "../../src/protocol/link.ts";
import { BINARY, eventually, makeHome, PATH, run } from "./glovebox.ts";

/** Gives how to reach the pod's guest, and how to end it. `exited` resolves to its exit code. */
export function runInSandbox(pod, folder) {
  const [{ args, volumeMounts, env: own = [] }] = pod.spec.containers;
  const placeOf = (name) => {
    const claim = pod.spec.volumes.find((volume) => volume.name === name).persistentVolumeClaim?.claimName;
    const place = claim ? join(folder, claim) : join(folder, pod.metadata.uid.slice(0, 8), name);
    mkdirSync(place, { recursive: true });
    return place;
  };
  const system = ["/usr", "/etc", "/bin", "/sbin", "/lib", "/lib64", "/opt", "/var/cache/fontconfig"];
  const mounts = [
    ...system.flatMap((path) => ["--ro-bind-try", path, path]),
    ...["--proc", "/proc", "--dev", "/dev", "--ro-bind", BINARY, "/glovebox/bin/glovebox"],
    ...volumeMounts.flatMap(({ name, mountPath }) => ["--bind", placeOf(name), mountPath]),
  ];
  const env = { PATH: `/glovebox/bin:${PATH}`, HOME: "/glovebox/home" };
  for (const { name, value } of own) env[name] = value;
  const argv = ["--unshare-pid", "--unshare-net", "--die-with-parent", ...mounts, ...args];
  const child = spawn("bwrap", argv, { env, stdio: "ignore", detached: true });
  const socket = join(placeOf("shm"), "guest");
  return {
    connect: () =>
      eventually(async () => child.exitCode !== null || child.killed || (existsSync(socket) && dial(socket))),
    kill: () => child.kill("SIGKILL"),
    exited: new Promise((resolve) => child.once("exit", resolve)),
  };
}

const refuse = (status, message) => Response.json({ kind: "Status", message }, { status });

export async function startStandInCluster(runPod = runInSandbox) {
  const folder = mkdtempSync("/tmp/glovebox-pods-");
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(folder, name));
  const subject = ["-subj", "/CN=stand-in", "-addext", "subjectAltName=IP:127.0.0.1"];
  const curve = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"];
  await run(["openssl", "req", "-x509", "-nodes", ...subject, ...curve, "-keyout", key, "-out", cert], { PATH });
  const [pods, claims, running] = [new Map(), new Set(), new Map()];
  /** The next creations of a pod get these, each a status and a message. */
  const refusals = [];

  function create(pod) {
    const name = pod.metadata.name ?? pod.metadata.generateName + randomBytes(3).toString("hex");
    if (refusals.length) return refuse(...refusals.shift());
    if (pods.has(name)) return refuse(409, "it exists");
    Object.assign(pod.metadata, { name, uid: randomUUID(), creationTimestamp: new Date() });
    pods.set(name, Object.assign(pod, { status: { phase: "Running" } }));
    running.set(name, runPod(pod, folder));
    running.get(name).exited.then((exitCode) => {
      const terminated = { exitCode, finishedAt: new Date() };
      pod.status = { phase: "Failed", containerStatuses: [{ state: { terminated } }] };
    });
    return Response.json(pod);
  }

  async function remove(name) {
    pods.delete(name);
    running.get(name).kill();
    await running.get(name).exited;
  }

  function select({ labelSelector = "", fieldSelector = "" }) {
    const labels = labelSelector.split(",").map((pair) => pair.split("="));
    return [...pods.values()].filter(
      ({ metadata, status }) =>
        labels.every(([key, value]) => metadata.labels[key] === value) && !fieldSelector.includes(`!=${status.phase}`),
    );
  }

  async function route(request, server) {
    const { pathname, searchParams } = new URL(request.url);
    const [kind, name, part] = pathname.split("/").slice(5);
    const { method } = request;
    if (request.headers.get("authorization") !== "Bearer stand-in") return refuse(401, "Unauthorized");
    if (kind === "persistentvolumeclaims") {
      if (method === "POST") claims.add((await request.json()).metadata.name);
      return method === "POST" || claims.has(name) ? Response.json({}) : refuse(404, "no such claim");
    }
    if (!name)
      return method === "POST"
        ? create(await request.json())
        : Response.json({ items: select(Object.fromEntries(searchParams)) });
    const body = method === "GET" ? undefined : await request.json();
    const pod = pods.get(name);
    if (!pod) return refuse(404, "no such pod");
    if (part === "exec") {
      const guest = await running.get(name).connect();
      if (guest === true) return refuse(400, "the container is not running");
      return void server.upgrade(request, { data: guest, headers: { "sec-websocket-protocol": "v4.channel.k8s.io" } });
    }
    if (method === "DELETE") await remove(name);
    if (method === "PATCH") {
      if (pod.metadata.labels["glovebox/role"] !== body[0].value) return refuse(422, "the test failed");
      pod.metadata.labels["glovebox/role"] = body[1].value;
    }
    return Response.json(pod);
  }

  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    tls: { key: readFileSync(key), cert: readFileSync(cert) },
    fetch: route,
    websocket: {
      maxPayloadLength: 2 ** 28,
      backpressureLimit: 2 ** 28,
      open(link) {
        link.data.on("data", (bytes) => link.send(Buffer.concat([Buffer.of(1), bytes])));
        link.data.on("close", () => link.close());
      },
      message: (link, message) => void link.data.write(message.subarray(1)),
      close: (link) => void link.data.destroy(),
    },
  });

  return {
    port: server.port,
    refusals,
    pods: async (labelSelector = "glovebox/role=desktop") => select({ labelSelector }),
    deletePod: remove,
    addVolume() {},
    newHome(settings = {}, address = `https://127.0.0.1:${server.port}`) {
      const home = makeHome({ GLOVEBOX_ISOLATION: "kubernetes", GLOVEBOX_KUBERNETES_OPEN_NETWORK: "1", ...settings });
      const config = {
        "current-context": "test",
        contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
        clusters: [{ name: "test", cluster: { server: address, "certificate-authority": cert } }],
        users: [{ name: "test", user: { token: "stand-in" } }],
      };
      mkdirSync(join(home.folder, ".kube"));
      writeFileSync(join(home.folder, ".kube/config"), JSON.stringify(config));
      return home;
    },
    async remove() {
      server.stop(true);
      await Promise.all([...pods.keys()].map(remove));
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
