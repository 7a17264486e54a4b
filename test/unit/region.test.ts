import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { corners, parsePath, parseRegion } from "../../src/api/screen/region.ts";
import { Failure } from "../../src/base/errors.ts";
import { requireOnScreen } from "../../src/perception/on-screen.ts";

const holds = (property) => fc.assert(property, { seed: 7, numRuns: 300 });
const [offset, side] = [fc.integer({ min: -3, max: 12 }), fc.integer({ min: 1, max: 12 })];
const box = fc.tuple(offset, offset, side, side);

test("a region reads the same in each spelling", () => {
  const [gap, ends] = [fc.constantFrom(",", ", ", " ", " , "), fc.constantFrom("", "[]", "()", "  ")];
  holds(
    fc.property(box, gap, ends, fc.constantFrom("", ".0", ".25"), (parts, gap, [open = "", close = ""], fraction) => {
      expect(parseRegion(open + parts.map((part) => part + fraction).join(gap) + close)).toEqual(parts);
    }),
  );
});

test("any other text is the whole screen, a box with an area, or a failure", () => {
  holds(
    fc.property(fc.string({ unit: fc.constantFrom(..."0019,,, -.e[]x") }), (text) => {
      try {
        const read = parseRegion(text);
        return read ? read.every(Number.isInteger) && read[2] > 0 && read[3] > 0 : text.trim() === "";
      } catch (cause) {
        return cause instanceof Failure;
      }
    }),
  );
});

test("a region is accepted exactly when all of it lies on the screen", () => {
  holds(
    fc.property(box, ([x, y, width, height]) => {
      const check = () => requireOnScreen(corners([x, y, width, height]), { width: 14, height: 10 });
      if (x >= 0 && y >= 0 && x + width <= 14 && y + height <= 10) check();
      else expect(check).toThrow("outside the 14x10 display");
    }),
  );
});

test("a path reads the same however its points are written, and an odd one is refused", () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(8000), fc.nat(8000)), { maxLength: 200 }), (points) => {
      for (const text of [JSON.stringify(points), points.join(" "), points.map((one) => `(${one})`).join("; ")])
        expect(parsePath(text)).toEqual(points);
      expect(() => parsePath(`${points.join(" ")} 7`)).toThrow(/not a path|more than/);
    }),
    { seed: 13 },
  );
});
