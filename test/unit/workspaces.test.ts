import { expect, test } from "bun:test";
import { parseWorkspaces } from "../../src/base/settings/workspaces.ts";
import { correct, isAllowed } from "../../src/guest/display/workspaces/layout.ts";
import { candidates } from "../../src/guest/display/workspaces/tab-windows.ts";
import { chance } from "../faults/chance.ts";

test.each([
  ["0,2", [0, 2]],
  ["1-3", [1, 2, 3]],
  [" 8, 0 - 1,1,", [0, 1, 8]],
  ...["9", "0-9", "3-1", "-1", "1-", "1.5", "one", ",", "1-2-3", "0-99999999999"].map((text) => [text, undefined]),
])("the list %j is %j", (text, numbers) => expect(parseWorkspaces(text)).toEqual(numbers));

test("a list reads back as the workspaces that it was written from", () => {
  const { between, shuffle } = chance("workspace lists");
  for (let round = 0; round < 300; round++) {
    const ranges = Array.from({ length: between(1, 4) }, () => [between(0, 8), between(0, 8)].sort());
    const text = shuffle(ranges.map(([from, to]) => (from === to ? from : `${from}-${to}`))).join();
    const covered = [0, 1, 2, 3, 4, 5, 6, 7, 8].filter((one) => ranges.some(([from, to]) => one >= from && one <= to));
    expect(parseWorkspaces(text)).toEqual(covered);
  }
});

test("whatever programs change, nothing crosses the limit, and changes within it stay", () => {
  const { between, shuffle } = chance("workspace layouts");
  for (let round = 0; round < 2000; round++) {
    const allowed = shuffle([0, 1, 2, 3]).slice(0, between(1, 3));
    const within = (workspace) => isAllowed(allowed, workspace);
    const layout = (ids) => ({
      count: 4,
      shown: between(0, 3),
      windows: new Map(ids.map((id) => [id, { workspace: between(-1, 3), pid: id }])),
    });
    const [before, now] = [{ ...layout([1, 2, 3]), shown: allowed[0] }, layout([2, 3, 4])];
    const { layout: after, refused } = correct(allowed, before, now, true);
    expect(after.shown).toBe(within(now.shown) ? now.shown : before.shown);
    for (const [id, { workspace }] of after.windows) {
      const [side, asked] = [within(before.windows.get(id)?.workspace ?? -1), now.windows.get(id).workspace];
      expect(within(workspace)).toBe(side);
      if (within(asked) === side) expect(workspace).toBe(asked);
    }
    expect(refused.length === 0).toBe(Bun.deepEquals(after, now));
    expect(correct(allowed, after, after, true).refused).toEqual([]);
  }
});

test("a browser's window is always among its candidates, however alike the windows are", () => {
  const { between, pick, shuffle } = chance("tab windows");
  for (let round = 0; round < 500; round++) {
    const [pairs, windows] = [new Map(), []];
    for (let step = 0; step < 3; step++) {
      const opened = between(1, 2);
      for (let one = 0; one < opened; one++)
        windows.push({ id: windows.length, title: pick(["A", "B"]), x: 0, y: 0, width: pick([600, 900]), height: 500 });
      const own = windows.map(({ id, title, width }) => ({
        key: String(id),
        bounds: { left: 0, top: 0, width, height: 500 },
        titles: [title, pick(["A", "B", "C"])],
      }));
      const wasCertain = pairs.size === windows.length - opened;
      const found = candidates(pairs, shuffle(own), shuffle(windows));
      for (const { id } of windows) expect(found.get(String(id))).toContain(id);
      if (wasCertain && opened === 1) expect(pairs.size).toBe(windows.length);
    }
  }
});
