// `fill` on the real widget libraries. Each page's own state is the witness.
import { describe, expect, setDefaultTimeout, test } from "bun:test";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { useBrowser } from "../grounding/setup.ts";
import { npmPackages } from "../support/outside.ts";

setDefaultTimeout(180_000);
const modules = npmPackages("widgets", [
  ...["monaco-editor@0.58.0", "codemirror5@npm:codemirror@5.65.21", "codemirror@6.0.2", "ace-builds@1.45.2"],
  ...["@codemirror/lang-javascript@6.2.5", "quill@2.0.3", "prosemirror-view@1.44.4", "prosemirror-state@1.4.4"],
  ...["prosemirror-schema-basic@1.2.5", "prosemirror-example-setup@1.2.3", "jquery@3.8.0", "select2@4.1.0"],
  ...["react@19.3.1", "react-dom@19.3.1", "react-select@5.10.2", "react-aria-components@1.23.0"],
  ...["choices.js@11.2.4", "tom-select@2.7.0"],
]);
const { ok, fails, show, parse, site } = useBrowser();

/** Shows a page with a script that imports from the libraries. The script sets `got` to read the page's state. */
async function showWith(html, script, styles = []) {
  const name = Bun.hash(script).toString(36);
  const [entry, built] = [join(modules, `../${name}.jsx`), join(modules, `../${name}/${name}`)];
  if (!existsSync(`${built}.js`)) {
    writeFileSync(entry, script);
    const define = { "process.env.NODE_ENV": '"production"' };
    await Bun.build({ entrypoints: [entry], outdir: join(built, ".."), define, jsx: { development: false } });
  }
  site.routes[`/${name}.js`] = () => new Response(Bun.file(`${built}.js`));
  const sheets = [...styles.map((path) => join(modules, path)), `${built}.css`].filter(existsSync);
  const css = sheets.map((path) => readFileSync(path, "utf8")).join("\n");
  await show(`<style>${css}</style>${html}<script type=module src="/${name}.js"></script>`);
  await ok("browser", { action: "eval", js: "while (!window.got) await new Promise(requestAnimationFrame)" });
}

const got = async () => (await ok("browser", { action: "eval", js: "[got()]" })).result[0];
const fields = async () =>
  (await parse({ source: "a11y" })).filter(({ type }) => /^(input|select|checkbox|slider)$/.test(type));

const CODE = 'function f(a) {\n    if (a) {\n\treturn [1, "<b>"];\n    }\n\n\n  // two  spaces \n}\n';
const LONG = Array.from({ length: 500 }, (_, at) => `${" ".repeat(at % 5)}line(${at}, {`).join("\n");
const PROSE = "First <b>line</b>\n\n  indented  twice\n- dash";
const BOX = `<div id=box style="width:600px;height:250px;border:1px solid"></div>`;
const monaco = (editContext) => `import * as monaco from "monaco-editor";
  const editor = monaco.editor.create(box, { value: "old", language: "java", ariaLabel: "Body", editContext: ${editContext} });
  window.got = () => editor.getValue();`;

const EDITORS = {
  "Monaco with EditContext": [[CODE, LONG], BOX, monaco(true)],
  "Monaco with a text area": [[CODE, LONG], BOX, monaco(false)],
  "CodeMirror 5": [
    [CODE, LONG],
    "<label for=area>Body</label><textarea id=area>old</textarea>",
    `import CodeMirror from "codemirror5";
    const editor = CodeMirror.fromTextArea(area, { lineNumbers: true });
    window.got = () => editor.getValue();`,
    ["codemirror5/lib/codemirror.css"],
  ],
  "CodeMirror 6": [
    [CODE, LONG],
    `${BOX}<style>.cm-editor { height: 250px }</style>`,
    `import { basicSetup, EditorView } from "codemirror";
    import { javascript } from "@codemirror/lang-javascript";
    const named = EditorView.contentAttributes.of({ "aria-label": "Body" });
    const view = new EditorView({ doc: "old", parent: box, extensions: [basicSetup, javascript(), named] });
    window.got = () => view.state.doc.toString();`,
  ],
  Ace: [
    [CODE, LONG],
    BOX,
    `import ace from "ace-builds";
    const editor = ace.edit(box, { value: "old" });
    window.got = () => editor.getValue();`,
  ],
  Quill: [
    [PROSE, "- item"],
    BOX,
    `import Quill from "quill";
    const quill = new Quill(box, { theme: "snow" });
    quill.setText("old");
    window.got = () => quill.getText().slice(0, -1).replaceAll("\\u00a0", " ");`,
    ["quill/dist/quill.snow.css"],
  ],
  ProseMirror: [
    [PROSE, '- "item"'],
    BOX,
    `import { exampleSetup } from "prosemirror-example-setup";
    import { schema } from "prosemirror-schema-basic";
    import { EditorState } from "prosemirror-state";
    import { EditorView } from "prosemirror-view";
    const view = new EditorView(box, { state: EditorState.create({ schema, plugins: exampleSetup({ schema, menuBar: false }) }) });
    window.got = () => view.state.doc.children.map((block) => block.textBetween(0, block.content.size, "\\n", "\\n")).join("\\n");`,
    ["prosemirror-view/style/prosemirror.css"],
  ],
};

test.each(Object.keys(EDITORS))("%s is listed once, and holds the exact text", async (name) => {
  const [values, ...page] = EDITORS[name];
  await showWith(...page);
  await ok("clipboard", { action: "set", text: "mine" });
  const listed = await fields();
  expect(listed).toHaveLength(1);
  expect(listed[0].box[2]).toBeGreaterThan(300);
  for (const value of [...values, "if (a) {", "", "last"]) {
    const filled = await ok("fill", { id: listed[0].id, value });
    expect(await got()).toBe(value);
    expect(filled).toMatchObject({ verified: true, value: value.slice(0, 2000) });
  }
  expect((await ok("clipboard", { action: "get" })).text).toBe("mine");
});

const OPTIONS = `<option>Apple<option>Pear<option>Plum<optgroup label=North><option value=n>Fig</optgroup>
  <optgroup label=South><option value=s>Fig</optgroup>`;
const SELECTS = `<div><label for=one>Fruit</label><select id=one style="width:300px">${OPTIONS}</select></div>
  <div><label for=many>Basket</label><select id=many multiple style="width:300px">${OPTIONS}</select></div>`;
const READ_SELECTS =
  "window.got = () => [one, many].map((s) => [...s.selectedOptions].map((o) => o.value).sort().join());";

describe.each([
  [
    "select2",
    `import $ from "jquery"; import select2 from "select2"; select2(window, $); $("select").select2();`,
    "select2/dist/css/select2.css",
  ],
  [
    "Choices",
    `import Choices from "choices.js"; for (const s of [one, many]) new Choices(s, { removeItemButton: s.multiple });`,
    "choices.js/public/assets/styles/choices.css",
  ],
  [
    "Tom Select",
    `import Tom from "tom-select"; for (const s of [one, many]) new Tom(s, { plugins: s.multiple ? ["remove_button"] : [] });`,
    "tom-select/dist/css/tom-select.css",
  ],
])("%s", (_, script, style) => {
  test("is listed once, and takes one option or several", async () => {
    await showWith(SELECTS, script + READ_SELECTS, [style]);
    expect((await fields()).map(({ label }) => label)).toEqual(["Fruit", "Basket"]);
    expect(await ok("fill", { label: "Fruit", value: "Pear" })).toMatchObject({ verified: true, value: "Pear" });
    expect((await fails("fill", { label: "Fruit", value: "Kiwi" })).code).toBe("not-found");
    expect((await fails("fill", { label: "Fruit", value: "Fig" })).candidates).toHaveLength(2);
    expect((await ok("fill", { label: "Basket", value: '["Apple","Plum"]' })).verified).toBe(true);
    expect(await got()).toEqual(["Pear", "Apple,Plum"]);
    expect((await ok("fill", { label: "Fruit", value: "South > Fig" })).verified).toBe(true);
    expect((await ok("fill", { label: "Basket", value: '["Pear","Plum"]' })).verified).toBe(true);
    expect(await got()).toEqual(["s", "Pear,Plum"]);
  });
});

const react = (
  imports,
  body,
) => `import { createRoot } from "react-dom/client"; import { flushSync } from "react-dom"; ${imports}
  const state = {}; const set = (name) => (value) => { state[name] = value; };
  flushSync(() => createRoot(root).render(<>${body}</>)); window.got = () => state;`;

test("react-select: with and without a search, with several, and loaded late", async () => {
  const script = react(
    `import Select from "react-select"; import Async from "react-select/async";
    const options = ["Paris", "Rome", "Rome East", "New York"].map((label) => ({ label, value: label }));
    const load = (text) => new Promise((give) => setTimeout(give, 700, options.filter((o) => o.label.includes(text))));`,
    `<label htmlFor="a">City</label><Select inputId="a" options={options} defaultValue={options[0]} onChange={(o) => set("city")(o.value)} />
    <Select aria-label="Plain" isSearchable={false} options={options} onChange={(o) => set("plain")(o.value)} />
    <Select aria-label="Stops" isMulti options={options} onChange={(all) => set("stops")(all.map((o) => o.value))} />
    <Async aria-label="Late" loadOptions={load} onChange={(o) => set("late")(o.value)} />`,
  );
  await showWith("<div id=root style='width:400px'></div>", script);
  expect((await fields()).map(({ label, value }) => [label, value])).toEqual([
    ["City", "Paris"],
    ["Plain", ""],
    ["Stops", ""],
    ["Late", ""],
  ]);
  for (const label of ["City", "Plain", "Late"])
    expect(await ok("fill", { label, value: "Rome" })).toMatchObject({ verified: true, value: "Rome" });
  expect((await fails("fill", { label: "City", value: "Oslo" })).options).toContain("Paris");
  expect(await ok("fill", { label: "City", value: "York" })).toMatchObject({ verified: true, match: "partial" });
  for (const value of ['["Paris","Rome"]', '["Rome","New York"]'])
    expect((await ok("fill", { label: "Stops", value })).verified).toBe(true);
  expect(await got()).toEqual({ city: "New York", plain: "Rome", late: "Rome", stops: ["Rome", "New York"] });
});

test("react-aria: a checkbox, a switch, a slider and comboboxes", async () => {
  const script = react(
    `import * as A from "react-aria-components";
    const Box = ({ label, ...rest }) => <A.ComboBox {...rest}><A.Label>{label}</A.Label><A.Input /><A.Button>▼</A.Button>
      <A.Popover style={{ background: "white" }}><A.ListBox>{["Paris", "Rome"].map((id) => <A.ListBoxItem key={id} id={id}>{id}</A.ListBoxItem>)}</A.ListBox></A.Popover></A.ComboBox>;`,
    `<A.Checkbox onChange={set("agree")}>Agree</A.Checkbox><br /><A.Switch onChange={set("dark")}>Dark</A.Switch>
    <A.Slider defaultValue={10} maxValue={5000} onChangeEnd={set("level")}><A.Label>Level</A.Label>
      <A.SliderTrack style={{ height: 20, width: 300, margin: 20, background: "#ccc" }}><A.SliderThumb style={{ width: 20, height: 20, background: "#000" }} /></A.SliderTrack></A.Slider>
    <Box label="City" defaultSelectedKey="Paris" onSelectionChange={set("city")} />
    <Box label="Free" allowsCustomValue onInputChange={set("free")} />`,
  );
  await showWith("<div id=root></div>", script);
  for (const [label, value] of Object.entries({
    Agree: "true",
    Dark: "true",
    Level: "4321",
    City: "Rome",
    Free: "Oslo",
  }))
    expect(await ok("fill", { label, value })).toMatchObject({ verified: true, value });
  expect((await fails("fill", { label: "City", value: "Oslo" })).code).toBe("not-found");
  expect(await got()).toEqual({ agree: true, dark: true, level: 4321, city: "Rome", free: "Oslo" });
});
