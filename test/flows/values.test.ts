import { expect, test } from "bun:test";
import { drawCheck } from "../../src/flows/draw-check.ts";
import { parseFlow } from "../../src/flows/format.ts";
import { flowFrom } from "../../src/flows/from-memory.ts";
import { checkFlow, valuesFor } from "../../src/flows/plan.ts";
import { fillIn, withFileNames } from "../../src/flows/template.ts";
import { pick } from "../../src/guest/atspi/fields/options.ts";
import { describeTarget } from "../../src/perception/describe-target.ts";
import { lookUp } from "../../src/perception/lookup.ts";
import { StepMemory } from "../../src/supervisor/step-memory.ts";
import { TOOLSETS } from "../../src/tools/catalog.ts";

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

const element = (id, type, label, container) => {
  const box = [0, 30 * id, 100, 20];
  return {
    id,
    key: `dom 1 ${id}`,
    source: "dom",
    interactive: true,
    type,
    label,
    container,
    box,
    center: [50, box[1]],
  };
};

test("a place among namesakes is counted anew, as a run counts", () => {
  const elements = ["button", "link", "button", "button"].map((type, at) => element(at + 1, type, "Query"));
  const placeOf = (nth) => describeTarget({ elements, pages: [] }, elements[nth - 1], { text: "Query", nth }).nth;
  expect([1, 2, 3, 4].map(placeOf)).toEqual([1, undefined, 2, 3]);
});

test("a context's namesake elsewhere is no rival, and its twin is", () => {
  const containers = [
    { id: 11, key: "tab", kind: "item", name: "", texts: ["Omar"] },
    { id: 12, key: "row", kind: "row", name: "", texts: ["Omar"] },
  ];
  const survey = { elements: [element(1, "button", "Remove", "row")], pages: [], containers };
  const lookup = { text: "Remove", what: "element", type: "button", exact: true, within: "Omar" };
  expect(lookUp(survey, lookup).element.id).toBe(1);
  containers.push({ ...containers[1], id: 13, key: "twin" });
  expect(() => lookUp(survey, lookup)).toThrow("matches 2 containers");
});

test("saving warns that a run cannot fork an instance with no name", () => {
  const steps = [{ tool: "press_keys", args: { keys: "F2" } }];
  const memory = { launch: { command: "chromium" }, files_dir: "/staged", forgotten: 0, steps, unnamedSource: 2 };
  expect(flowFrom(memory, { first: 1, last: 1 }, {}).warnings).toEqual([
    expect.stringContaining("logins of instance 2"),
  ]);
});

test("a text that came during a drag is no check, unless it is the next target", () => {
  const appeared = [
    { type: "text", label: "Nodes can be searched by name" },
    { type: "item", label: "Timer" },
  ];
  const step = { tool: "drag", args: {}, change: { appeared, gone: [] } };
  expect([drawCheck(step, {}, "Deploy"), drawCheck(step, {}, "Timer")]).toEqual([undefined, { text: ["Timer"] }]);
});

test("a file that the first app opened is saved by its path in the recording's staging folder", () => {
  const steps = [{ tool: "press_keys", args: { keys: "F2" } }];
  const memory = { launch: { command: "mousepad /staged/notes.txt" }, files_dir: "/staged", forgotten: 0, steps };
  expect(flowFrom(memory, { first: 1, last: 1 }, {}).flow.launch).toEqual(memory.launch);
});

test.each([
  ['launch: { from: "{{whom}}" }', "line 3: {{whom}} is no parameter"],
  [`launch: { command: "sh -c '{{who}}" }`, "line 3: the command"],
])("a flow with %s is refused before it starts", (launch, words) => {
  const flow = parseFlow(`version: 1\nparams: { who: Ana }\n${launch}\nsteps: [{ wait_ms: { ms: 1 } }]`, "job");
  expect(() => checkFlow(flow, TOOLSETS.desktop, { who: "Ana" })).toThrow(words);
});

test("a parameter may be called like a property of every object", () => {
  expect(valuesFor({ params: { constructor: "Ferrari" } }, {})).toEqual({ constructor: "Ferrari" });
});
