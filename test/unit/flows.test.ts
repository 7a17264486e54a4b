import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { split } from "shlex";
import { generalise } from "../../src/flows/draw-check.ts";
import { parseFlow, spliceSteps, writeFlow } from "../../src/flows/format.ts";
import { Parameters } from "../../src/flows/parameters.ts";
import { fillArguments, fillIn, patternOf } from "../../src/flows/template.ts";

const holds = (property) => fc.assert(property, { seed: 16, numRuns: 200 });
const unit = fc.constantFrom(..."ab1 {}*:#'\"\\`$&/?=,-[]\n\tč😀", "{{", "}}", "{{who}}", "Omar", "no", "007", "null");
const text = fc.string({ unit, maxLength: 12 });

test("a text comes back from its template as it was", () => {
  holds(fc.property(text, (one) => fillIn(new Parameters({ who: "Omar" }).inText(one), { who: "Omar" }) === one));
});

test("any text survives the file, and a mend of it", () => {
  holds(
    fc.property(text, text, (value, fallback) => {
      const step = { tool: "fill", args: { label: "Name", value } };
      const written = writeFlow({ params: { who: fallback }, steps: [step] });
      const flow = parseFlow(spliceSteps(written, 1, 0, { params: { pin: undefined }, steps: [step] }), "flow");
      expect([flow.steps, flow.params]).toEqual([[step, step], { who: fallback, pin: undefined }]);
    }),
  );
});

test("a text of several lines stays on its step's line", () => {
  const value = "Steps:\n\n- open an order\n- press Save";
  const steps = [{ tool: "fill", args: { label: "Comment", value } }];
  const written = writeFlow({ params: { report: value }, launch: { command: value }, steps });
  expect(written).toEndWith(`  - fill: { label: Comment, value: ${JSON.stringify(value)} }\n`);
  expect(parseFlow(written, "flow")).toMatchObject({ params: { report: value }, launch: { command: value }, steps });
});

test("a file that is no flow is refused with a line, and never crashes", () => {
  const pieces = fc.constantFrom(
    "version: 1\n",
    "steps:\n",
    "  - ",
    "fill: ",
    "{",
    "}",
    "[",
    "a",
    ": ",
    "\n",
    "*a",
    "&a ",
    "!!map ",
    "params: ",
    "expect: ",
    "? ",
  );
  holds(
    fc.property(fc.string({ unit: pieces, maxLength: 14, size: "max" }), (written) => {
      try {
        expect(parseFlow(`version: 1\n${written}`, "flow").steps.length).toBeGreaterThan(0);
      } catch (cause) {
        expect(cause.details.line).toBeGreaterThan(0);
      }
    }),
  );
});

test("a value stays text in an address, a script and a command", () => {
  holds(
    fc.property(text, (who) => {
      const { url, js, command } = fillArguments(
        "browser",
        {
          url: "https://example.com/?q={{who}}",
          js: "['{{who}}', \"{{who}}\", `{{who}}`]",
          command: "echo '{{who}}' x",
        },
        { who },
      );
      expect([...new URL(url).searchParams]).toEqual([["q", who]]);
      expect(new Function(`return ${js}`)()).toEqual([who, who, who]);
      expect(split(command)).toEqual(["echo", who, "x"]);
    }),
  );
  expect(() => fillArguments("terminal_execute", { command: "echo {{who}}" }, { who: "a; b" })).toThrow("shell");
});

test("a value is a parameter as whole words, and in a path only where nothing else has it", () => {
  const parameters = new Parameters({ user: "admin", id: "1234", n: "2", base: "http://shop.test" });
  expect(["admin", "Log in as admin.", "administrator", "2", "2 rows"].map((one) => parameters.inText(one))).toEqual([
    ...["{{user}}", "Log in as {{user}}.", "administrator", "{{n}}", "2 rows"],
  ]);
  expect(parameters.inUrl("http://shop.test/admin/1234/?by=admin")).toBe("{{base}}/admin/{{id}}/?by={{user}}");
});

test.each([
  ["Order 1234 was placed at 10:15", false, "Order*was placed at"],
  ["{{who}} Haddad", true, "{{who}}"],
  ["Sent to {{who}} at omar@example.com today", true, "Sent to {{who}} at*today"],
])("the check for %j", (label, hasParameters, pattern) => expect(generalise(label, hasParameters)).toBe(pattern));

test("a pattern matches a value as whole words, and reads what it has no value for", () => {
  const { match } = patternOf("{{who}} owes {{sum}}", { who: "Order 1*" });
  expect(["order 1* owes 4.50 €", "Order 12 owes 3", "ReOrder 1* owes 3"].map(match)).toEqual([
    { sum: "4.50 €" },
    undefined,
    undefined,
  ]);
  expect(patternOf("Order {{n}}", { n: "12" }).match("Order 125")).toBeUndefined();
});

test.each([
  ["```yaml\nversion: 1\nsteps: [{ wait_ms: { ms: 1 } }]\n```\n", "Remove the ```"],
  ["version:\u00a01\nsteps: [{ wait_ms: { ms: 1 } }]\n", "no-break space"],
])("what pasting has done to %j is named", (pasted, words) => {
  expect(() => parseFlow(pasted, "job")).toThrow(expect.objectContaining({ fix: expect.stringContaining(words) }));
});

test("no step is lost to a second document or a repeated key, and a marker at either end does no harm", () => {
  const flow = "version: 1\nsteps:\n  - wait_ms: { ms: 1 }\n";
  expect(() => parseFlow(`${flow}---\n  - wait_ms: { ms: 2 }\n`, "job")).toThrow("line 4: a second YAML document");
  expect(() => parseFlow(`${flow}    wait_ms: { ms: 2 }\n`, "job")).toThrow('line 4: "wait_ms" is given twice');
  const [step] = parseFlow(flow, "job").steps;
  const mended = spliceSteps(`---\n${flow}---\n`, 1, 0, { params: {}, steps: [step] });
  expect(parseFlow(`${mended}---\n# End\n`, "job").steps).toEqual([step, step]);
});

test("a flow of 1,000 long steps is read, and a file of a million signs is refused", () => {
  const args = { text: "Remove", type: "button", within: "{{who}}", column: "Name", nth: "2" };
  const step = { click_element: args, window: "Shop", expect: { text: ["Removed", "Undo", "Close"] } };
  const text = JSON.stringify({ version: 1, steps: Array(1000).fill(step) }, null, 2);
  expect(parseFlow(text, "job").steps).toHaveLength(1000);
  expect(() => parseFlow("]".repeat(1e6), "job")).toThrow("more than 200000 tokens");
});
