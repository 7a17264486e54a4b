import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Failure } from "../../src/base/errors.ts";
import { parseArguments } from "../../src/pipeline/arguments.ts";
import { schemaOf } from "../../src/pipeline/schema.ts";
import { TOOLSETS } from "../../src/tools/catalog.ts";

const { data: _, ...sets } = TOOLSETS;
const tools = [...new Set(Object.values(sets).flat())];
const parse = (name, args, warnings = []) =>
  parseArguments(
    tools.find((tool) => tool.name === name),
    args,
    warnings,
  );
const holds = (property) => fc.assert(property, { seed: 7, numRuns: 300 });
const anyCase = (word) => fc.mixedCase(fc.constant(word));

test("a pixel is the same as a number, as text and with a fraction", () => {
  holds(
    fc.property(fc.nat(5000), fc.double({ min: -0.49, max: 0.49, noNaN: true }), (x, fraction) => {
      for (const form of [x, `${x}`, ` ${x}.0 `, x + fraction, `${x + fraction}`])
        expect(parse("click", { x: form, y: 0 }).x + 0).toBe(x);
    }),
  );
});

test("switches and enums ignore case, and null is absent", () => {
  holds(
    fc.property(anyCase("true"), anyCase("false"), anyCase("vision"), (compact, image, source) => {
      const args = parse("parse_screen", { compact, image, source, offset: null, instance: null });
      expect(args).toEqual(parse("parse_screen", { compact: true, image: false, source: "vision" }));
    }),
  );
});

test("text is never changed, whatever it looks like", () => {
  const lookalike = fc.oneof(fc.json(), fc.string({ unit: "grapheme" }), fc.constantFrom(" 1 ", "null", "TRUE"));
  holds(fc.property(lookalike, (text) => parse("clipboard", { action: "set", text }).text === text));
});

test("a list or an object may come as JSON text, at any level", () => {
  const steps = [{ tool: "click", args: { x: 1, y: 2 } }];
  const inner = [{ tool: "click", args: JSON.stringify(steps[0].args) }];
  for (const args of [
    { steps: JSON.stringify(steps) },
    { steps: inner },
    JSON.stringify({ steps: JSON.stringify(inner) }),
  ])
    expect(parse("batch", args).steps).toEqual(steps);
});

test("any one slip in `instance` is refused, and an unrelated name is a warning", () => {
  const word = "instance";
  for (let at = 0; at < word.length; at++) {
    const [before, here, next, after] = [word.slice(0, at), word[at], word.charAt(at + 1), word.slice(at + 2)];
    const slips = [
      before + next + after,
      before + here + here + next + after,
      `${before}z${next}${after}`,
      before + next + here + after,
    ];
    for (const slip of slips.filter((one) => one !== word))
      expect(() => parse("window_info", { [slip]: 2 })).toThrow(slip);
  }
  const warnings = [];
  expect(parse("window_info", { reason: "to look" }, warnings)).toEqual({});
  expect(warnings).toEqual([expect.stringContaining('"reason"')]);
});

test("any arguments for any tool are taken, or refused as usage with a short message", () => {
  const odd = fc.constantFrom(
    1e308,
    -1,
    0.5,
    "",
    "NaN",
    "1e999",
    "\ud800",
    "\0",
    "__proto__",
    "x".repeat(5000),
    { toString: 1 },
    [{ toString: 1 }],
  );
  for (const tool of tools) {
    const names = fc.constantFrom(...Object.keys(schemaOf(tool).properties), "__proto__", "constructor");
    const property = fc.property(fc.dictionary(names, fc.oneof(fc.jsonValue(), odd)), (args) => {
      try {
        parseArguments(tool, args, []);
      } catch (cause) {
        expect(cause).toBeInstanceOf(Failure);
        expect(["usage", "refused"]).toContain(cause.code);
        expect(cause.message.length).toBeLessThan(1500);
      }
    });
    fc.assert(property, { seed: 7, numRuns: 150 });
  }
});
