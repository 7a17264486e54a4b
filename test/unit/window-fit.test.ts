import { expect, test } from "bun:test";
import { commonScale, fits } from "../../src/guest/browser/window-fit.ts";

test.each([1, 1.25, 1.5, 2, 3])("at a scale of %p, a popup of any size is told from its opener", (scale) => {
  for (let width = 200; width <= 1100; width += 70) {
    for (const height of [150, 300, (width * 900) / 1440, 700]) {
      const tabs = [
        { left: 0, top: 0, width: 1440, height: 900 },
        { left: 0, top: 0, width, height },
      ];
      const windows = tabs.map((tab) => ({ x: 0, y: 0, width: tab.width * scale, height: tab.height * scale }));
      const found = commonScale(tabs, windows);
      expect(tabs.map((tab) => windows.map((window) => fits(tab, window, found)))).toEqual([
        [true, false],
        [false, true],
      ]);
    }
  }
});
