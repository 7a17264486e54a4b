import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { maskHeaders, maskUrl } from "../../src/guest/browser/devtools/records/masking.ts";
import { KEPT, Records } from "../../src/guest/browser/devtools/records/records.ts";
import { matchesPattern } from "../../src/guest/browser/devtools/rules.ts";
import { goesTo } from "../../src/guest/browser/devtools/storage.ts";
import { TabDevtools } from "../../src/guest/browser/devtools/tab-devtools.ts";
import { Takeovers } from "../../src/guest/browser/devtools/takeovers.ts";
import { safeStem } from "../../src/guest/workspace/staging.ts";

const holds = (property) => fc.assert(property, { seed: 7, numRuns: 300 });

test("a pattern matches as its regular expression would, and never backtracks", async () => {
  const text = (signs) => fc.string({ unit: fc.constantFrom(...signs), maxLength: 8 });
  const asRegExp = (pattern) => new RegExp(pattern.split("*").map(RegExp.escape).join(".*"));
  await holds(
    fc.property(
      text("ab.?*"),
      text("ab.?"),
      (pattern, url) => matchesPattern(pattern, url) === asRegExp(pattern).test(url),
    ),
  );
  expect(matchesPattern(`${"a*".repeat(900)}b`, "a".repeat(100_000))).toBe(false);
});

test("no credential is left in a header or an address", async () => {
  await holds(
    fc.property(fc.stringMatching(/^[0-9][A-Za-z0-9+/]{11}={0,2}$/), (secret) => {
      const headers = [
        ["Cookie", `a=${secret}; ${secret};b="${secret}"`],
        ["set-cookie", `a=${secret}; Path=/`],
        ["Set-Cookie", secret],
        ["AUTHORIZATION", `Bearer ${secret}`],
        ["proxy-authorization", `${secret} ${secret}`],
        ...["X-Api-Key", "apikey", "X-Functions-Key", "x-access-key-id", "x-csrf-token", "X-Auth", "x_auth"].map(
          (name) => [name, secret],
        ),
      ];
      expect(JSON.stringify(maskHeaders(headers))).not.toContain(secret.slice(0, 8));
    }),
  );
  const kept = [
    ["Set-Cookie", "sid=***; SameSite=Lax"],
    ["authorization", "Basic ***"],
    [":authority", "a.example"],
    ["Idempotency-Key", "order-7"],
  ];
  expect(maskHeaders(kept.map(([name, value]) => [name, value.replace("***", "abc")]))).toEqual(kept);
  expect(maskUrl("https://ana:p@ss@a.example/x?to=b@c")).toBe("https://***@a.example/x?to=b@c");
});

test("any title makes a short name of letters, digits and hyphens", () =>
  holds(
    fc.property(fc.string({ unit: "binary", maxLength: 400, size: "max" }), (title) => {
      expect(safeStem(title)).toMatch(/^[\p{L}\p{N}][\p{L}\p{N}\p{M}-]*$/u);
      expect(Buffer.byteLength(safeStem(title))).toBeLessThanOrEqual(200);
    }),
  ));

test.each([
  ["a.example", "a.example", true],
  ["a.example", "www.a.example", false],
  [".a.example", "a.example", true],
  [".a.example", "www.a.example", true],
  [".a.example", "ba.example", false],
])("a cookie of %s goes to %s: %p", (domain, host, goes) => expect(goesTo({ domain }, host)).toBe(goes));

function newRecords() {
  let last = 0;
  const takeovers = new Takeovers();
  const records = new Records(
    takeovers,
    () => ++last,
    async () => undefined,
  );
  const send = (key, at, more) =>
    records.add({
      type: "request",
      request: { key, at, method: "GET", url: key, kind: "fetch", headers: [], ...more },
    });
  return { takeovers, records, send };
}

test("what a browser reports late of a person's time is discarded, with its redirects and answers", () => {
  const { takeovers, records, send } = newRecords();
  send("before", Date.now() - 1000);
  takeovers.set(true);
  records.cutOff();
  const during = Date.now();
  takeovers.set(false);
  records.add({ type: "message", message: { at: during, level: "error", text: "hunter2", stack: [] } });
  records.add({ type: "progress", key: "before", progress: { status: 200, ms: 1 } });
  send("login", during);
  send("redirected", during + 1000, { redirectOf: "login" });
  send("after", during + 1000);
  expect(records.messages()).toEqual([]);
  expect(records.requests.items.map(({ url, status }) => [url, status])).toEqual([
    ["before", undefined],
    ["after", undefined],
  ]);
});

test("a full buffer of requests counts what each page has lost", () => {
  const { records, send } = newRecords();
  records.add({ type: "page", id: "first" });
  for (let at = 0; at < 5; at++) send(`first ${at}`, 1);
  records.add({ type: "page", id: "second" });
  for (let at = 0; at < KEPT.requests + 2; at++) send(`second ${at}`, 1);
  const { requests } = records;
  expect([requests.items.length, requests.dropped("second"), requests.dropped(undefined)]).toEqual([
    KEPT.requests,
    2,
    7,
  ]);
});

test("a driver that lacks a capability refuses, and names its browser", () => {
  const context = { takeovers: new Takeovers(), nextRecord: () => 1 };
  const refusal = (driver) => () =>
    new TabDevtools(driver, context, "firefox-esr").require("emulate", "emulate a device");
  expect(refusal({ browserName: "Firefox" })).toThrow("glovebox cannot emulate a device in Firefox");
  expect(refusal({})).toThrow("in firefox-esr");
});
