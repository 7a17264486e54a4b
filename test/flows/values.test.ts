import { expect, test } from "bun:test";
import { flowFrom } from "../../src/flows/from-memory.ts";
import { fillIn, withFileNames } from "../../src/flows/template.ts";
import { pick } from "../../src/guest/atspi/fields/options.ts";
import { StepMemory } from "../../src/supervisor/step-memory.ts";

test("a flow takes no part of a native list's option for the option", () => {
  expect([pick(["Free", "Old Pro"], "Pro"), pick(["Free", "Old Pro"], "Pro", true)]).toEqual(["Old Pro", undefined]);
});

test("a title or a target that shows a path's last part follows that parameter", () => {
  const steps = [
    { tool: "click_element", args: {}, target: { label: "March.csv", contexts: [] } },
    { tool: "press_keys", args: { keys: "F2" }, window: "March.csv - Files" },
  ];
  const memory = { launch: { command: "files" }, files_dir: "/staged", forgotten: 0, steps };
  const { flow } = flowFrom(memory, { first: 1, last: 2 }, { file: "/books/March.csv" });
  const values = withFileNames({ file: "/other/April.csv" });
  expect(flow.params).toEqual({ file: "/books/March.csv" });
  expect(fillIn(flow.steps[0].args.text, values)).toBe("April.csv");
  expect(fillIn(flow.steps[1].window, values)).toBe("April.csv - Files");
});

test("a toolbar that a look for a cell left out has not appeared", () => {
  const look = (...labels) => ({
    unknown: [],
    elements: labels.map((label) => ({ key: `atspi ${label}`, type: "button", label })),
  });
  const memory = new StepMemory();
  memory.noteScreen(look("D2"), 0, { query: "D2", seeks: "element" });
  memory.add({ tool: "click_element", args: {} }, memory.noteAction());
  memory.noteScreen(look("D2", "Save"), 1);
  expect(memory.recall().steps).toEqual([{ tool: "click_element", args: {} }]);
});
