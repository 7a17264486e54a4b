import { expect, test } from "bun:test";
import { PassThrough } from "node:stream";
import * as fc from "fast-check";
import { Link } from "../../src/protocol/link.ts";
import { refusalOf, whyEnded, whyLate, whyStuck } from "../../src/runtimes/kubernetes/failures.ts";
import { RemoteGuest } from "../../src/supervisor/remote/remote-guest.ts";
import { newKey, seal, unseal } from "../../src/supervisor/remote/sealing.ts";
import { UsedSecrets } from "../../src/supervisor/secrets/used-secrets.ts";

const inState = (state, phase = "Pending") => ({ status: { phase, containerStatuses: [{ state }] } });
const exited = (exitCode, reason = "Error") => inState({ terminated: { exitCode, reason } }, "Failed");

test.each([
  [undefined, "deleted or evicted"],
  [{ metadata: { deletionTimestamp: "now" }, status: { phase: "Running" } }, "its pod was deleted"],
  [
    { status: { phase: "Failed", reason: "Evicted", message: "The node was low on resource: memory." } },
    "evicted: The node was low",
  ],
  [
    { status: { conditions: [{ type: "DisruptionTarget", status: "True", reason: "PreemptionByScheduler" }] } },
    "evicted: Preemption",
  ],
  [{ status: { phase: "Failed", reason: "OutOfcpu" } }, "failed: OutOfcpu"],
  [exited(137, "OOMKilled"), "out of memory"],
  [exited(76), "nobody used it for 60 min"],
  [exited(0, "Completed"), "no glovebox of this release"],
  [exited(128, "StartError"), "no glovebox of this release"],
  [exited(74), "status 74"],
])("the end of pod %# has its cause", (pod, cause) => expect(whyEnded(pod, 60).message).toContain(cause));

test("a pod that runs, or may yet, has not ended and is not stuck", () => {
  for (const pod of [{}, inState({ running: {} }, "Running"), inState({ waiting: { reason: "ContainerCreating" } })])
    expect([whyEnded(pod, 60), whyStuck(pod)]).toEqual([undefined, undefined]);
  for (const reason of ["ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName"])
    expect(whyStuck(inState({ waiting: { reason } })).message).toContain("cannot be pulled");
  const conditions = [{ type: "PodScheduled", status: "False", message: "unbound immediate PersistentVolumeClaims" }];
  expect(whyLate({ status: { conditions } }, 35).message).toContain("no node took the pod within 35 s: unbound");
});

test("a pod that waits for a volume names its claim, which another storage class would not change", () => {
  const status = { conditions: [{ type: "PodScheduled", status: "False" }] };
  const spec = { volumes: [{ persistentVolumeClaim: { claimName: "home" } }] };
  expect(whyLate({ metadata: { namespace: "team" }, spec, status }, 35).fix).toContain("kubectl get pvc -n team home");
  expect(whyLate({ status }, 35).fix).not.toContain("volume");
});

test("a secret that could not be stored for the next supervisor is refused each time", () => {
  const secrets = new UsedSecrets(() => {
    throw new Error("the disk is full");
  });
  for (const _ of [1, 2]) expect(() => secrets.add({ name: "shop", value: "Wq7-plum" })).toThrow("the disk is full");
});

test("a guest that closes each link at once is dialled ever more slowly", async () => {
  const dialled = [];
  const enough = Promise.withResolvers();
  const dial = async () => {
    if (dialled.push(performance.now()) === 5) enough.resolve();
    const [stdin, stdout, stderr] = [1, 2, 3].map(() => new PassThrough());
    const link = new Link(stdin, stdout).serve({
      attach() {
        setImmediate(() => link.close());
        return { key: "" };
      },
    });
    return { stdin, stdout, stderr };
  };
  const services = { log: { append() {} }, tunnels: { handlers: {}, closeAll() {} } };
  const guest = new RemoteGuest({ dial, whyEnded: async () => undefined }, services, { pass: "" });
  await enough.promise;
  await guest.dismiss();
  expect(dialled[4] - dialled[3]).toBeGreaterThan(300);
});

test("any answer of a cluster or its proxy becomes a short error with a fix", () => {
  const body = fc.oneof(fc.json(), fc.string({ maxLength: 2000, size: "max" }));
  const holds = (status, text) => {
    const { message, fix, details } = refusalOf(status, text, "team");
    return message.length < 700 && fix.length > 0 && details.http_status === status;
  };
  fc.assert(fc.property(fc.integer({ min: 300, max: 599 }), body, holds), { seed: 17, numRuns: 300 });
});

test("what is sealed opens with its key alone", () => {
  const holds = (text) => {
    const key = newKey();
    const sealed = seal(key, { text });
    expect(unseal(key, sealed)).toEqual({ text });
    expect(() => unseal(newKey(), sealed)).toThrow();
  };
  fc.assert(fc.property(fc.string({ unit: "binary" }), holds), { seed: 17, numRuns: 50 });
});
