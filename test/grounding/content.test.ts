// read_element and select_text in pages.
import { expect, test } from "bun:test";
import { named, useBrowser } from "./setup.ts";

const { ok, fails, show, parse, site } = useBrowser();
const inPage = async (js) => (await ok("browser", { action: "eval", js })).result;
const lines = (count) => Array.from({ length: count }, (_, at) => `Line ${at + 1} of the letter`);

test("the main part is read whole and in pages, with its frames", async () => {
  site.routes["/inner"] = "In the frame";
  await show(`<nav>Menu</nav><main><p>${lines(3000).join("<br>")}</p><iframe src="/inner"></iframe></main>`);
  const first = await ok("read_element");
  expect(first.truncated).toBe(true);
  const rest = await ok("read_element", { offset: first.next_offset });
  expect(first.text + rest.text).toBe(`${lines(3000).join("\n")}\n\nIn the frame`);
});

test("a field is read whole, and a password never", async () => {
  await show(`<label>Letter <textarea>${lines(100).join("\n")}</textarea></label>
    <label>Code <input type="password" value="hunter2"></label>`);
  expect((await ok("read_element", { label: "Letter" })).text).toBe(lines(100).join("\n"));
  expect((await fails("read_element", { label: "Code" })).raw).not.toContain("hunter2");
  expect((await fails("select_text", { text: "hunter2" })).code).toBe("not-found");
  expect((await fails("read_element", { label: "Letter", range: "A1" })).code).toBe("usage");
  expect((await fails("read_element", { range: "1A" })).code).toBe("usage");
});

test("a table is read as rows: by its caption, by a cell's id, or by a range", async () => {
  const rows = Array.from({ length: 2000 }, (_, at) => `<tr><td>Item ${at}<td>${at}<td><input value="x${at}">`);
  await show(
    `<table><caption>Stock</caption><tr><th rowspan=2>Name<th colspan=2>Facts<tr><th>Count<th>Note${rows.join("")}</table>`,
  );
  const first = await ok("read_element", { label: "Stock" });
  expect(first.rows.slice(0, 3)).toEqual([
    ["Name", "Facts", ""],
    ["", "Count", "Note"],
    ["Item 0", "0", "x0"],
  ]);
  expect((await ok("read_element", { label: "Stock", offset: first.next_offset })).rows[0][1]).toBe(
    String(first.next_offset - 2),
  );
  const { id } = named(await parse({ query: "Facts" }), "Facts");
  for (const args of [{ id }, {}])
    expect(await ok("read_element", { ...args, range: "A2002:B2100" })).toMatchObject({
      rows: [["Item 1999", "1999"]],
    });
  expect((await fails("read_element", { range: "D1" })).error).toContain("C2002");
});

test("a grid that draws only some of its rows says so", async () => {
  await show(
    `<div role=grid aria-label=Log aria-rowcount=900><div role=row><span role=gridcell>One</span></div></div>`,
  );
  expect(await ok("read_element", { label: "Log" })).toMatchObject({ rows: [["One"]], unknown: true });
});

test("words are scrolled to and selected, across tags and in a pane", async () => {
  await show(`<p hidden>old mill</p><p>Order 125</p><div style="margin-top: 2000px; height: 200px; overflow: auto">
    ${lines(200).join("<br>")}<br>The <b>old</b>\n mill’s wheel</div>`);
  expect(await ok("select_text", { text: "Old mill's" })).toMatchObject({ selected: "old mill’s", verified: true });
  const shown = `{ const { x, y } = getSelection().getRangeAt(0).getBoundingClientRect();
    [String(getSelection()), document.elementFromPoint(x + 3, y + 5).localName] }`;
  expect(await inPage(shown)).toEqual(["old mill’s", "b"]);
  expect((await fails("select_text", { text: "Order 12" })).code).toBe("not-found");
  expect((await fails("select_text", { text: "the letter" })).candidates[1]).toMatchObject({ nth: 2 });
});

test("keys replace what was selected in a field, an editor and a frame", async () => {
  site.routes["/editor"] = "<div contenteditable>One <i>red</i> fox and one red hen</div>";
  await show(`<textarea id=area>${lines(100).join("\n")}</textarea><iframe id=inner src="/editor"></iframe>`);
  await ok("select_text", { text: "Line 90" });
  expect(await inPage("area.scrollTop > 500")).toBe(true);
  await ok("type_text", { text: "End" });
  await ok("select_text", { text: "red", nth: 2 });
  await ok("type_text", { text: "blue" });
  expect(await inPage("[area.value.split('\\n')[89], inner.contentDocument.body.innerText]")).toEqual([
    "End of the letter",
    "One red fox and one blue hen",
  ]);
});
