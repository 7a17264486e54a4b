import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { refusalOf, whyEnded, whyLate, whyStuck } from "../../src/runtimes/kubernetes/failures.ts";
import { newKey, seal, unseal } from "../../src/supervisor/remote/sealing.ts";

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
