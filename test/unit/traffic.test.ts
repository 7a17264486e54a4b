import { afterEach, expect, setSystemTime, test } from "bun:test";
import { Traffic } from "../../src/guest/browser/traffic.ts";

afterEach(() => setSystemTime());

test("a load counts for a reading that it overlapped, also once it has ended", () => {
  const traffic = new Traffic();
  expect(traffic.loadingSince(1000)).toBe(false);
  setSystemTime(2000);
  traffic.track({ type: "loadStarted" });
  expect([1000, 2500].map((begun) => traffic.loadingSince(begun))).toEqual([true, true]);
  setSystemTime(3000);
  traffic.track({ type: "loadEnded" });
  expect([1000, 2500, 3500].map((begun) => traffic.loadingSince(begun))).toEqual([true, true, false]);
});

test("a server can push to a page with a stream or a held request, until its document is replaced", () => {
  const traffic = new Traffic();
  const after = (event) => {
    traffic.track(event);
    return traffic.mayGetPush;
  };
  expect(after({ type: "requestStarted", id: "poll", at: 0 })).toBe(true);
  expect(after({ type: "requestEnded", id: "poll" })).toBe(false);
  expect(after({ type: "channelOpened" })).toBe(true);
  expect(after({ type: "navigated", newDocument: false })).toBe(true);
  expect(after({ type: "navigated", newDocument: true })).toBe(false);
});
