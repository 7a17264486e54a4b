// A stand-in for a network plugin that enforces NetworkPolicy, as far as pod selectors and TCP ports. The node's own
// plugin accepts policies and ignores them.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CLUSTER_ENV, FOLDER } from "./cluster.ts";

const EVERY_MS = 250;

async function list(path) {
  const [ca, cert, key] = ["ca.crt", "admin.crt", "admin.key"].map((name) => readFileSync(join(FOLDER, name)));
  return (await (await fetch(`https://127.0.0.1/${path}`, { tls: { ca, cert, key } })).json()).items;
}

function selects(policy, { matchLabels = {}, matchExpressions = [] }, { metadata: { namespace, labels = {} } }) {
  if (matchExpressions.some(({ operator }) => operator !== "Exists")) throw new Error("Only `Exists` is understood.");
  return (
    namespace === policy.metadata.namespace &&
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key }) => key in labels)
  );
}

/** A pod that any policy selects in a direction gets only what those policies allow. */
function rulesFor(pods, policies, [type, peers, own, other]) {
  return pods.flatMap((pod) => {
    const applying = policies.filter(
      (one) => one.spec.policyTypes.includes(type) && selects(one, one.spec.podSelector, pod),
    );
    const allowed = applying.flatMap((policy) =>
      (policy.spec[type.toLowerCase()] ?? []).flatMap((rule) =>
        pods
          .filter((peer) => rule[peers].some(({ podSelector }) => selects(policy, podSelector, peer)))
          .flatMap((peer) =>
            rule.ports.map(({ port }) => `${other} ${peer.status.podIP} -p tcp --dport ${port} -j RETURN`),
          ),
      ),
    );
    return applying.length
      ? [...allowed, "-j DROP"].map((rule) => `-A ${type} ${own} ${pod.status.podIP} ${rule}`)
      : [];
  });
}

function install(rules) {
  const replies = "-m conntrack --ctstate ESTABLISHED -j ACCEPT";
  const chains = [
    `-A FORWARD ${replies}`,
    "-A FORWARD -j Egress",
    "-A FORWARD -j Ingress",
    `-A INPUT ${replies}`,
    "-A INPUT -j Egress",
  ];
  const input = ["*filter", ":Egress -", ":Ingress -", ...chains, ...rules, "COMMIT", ""].join("\n");
  execFileSync("iptables-restore", { env: CLUSTER_ENV, input });
}

/** Enforces the cluster's policies in this process's network, which must be the node's, until the result is called. */
export function enforcePolicies() {
  let isOn = true;
  const running = (async () => {
    for (let last; isOn; await Bun.sleep(EVERY_MS)) {
      const [all, policies] = await Promise.all([
        list("api/v1/pods"),
        list("apis/networking.k8s.io/v1/networkpolicies"),
      ]);
      const pods = all.filter(({ status }) => status.podIP && ["Running", "Pending"].includes(status.phase));
      const directions = [
        ["Egress", "to", "-s", "-d"],
        ["Ingress", "from", "-d", "-s"],
      ];
      const rules = directions.flatMap((direction) => rulesFor(pods, policies, direction));
      if (rules.join() !== last) install(rules);
      last = rules.join();
    }
    install([]);
  })();
  return () => {
    isOn = false;
    return running;
  };
}
