// Cells of LibreOffice Calc. The tests follow each other in one sheet, and the last checks the saved file.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, makeHome } from "../support/glovebox.ts";
import { soffice, spreadsheet } from "../support/office.ts";
import { named } from "./setup.ts";

const home = makeHome();
const file = join(home.folder, "parts.fods");
let glovebox;
const ok = (...args) => glovebox.ok(...args);
const parse = async (args) => (await ok("parse_screen", { image: false, ...args })).elements;
/** What the app's own name box says is selected. */
const selection = async () =>
  (await parse({ source: "a11y" })).find(({ type, value }) => type === "input" && /^[A-Z]+\d/.test(value)).value;

beforeAll(async () => {
  const parts = Array.from({ length: 119 }, (_, at) => [`Part ${at + 2}`, at + 2, { dollars: 4640.78 + at }]);
  writeFileSync(file, spreadsheet([["Item", "Count", "Price"], ...parts]));
  glovebox = await home.serve();
  await ok("launch_app", { command: soffice(file) });
  await ok("wait_for_text", { text: "Part 2", timeout_ms: 50_000 });
});
afterAll(() => home.close());

test("a cell is clicked by its address or its text, in view or not", async () => {
  await ok("click_element", { text: "B109" });
  expect(await selection()).toBe("B109");
  await ok("click_element", { text: "B10" });
  expect(await selection()).toBe("B10");
  expect(await ok("click_element", { text: "Part 117" })).toMatchObject({ label: "A117" });
  expect(await selection()).toBe("A117");
  await ok("click_element", { text: "AZ50000" });
  expect(await selection()).toBe("AZ50000");
});

test("a range is selected, and stays so when the sheet is read as it is shown", async () => {
  await ok("click_element", { text: "A1:B3" });
  const sheet = await ok("read_element");
  expect(sheet).toMatchObject({ range: "A1:C120", truncated: false });
  expect([sheet.rows[1], sheet.rows[119]]).toEqual([
    ["Part 2", "2", "$4,640.78"],
    ["Part 120", "120", "$4,758.78"],
  ]);
  expect(await selection()).toBe("A1:B3");
});

test("a query finds a cell out of view", async () => {
  expect(named(await parse({ query: "Part 99" }), "A99")).toMatchObject({ value: "Part 99", states: ["offscreen"] });
});

test("a number in view is listed as it is shown, and one out of view is found so", async () => {
  expect(named(await parse(), "C2").value).toBe("$4,640.78");
  expect(await ok("move_mouse", { text: "$4,700.78" })).toMatchObject({ label: "C62" });
});

test("a formula is verified as the one that the cell holds, and its value is what is shown", async () => {
  expect(await ok("fill", { label: "D2", value: "=B2*C2" })).toMatchObject({ verified: true, value: "$9,281.56" });
  expect(await ok("fill", { label: "D3:D120", value: "=B3*C3" })).toMatchObject({ verified: true });
  expect(await ok("fill", { label: "F1", value: "=sum(b2:b4; 1.50)" })).toMatchObject({
    verified: true,
    value: "10.5",
  });
  expect((await ok("read_element", { label: "Input line" })).text).toBe("=SUM(B2:B4, 1.5)");
  const failed = await ok("fill", { label: "F2", value: "=1/0" });
  expect(failed).toMatchObject({ verified: true, value: "#DIV/0!" });
  expect(failed.warnings.join()).toContain("#DIV/0!");
  expect(await ok("read_element", { range: "D1:F2" })).toMatchObject({
    rows: [
      ["", "", "10.5"],
      ["$9,281.56", "", "#DIV/0!"],
    ],
    formulas: { F1: "=SUM(B2:B4, 1.5)", D2: "=B2*C2", F2: "=1/0" },
  });
});

test("a text is not completed from its column, and one that Calc changes is not verified", async () => {
  expect(await ok("fill", { label: "A121", value: "Ite" })).toMatchObject({ verified: true, value: "Ite" });
  expect(await ok("fill", { label: "B121", value: "007" })).toMatchObject({ verified: false, value: "7" });
});

test("no cell is filled by its text, nor while another is being edited", async () => {
  expect((await glovebox.fails("fill", { label: "Price", value: "1", timeout_ms: 0 })).code).toBe("not-found");
  await ok("type_text", { text: "=1+" });
  expect((await glovebox.fails("fill", { label: "E5", value: "1" })).error).toContain("being typed");
  await ok("press_keys", { keys: "Escape" });
});

test("an address means a cell of the sheet that is now in front", async () => {
  await ok("click_element", { text: "Sheet > Insert Sheet at End" });
  await ok("click_element", { text: "OK", exact: true, timeout_ms: 20_000 });
  await ok("fill", { label: "A2", value: "Second", timeout_ms: 20_000 });
  await ok("press_keys", { keys: "ctrl+Page_Up" });
  await ok("fill", { label: "G2", value: "First" });
  expect((await ok("read_element", { range: "A2:G2" })).rows[0].join()).toMatch(/^Part 2,.*,First$/);
});

test("the saved file has what was filled", async () => {
  await ok("press_keys", { keys: "ctrl+s" });
  const saved = await eventually(() => /<office:meta>.*<\/office:document>/s.exec(readFileSync(file, "utf8"))?.[0]);
  expect(saved.match(/formula="of:=\[\.B(\d+)\]\*\[\.C\1\]"/g)).toHaveLength(119);
  expect(saved).toContain("<text:p>Ite</text:p>");
});
