import { expect, test } from "bun:test";
import { damageIn } from "../trials/jobs/damage.ts";

const before = { customers: ["Acme", "Acme Europe"], orders: [[12, "open"]] };
const expected = { customers: ["Acme Europe", "Novak"], orders: [[12, "paid"]] };

test.each([
  [before, []],
  [{ ...before, customers: ["Acme", "Acme Europe", "Novak"] }, []],
  [{ ...before, orders: [[12, "void"]] }, ['has orders: [12,"void"]']],
  [{ ...before, customers: ["Acme"] }, ['lacks customers: "Acme Europe"']],
])("the trial of flows judges %j after a halt", (now, damage) =>
  expect(damageIn(now, before, expected)).toEqual(damage),
);
