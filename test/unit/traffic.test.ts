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
