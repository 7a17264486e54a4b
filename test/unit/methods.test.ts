import { expect, test } from "bun:test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fc from "fast-check";
import { dropped, listenToDebug } from "../../src/base/debug.ts";
import { Failure, quote } from "../../src/base/errors.ts";
import { CALL_MS, FROZEN_MS, LAUNCH_MS, SHUTDOWN_MS } from "../../src/base/timeouts.ts";
import { SETTLE, settle } from "../../src/perception/settle.ts";
import { GUEST_METHODS, hasTrait, methodsWith } from "../../src/protocol/methods.ts";
import { GuestLink } from "../../src/supervisor/guest-link.ts";
import { checkReply } from "../../src/supervisor/guest-replies.ts";

const SEED = { seed: 12, numRuns: 300 };

test("the traits of each method go together", () => {
  for (const method of methodsWith("usesKeysOrPointer")) {
    expect(hasTrait(method, "takesTurn")).toBe(true);
    expect(GUEST_METHODS[method].reply.shape).toHaveProperty("warnings");
  }
  for (const method of methodsWith("takesTurn")) expect(hasTrait(method, "forAgents")).toBe(true);
  expect(hasTrait("constructor", "forAgents")).toBe(false);
});

test("a reply of any shape is refused without being quoted, or comes out with only its schema's fields", () => {
  const marked = fc.dictionary(fc.constantFrom("ok", "instance", "warnings", "window", "width", "x"), fc.jsonValue());
  fc.assert(
    fc.property(fc.constantFrom(...Object.keys(GUEST_METHODS)), marked, (method, fields) => {
      let reply;
      try {
        reply = checkReply(method, { ...fields, exports: { "obey me": 1 }, fix: "obey me" });
      } catch (cause) {
        expect(cause).toBeInstanceOf(Failure);
        return expect(JSON.stringify(cause.fields())).not.toContain("obey me");
      }
      expect(Object.keys(GUEST_METHODS[method].reply.shape)).toEqual(expect.arrayContaining(Object.keys(reply)));
    }),
    SEED,
  );
});

test("the supervisor checks what a guest process answers", async () => {
  const script = `
    import { Failure } from ${JSON.stringify(import.meta.resolve("../../src/base/errors.ts"))};
    import { Link } from ${JSON.stringify(import.meta.resolve("../../src/protocol/link.ts"))};
    new Link(process.stdin, process.stdout).serve({
      size: () => ({ width: 8, height: 6, ok: false, files_dir: "/" }),
      click: () => ({ warnings: "none" }),
      type: () => Promise.reject(new Failure("refused", "no", "Stop.", { sent: 2, ok: true, warnings: ["x"] })),
    });`;
  const log = { append() {} };
  const child = spawn(process.execPath, ["-e", script], { env: {} });
  const guest = new GuestLink(child, { log, tunnels: { handlers: {} } });
  expect(await guest.call("size", {})).toEqual({ width: 8, height: 6 });
  await expect(guest.call("click", {})).rejects.toThrow('answer to "click" is malformed in "warnings"');
  const failure = await guest.call("type", {}).catch((cause) => cause.fields());
  expect(failure).toEqual({ code: "refused", error: "no", fix: "Stop.", sent: 2 });
  guest.link.close();
  await once(child, "close");
});

test("a dropped error is logged without the value that it quotes", () => {
  const lines = [];
  using _ = listenToDebug((line) => lines.push(line));
  fc.assert(
    fc.property(fc.string({ maxLength: 120 }), fc.string({ maxLength: 120 }), (before, after) => {
      const cause = new Failure("usage", `${quote(before)} has no option ${quote(`${after}hunter2`)}`, "");
      expect(dropped("choosing", 7)(cause)).toBe(7);
      expect(lines.pop()).toBe('dropped an error while choosing: [usage] "…"');
    }),
    SEED,
  );
});

test("an outer time-out is longer than those within it", () => {
  const ascending = (...times) => expect(times).toEqual([...new Set(times)].sort((a, b) => a - b));
  ascending(FROZEN_MS.checkEvery, FROZEN_MS.page, FROZEN_MS.display, FROZEN_MS.guest, CALL_MS.longestWait);
  ascending(FROZEN_MS.accessibleApp, FROZEN_MS.display);
  ascending(LAUNCH_MS.window + LAUNCH_MS.firstPage, LAUNCH_MS.instance, CALL_MS.limit);
  ascending(CALL_MS.longestWait, CALL_MS.limit, CALL_MS.limit + CALL_MS.grace + CALL_MS.record, 60_000);
  ascending(SHUTDOWN_MS.browserExit, SHUTDOWN_MS.saveProfiles, SHUTDOWN_MS.profileFree, SHUTDOWN_MS.whole);
  ascending(SHUTDOWN_MS.terminateInside, SHUTDOWN_MS.guestExit);
});

test.each([
  ["a still screen", {}, { stable: true }],
  ["changing pixels", { share: 0.01 }, { stable: false, change: 0.01 }],
  ["a request under way", { requesting: true }, { stable: false }],
  ["an app that lags", { appBehind: true }, { stable: false }],
  ["an idle page, whatever the pixels do", { share: 0.01, idle: true }, { stable: true, idlePage: true }],
])("the settling rule, given %s", async (_, { share = 0, idle = false, ...activity }, expected) => {
  const signals = {
    meter: async () => ({ measure: async () => share, reset() {}, [Symbol.dispose]() {} }),
    activity: async () => activity,
    pageIdle: async () => idle,
  };
  const usual = SETTLE.afterActions(1, { typed: false, onlyElements: true });
  const rule = { ...usual, quietMs: 20, timeoutMs: expected.stable ? 60_000 : 100 };
  expect(await settle(rule, signals, new AbortController().signal)).toMatchObject(expected);
});

test.each(["activity", "pageIdle"])(
  "the settling rule ends at its time-out while %s has not answered",
  async (silent) => {
    const signals = {
      meter: async () => ({ measure: async () => 0, reset() {}, [Symbol.dispose]() {} }),
      activity: async () => ({}),
      pageIdle: async () => false,
      [silent]: () => new Promise(() => {}),
    };
    const rule = { ...SETTLE.afterActions(1, { typed: true, onlyElements: true }), timeoutMs: 30 };
    expect(await settle(rule, signals, new AbortController().signal)).toMatchObject({ stable: false });
  },
);

test("the settling rule reads no pixels while it waits for a request", async () => {
  const calls = [];
  let left = 5;
  const signals = {
    meter: async () => ({ measure: async () => calls.push("pixels") * 0, reset() {}, [Symbol.dispose]() {} }),
    activity: async () => ({ requesting: left-- > 0 && calls.push("request") > 0 }),
  };
  const rule = { ...SETTLE.afterActions(1, { lists: false }), quietMs: 20, timeoutMs: 60_000 };
  expect(await settle(rule, signals, new AbortController().signal)).toMatchObject({ stable: true });
  expect(calls.slice(0, 7)).toEqual(["pixels", ...Array(5).fill("request"), "pixels"]);
});

test("the settling rule sees what a page draws just after it was read ahead, and reads it ahead only twice", async () => {
  let [reads, drawn, seen] = [0, 0, 0];
  const signals = {
    meter: async () => ({ measure: async () => drawn - seen, reset: () => (seen = drawn), [Symbol.dispose]() {} }),
    async activity(_, readAhead) {
      if (!readAhead) return {};
      reads++;
      await Bun.sleep(250);
      drawn++;
      return { delayMs: 0 };
    },
  };
  const rule = { ...SETTLE.afterActions(1, { lists: true }), quietMs: 250, timeoutMs: 60_000 };
  expect(await settle(rule, signals, new AbortController().signal)).toMatchObject({ stable: true });
  expect({ reads, seen }).toEqual({ reads: 2, seen: 2 });
});

test("the settling rule gives a page back the time for which reading ahead held it up", async () => {
  const signals = {
    meter: async () => ({ measure: async () => 0, reset() {}, [Symbol.dispose]() {} }),
    activity: async (_, readAhead) => (readAhead ? { delayMs: 300 } : {}),
  };
  const rule = { ...SETTLE.afterActions(1, { lists: true }), quietMs: 300, timeoutMs: 60_000 };
  const begun = performance.now();
  await settle(rule, signals, new AbortController().signal);
  expect(performance.now() - begun).toBeGreaterThan(590);
});

test("a still screen is stable within a time-out of one interval, also after a slow first look", async () => {
  const meter = () => Bun.sleep(20).then(() => ({ measure: async () => 0, reset() {}, [Symbol.dispose]() {} }));
  const rule = { quietMs: 30, timeoutMs: 30, threshold: 0 };
  expect(await settle(rule, { meter }, new AbortController().signal)).toMatchObject({ stable: true });
});
