import { expect, test } from "bun:test";
import { once } from "node:events";
import { PassThrough } from "node:stream";
import * as fc from "fast-check";
import { Failure } from "../../src/base/errors.ts";
import { encodePacket, MAX_JSON_BYTES, PacketReader } from "../../src/protocol/framing.ts";
import { Link, LinkClosed } from "../../src/protocol/link.ts";

const holds = (property) => fc.assert(property, { seed: 7, numRuns: 200 });
const json = fc.jsonValue({ stringUnit: "binary" }).map((value) => JSON.parse(JSON.stringify(value)));
const bytes = fc.uint8Array({ minLength: 1 }).map((array) => Buffer.from(array));

function pair(handlers) {
  const [there, back] = [new PassThrough(), new PassThrough()];
  return { near: new Link(back, there), far: new Link(there, back).serve(handlers), back };
}

test("packets come out as they went in, wherever the stream is cut", () => {
  const packet = fc.record({ body: json, bytes }, { requiredKeys: ["body"] });
  holds(
    fc.property(fc.array(packet), fc.array(fc.nat(30)), (packets, cuts) => {
      let stream = Buffer.concat(packets.flatMap(encodePacket));
      const reader = new PacketReader();
      const read = [...cuts, stream.length].flatMap((length) => {
        const chunk = stream.subarray(0, length);
        stream = stream.subarray(length);
        return [...reader.read(chunk)];
      });
      expect(read).toEqual(packets);
    }),
  );
});

test("an oversized packet is refused by its header, and is never sent", () => {
  for (const header of ["ffffffff00000000", "00000002ffffffff"]) {
    expect(() => [...new PacketReader().read(Buffer.from(header, "hex"))]).toThrow("limits");
  }
  expect(() => encodePacket({ body: "x".repeat(MAX_JSON_BYTES) })).toThrow("limits");
});

test("each of many calls gets its own answer, in whatever order they end", () =>
  holds(
    fc.asyncProperty(fc.scheduler(), fc.array(fc.record({ value: json, bytes })), async (scheduler, calls) => {
      const { near } = pair({ echo: (params) => scheduler.schedule(Promise.resolve(params)) });
      expect(await scheduler.waitFor(Promise.all(calls.map((params) => near.call("echo", params))))).toEqual(calls);
    }),
  ));

test("a packet that is no message closes the link or is ignored, and never throws", () =>
  holds(
    fc.asyncProperty(fc.oneof(json, fc.record({ id: fc.nat(2), method: json, failure: json })), async (body) => {
      const { near, back } = pair({ wait: () => new Promise(() => {}) });
      const call = near.call("wait", {}).catch((cause) => cause);
      back.end(Buffer.concat(encodePacket({ body })));
      expect(await call).toBeInstanceOf(Failure);
    }),
  ));

test("a failure keeps its fields, and inherited names are no methods", async () => {
  const { near } = pair({ fail: () => Promise.reject(new Failure("refused", "no", "ask", { sent: 3 })) });
  const fields = await near.call("fail", {}).catch((cause) => cause.fields());
  expect(fields).toEqual({ code: "refused", error: "no", fix: "ask", sent: 3 });
  await expect(near.call("constructor", {})).rejects.toThrow("does not know");
});

test("a cancelled call still gets its answer, and closing cancels what runs", async () => {
  let started = Promise.withResolvers();
  const work = (_, signal) => {
    started.resolve();
    return once(signal, "abort").then(() => ({ stopped: true }));
  };
  const { near, far } = pair({ work });
  const cancel = new AbortController();
  const first = near.call("work", {}, cancel.signal);
  cancel.abort();
  expect(await first).toEqual({ stopped: true });
  started = Promise.withResolvers();
  const second = near.call("work", {}).catch((cause) => cause);
  await started.promise;
  near.close();
  expect(await second).toBeInstanceOf(LinkClosed);
  await far.idle();
});
