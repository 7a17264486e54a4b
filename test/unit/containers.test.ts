import { expect, test } from "bun:test";
import { Containers } from "../../src/perception/containers.ts";

test.each([
  ["Save (Ctrl+S)", "save", false],
  ["Run and advance (Shift+Enter)", "run and advance", false],
  ["Acme (Europe)", "acme", true],
  ["Acme Europe (Ctrl+1)", "acme", true],
])("whether a card's button %j names another record than %j is %p", (label, wanted, another) => {
  const containers = new Containers([{ key: "1", kind: "card", name: "", texts: [label] }]);
  expect(containers.namesAnotherRecord({ type: "button", label, container: "1" }, label, wanted)).toBe(another);
});
