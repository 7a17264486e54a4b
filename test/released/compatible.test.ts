import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { brokenCommand, brokenFields, brokenSchema, fieldsOf } from "./compatible.ts";

const x = { type: "integer", default: 1 };
const mode = { type: "string", enum: ["a", "b"] };
const released = { type: "object", properties: { x, mode }, required: ["mode"] };
const changed = (properties, required = ["mode"]) => ({ type: "object", properties, required });

test.each([
  ["a new optional argument", 0, changed({ x, mode, y: x })],
  ["a new choice", 0, changed({ x, mode: { ...mode, enum: ["a", "b", "c"] } })],
  ["a wider type", 0, changed({ x: { ...x, type: "number" }, mode })],
  ["an argument that became optional", 0, changed({ x, mode }, [])],
  ["a removed tool", 1, undefined],
  ["a removed argument", 1, changed({ mode })],
  ["a removed choice", 1, changed({ x, mode: { ...mode, enum: ["a"] } })],
  ["a new required argument", 1, changed({ x, mode, y: x }, ["mode", "y"])],
  ["another type", 1, changed({ x: { ...x, type: "string" }, mode })],
  ["another default", 1, changed({ x: { ...x, default: 2 }, mode })],
  ["a new limit", 1, changed({ x: { ...x, maximum: 3 }, mode })],
])("%s breaks %d promises", (_, count, today) => expect(brokenSchema(released, today, "tool")).toHaveLength(count));

test("bare arguments keep their order", () => {
  expect(brokenCommand({ bare: ["X", "Y"] }, { bare: ["X", "Y", "Z"] }, "click")).toEqual([]);
  expect(brokenCommand({ bare: ["X", "Y"] }, { bare: ["Y", "X"] }, "click")).toEqual(["click took X Y"]);
});

test("a result breaks by another type, a new null, another code or an emptied list", () => {
  const before = fieldsOf({ code: "usage", count: 1, name: "a", pid: null, rows: [{ id: 1 }] });
  expect(brokenFields(before, fieldsOf({ code: "refused", count: "1", name: null, pid: 5, rows: [] }))).toEqual([
    'code was "usage", and is "refused"',
    "count was number, and is string",
    "name was string, and is null",
    "rows[] is gone",
    "rows[].id is gone",
  ]);
});

test("any result may gain a field, and may lose none", () => {
  const results = fc.dictionary(fc.stringMatching(/^f[a-z]{1,5}$/), fc.jsonValue({ maxDepth: 2 }), { minKeys: 1 });
  const holds = (result) => {
    expect(brokenFields(fieldsOf(result), fieldsOf({ ...result, added: 1 }))).toEqual([]);
    const [[lost], ...kept] = Object.entries(result);
    expect(brokenFields(fieldsOf(result), fieldsOf(Object.fromEntries(kept)))).toContain(`${lost} is gone`);
  };
  fc.assert(fc.property(results, holds), { seed: 1 });
});
