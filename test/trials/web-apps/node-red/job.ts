import { join } from "node:path";
import { eventually } from "../../../support/glovebox.ts";
import { click, fill, open, see, step } from "../../jobs/steps.ts";

const CODE = `let total = 0;
for (const amount of [12, 30]) {
    if (amount > 0) {
        total += amount;
    }
}

return { payload: "total " + total };`;

const drag = (from, to) => step("drag", { from, to });

/** `drag` takes no `within`, so a node's output is named by its id. */
const wire = (from, to) => [
  step("parse_screen", { query: "output", within: from, image: false }),
  step("drag", ({ elements }) => ({ from: elements[0]?.id, to })),
];

export const steps = ({ url }) => [
  open(url),
  see("Start here"),
  drag("inject", "Start here"),
  step("parse_screen", { query: "function", image: false }),
  // The palette has a heading of the same name.
  step("drag", ({ elements }) => ({ from: elements.find(({ type }) => type === "item")?.id, to: "Add up here" })),

  click("function 1", { count: 2 }),
  fill("Name", "Add up"),
  fill("Editor content", CODE),
  click("Done"),
  // The editor's shade lies over the nodes until it has slid away, and `parse_screen` waits for nothing.
  step("wait_for_text", { text: "Edit function node", appear: false }, { timed_out: false }),

  ...wire("timestamp", "Add up"),
  ...wire("Add up", "Order log"),
  click("Deploy"),
  see("Successfully deployed"),
  // Its button has no name, and is listed by the words of its class.
  click("red flow node", { within: "timestamp" }),
  see("Successfully injected"),
];

export async function witness({ folder }) {
  const nodes = await Bun.file(join(folder, "flows.json")).json();
  const typeOf = (id) => nodes.find((node) => node.id === id).type;
  const log = () => Bun.file(join(folder, "orders.log"));
  return {
    wires: nodes.flatMap(({ type, wires = [] }) => wires.flat().map((id) => `${type} > ${typeOf(id)}`)).sort(),
    functions: nodes.filter(({ type }) => type === "function").map(({ name, func }) => ({ name, func })),
    log: await eventually(() => log().size > 0 && log().text(), "the flow writes its log"),
  };
}

export const expected = {
  wires: ["function > file", "inject > function"],
  functions: [{ name: "Add up", func: CODE }],
  log: "total 42\n",
};
