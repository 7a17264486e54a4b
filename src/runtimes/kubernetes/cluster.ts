// Calls a cluster's API in one namespace. The official client reads the kubeconfig and logs in. Its own requests go
// through undici, whose client certificates Bun and Deno ignore, so they are made with node:https.
import { once } from "node:events";
import { existsSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { type RequestOptions, request } from "node:https";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { json, text } from "node:stream/consumers";
import type { V1Pod } from "@kubernetes/client-node";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { sleep } from "../../base/deadline.ts";
import { Failure, messageOf, quote } from "../../base/errors.ts";
import { expandHome } from "../../base/settings/folders.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { refusalOf, unreachable } from "./failures.ts";

const ANSWER_MS = 20_000;
const CREATE_TRIES = 6;
const CREATE_PAUSE_MS = 200;
const SERVICE_ACCOUNT_TOKEN = "/var/run/secrets/kubernetes.io/serviceaccount/token";
const CHOOSE =
  "Set GLOVEBOX_KUBERNETES_CONFIG to your kubeconfig, and GLOVEBOX_KUBERNETES_CONTEXT to one of its contexts.";

/** Which cluster and namespace. It is fixed at a launch, so that `kubectl config use-context` moves no instance. */
export interface ClusterAddress {
  /** The kubeconfig files. With none, the pod's service account is used. */
  files: string[];
  context: string;
  namespace: string;
}

/** As kubectl merges them: the first file that defines something wins. */
function loadConfig(files: string[]): KubeConfig {
  const config = new KubeConfig();
  const parts = files.map((file) => {
    const part = new KubeConfig();
    try {
      part.loadFromFile(file);
    } catch (cause) {
      // The rest of a parser's message quotes the file, which holds keys.
      throw new Failure("usage", `${file} is no usable kubeconfig: ${messageOf(cause).split("\n")[0]}`, CHOOSE);
    }
    return part;
  });
  if (parts.length === 0) config.loadFromCluster();
  else
    config.loadFromOptions({
      clusters: parts.flatMap(({ clusters }) => clusters),
      users: parts.flatMap(({ users }) => users),
      contexts: parts.flatMap(({ contexts }) => contexts),
      currentContext: parts.find(({ currentContext }) => currentContext)?.currentContext,
    });
  return config;
}

export function chooseCluster(settings: Settings): ClusterAddress {
  const named = settings.kubernetes_config ?? process.env.KUBECONFIG;
  const wanted = named ? named.split(delimiter).filter(Boolean) : [join(homedir(), ".kube/config")];
  const files = wanted.map((file) => resolve(expandHome(file))).filter((file) => existsSync(file));
  if (files.length === 0 && (named || !existsSync(SERVICE_ACCOUNT_TOKEN)))
    throw new Failure("refused", `no cluster is configured: there is no ${wanted.join(" or ")}`, CHOOSE);
  const config = loadConfig(files);
  const context = settings.kubernetes_context ?? config.currentContext ?? "";
  const namespace = settings.kubernetes_namespace ?? config.getContextObject(context)?.namespace ?? "default";
  return { files, context, namespace };
}

interface Sending {
  body?: object;
  type?: string;
  signal?: AbortSignal;
}

export class Cluster {
  readonly namespace: string;
  readonly server: string;
  private readonly config: KubeConfig;

  constructor({ files, context, namespace }: ClusterAddress) {
    this.namespace = namespace;
    this.config = loadConfig(files);
    this.config.setCurrentContext(context);
    const server = this.config.getCurrentCluster()?.server;
    if (!server) throw new Failure("usage", `the kubeconfig has no cluster for the context ${quote(context)}`, CHOOSE);
    if (!server.startsWith("https:")) throw new Failure("refused", `${server} is not an https address`, CHOOSE);
    this.server = server;
  }

  /** `path` lies below the namespace, as `pods/NAME` does. */
  url(path: string): string {
    return `${this.server}/api/v1/namespaces/${this.namespace}/${path}`;
  }

  /** The certificates and headers of a request. A login plugin may run for them. */
  async credentials(): Promise<RequestOptions> {
    const options: RequestOptions = {};
    await this.config.applyToHTTPSOptions(options).catch((cause) => {
      const error = `the kubeconfig's login failed: ${messageOf(cause).trim().slice(-500)}`;
      throw new Failure("refused", error, "Log in so that `kubectl get pods` works without a question.");
    });
    return options;
  }

  async send<Reply>(method: string, path: string, sending: Sending = {}): Promise<Reply> {
    const signal = AbortSignal.any([AbortSignal.timeout(ANSWER_MS), ...(sending.signal ? [sending.signal] : [])]);
    // The API server is the user's own, and its replies have their published types.
    return (await json(await this.open(method, path, { ...sending, signal }))) as Reply;
  }

  /** Of objects that are made at the same moment under a quota, the API may refuse some for a clash in counting them. */
  async create<Made extends object>(kind: string, body: Made): Promise<Made> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.send<Made>("POST", kind, { body });
      } catch (cause) {
        if (tries === CREATE_TRIES || statusOf(cause) !== 409 || !/resourcequotas/.test(messageOf(cause))) throw cause;
        await sleep(Math.random() * CREATE_PAUSE_MS * tries);
      }
    }
  }

  /** Undefined where there is no such object. */
  find<Reply>(path: string, method = "GET"): Promise<Reply | undefined> {
    return this.send<Reply>(method, path).catch((cause) =>
      statusOf(cause) === 404 ? undefined : Promise.reject(cause),
    );
  }

  /** A pod as it is now and after each change. It is undefined once it has been deleted. */
  async *watchPod(name: string, signal: AbortSignal): AsyncGenerator<V1Pod | undefined> {
    for (;;) {
      const now = await this.find<V1Pod>(`pods/${name}`);
      yield now;
      if (!now) return;
      const query = `watch=1&fieldSelector=metadata.name=${name}&resourceVersion=${now.metadata?.resourceVersion}`;
      const response = await this.open("GET", `pods?${query}`, { signal });
      try {
        for await (const line of createInterface({ input: response, signal })) {
          const { type, object } = JSON.parse(line);
          if (type === "DELETED" || type === "ERROR") break;
          yield object;
        }
      } finally {
        response.destroy();
      }
      signal.throwIfAborted();
    }
  }

  private async open(method: string, path: string, { body, type, signal }: Sending): Promise<IncomingMessage> {
    const options = await this.credentials();
    const content = Buffer.from(JSON.stringify(body) ?? "");
    // Without its length, the body of a DELETE is not read.
    const headers = {
      ...options.headers,
      "content-type": type ?? "application/json",
      "content-length": content.length,
    };
    const outgoing = request(this.url(path), { ...options, method, headers, signal }).end(content);
    const [response]: IncomingMessage[] = await once(outgoing, "response").catch((cause) => {
      throw unreachable(this.server, cause);
    });
    if (!response || (response.statusCode ?? 0) >= 300)
      throw refusalOf(response?.statusCode ?? 0, response ? await text(response) : "", this.namespace);
    return response;
  }
}

/** The HTTP status with which the cluster refused a request. */
export const statusOf = (cause: unknown): unknown => Failure.from(cause).details.http_status;
