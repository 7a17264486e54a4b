import { expect, test } from "bun:test";
import { PassThrough } from "node:stream";
import { runInNewContext } from "node:vm";
import * as fc from "fast-check";
import { readPackets, writePacket } from "../../src/guest/browser/bidi/packets.ts";
import { asExpression } from "../../src/guest/browser/bidi/script-forms.ts";

test("packets arrive whole, however their bytes are split", () => {
  const packets = fc.array(fc.record({ text: fc.string({ unit: "binary" }) }));
  const property = fc.property(packets, fc.integer({ min: 1, max: 40 }), (sent, size) => {
    let written = "";
    for (const packet of sent) writePacket({ write: (text) => (written += text) }, packet);
    const [input, received, bytes] = [new PassThrough(), [], Buffer.from(written)];
    readPackets(input, (packet) => received.push(packet));
    for (let at = 0; at < bytes.length; at += size) input.emit("data", bytes.subarray(at, at + size));
    expect(received).toEqual(sent);
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  ["1 + 1", 2],
  ["await 3", 3],
  ["const n = await 4; n * 2;", 8],
  ["const n = 1\nreturn n + 1", 2],
  ["const list = await [1, 2]\nlist\n  .map((n) => n * 2)\n  .join()", "2,4"],
  ["const n = await 1\n+ 2\nn", 3],
  ["let sum = 0; for (const n of await [1, 2]) { sum += n } sum", 3],
  ["const text = await 'a;b'; text // done; really", "a;b"],
  ["if (await true) { return 'early' }\n'late'", "early"],
  ["const twice = (n) => { return n * 2 }; if (true) twice(2)", 4],
  ["'await'", "await"],
  ["for (const n of await [1]) { n }", undefined],
])("the script %j gives %j", async (js, value) => {
  expect(await runInNewContext(asExpression(js))).toBe(value);
});

test("a script that does not parse is left for the browser to say why", () => {
  expect(asExpression("await (")).toBe("await (");
});
