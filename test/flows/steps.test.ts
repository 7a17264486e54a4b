// Steps that are more than a label and a click: each is saved, and then does the same again or halts.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, makeHome } from "../support/glovebox.ts";
import { serveSite } from "../support/site.ts";

const page = ({ item = "Delete draft", option = "Yearly Pro" } = {}) => `<title>Steps</title>
  <button aria-haspopup="menu" onclick="menu.hidden = false">Edit</button>
  <div id="menu" role="menu" hidden><div role="menuitem" onclick="menu.hidden = true; report('did', innerText)">${item}</div></div>
  <label>Tier <select onchange="report('did', value)"><option>Free<option>${option}</select></label>
  <label>Code <input maxlength="3"></label>
  <label>Notes <textarea id="notes">one two one</textarea></label>
  <label>Password <input type="password" id="pin"></label>
  <table><tr><th>Name<th>Phone<tr><td>Ana<td><input aria-label="Phone" value="111"><tr><td>Omar<td><input aria-label="Phone" value="222"></table>
  <button onclick="said.innerText = 'You typed ' + pin.value; more.innerText = 'It was saved'; report('did', notes.selectionStart)">Save</button>
  <p id="said"></p><p id="more"></p>`;

const home = makeHome({ GLOVEBOX_TOOLS: "desktop,flows,devtools,computer" });
const site = serveSite({ "/": page() });
const params = { password: "swordfish" };
const DONE = ["Delete draft", "Yearly Pro", 8];
let ok, fails, instance, saved;

async function takeAll() {
  const all = [];
  for (const _ of DONE) all.push(await site.take("did"));
  return all;
}

beforeAll(async () => {
  ({ ok, fails } = await home.serve());
  const idOf = async (query, within) =>
    (await ok("parse_screen", { image: false, query, within })).elements.find(({ type }) => type === "input").id;
  ({ instance } = await ok("browser", { action: "navigate", url: site.origin }));
  await ok("click_element", { text: "Edit > draft" });
  await ok("fill", { label: "Tier", value: "Pro" });
  await ok("browser_network", { id: (await ok("browser_network")).requests[0].id });
  await ok("fill", { label: "Code", value: "12345" });
  await ok("fill", { label: "Code", value: "123" });
  await ok("select_text", { text: "one", nth: 2, id: await idOf("Notes") });
  await ok("read_element", { id: await idOf("Phone", "Omar") });
  await ok("click_element", { text: "Password" });
  await ok("computer", { action: "type", text: params.password });
  const save = { tool: "click_element", args: { text: "Save" } };
  await ok("batch", { steps: [save, { tool: "wait_ms", args: { ms: 1 } }] });
  expect(await takeAll()).toEqual(DONE);
  saved = await ok("save_flow", { name: "steps" });
}, 120_000);
afterAll(async () => {
  await home.close();
  site.close();
});

test("menu paths, options, selections and readings are saved whole, and a run does the same", async () => {
  expect(saved.flow.split("\n").slice(6).join("\n")).toBe(`  - click_element: { text: Edit > Delete draft }
  - fill: { label: Tier, type: select, value: Yearly Pro }
  - fill: { label: Code, type: input, value: "123" }
  - select_text: { label: Notes, type: input, text: one, nth: 2 }
  - read_element: { label: Phone, type: input, within: Omar, column: Name }
    as: phone
  - click_element: { text: Password, type: input }
  - computer: { action: type, text: "{{password}}" }
  - click_element: { text: Save, type: button }
    expect: { text: It was saved }
  - wait_ms: { ms: 1 }
`);
  expect((await ok("run_flow", { name: "steps", params, instance })).outputs).toEqual({ phone: "222" });
  expect(await takeAll()).toEqual(DONE);
});

test.each([
  ["click_element: { text: Edit > Delete draft }", { item: "Archive and Delete draft" }],
  ["fill: { label: Tier, value: Yearly Pro }", { option: "Old Yearly Pro" }],
])("a look-alike is not chosen by %s", async (step, drift) => {
  site.routes["/"] = page(drift);
  site.clear();
  const steps = `  - browser: { action: navigate, url: ${site.origin} }\n  - ${step}\n`;
  writeFileSync(saved.path, `version: 1\ntimeout_ms: 0\nsteps:\n${steps}`);
  expect(await fails("run_flow", { name: "steps", instance })).toMatchObject({ status: "halted", step: 2 });
  await ok("browser", { action: "eval", js: "report('end')" });
  await site.take("end");
  expect(site.all("did")).toEqual([]);
});

test("a value is no menu path", async () => {
  site.routes["/"] = page();
  const steps = `  - browser: { action: navigate, url: ${site.origin} }\n  - click_element: { text: "{{who}}" }\n`;
  writeFileSync(saved.path, `version: 1\ntimeout_ms: 0\nparams: { who: Edit > Delete draft }\nsteps:\n${steps}`);
  expect(await fails("run_flow", { name: "steps", instance })).toMatchObject({ status: "halted", step: 2 });
  expect((await ok("browser", { action: "eval", js: "menu.hidden" })).result).toBe(true);
  expect(site.all("did")).toEqual([]);
});

test("keys wait until the field that a check has seen is ready for them", async () => {
  site.routes["/slow"] = () => Bun.sleep(500).then(() => new Response(""));
  site.routes["/editor"] =
    `<button onclick="edit()">Edit</button><label hidden>Amount <input value="35"></label><script>
    const field = document.querySelector("input");
    field.onchange = () => report("amount", field.value);
    async function edit() {
      field.parentNode.hidden = false;
      field.focus();
      await fetch("/slow");
      field.select();
    }</script>`;
  const steps = [
    { browser: { action: "navigate", url: `${site.origin}/editor` } },
    { click_element: { text: "Edit" }, expect: { text: "Amount" } },
    { type_text: { text: "48\n" } },
  ];
  await Bun.write(join(home.env.GLOVEBOX_HOME, "flows/editor.yaml"), JSON.stringify({ version: 1, steps }));
  await ok("run_flow", { name: "editor", instance });
  expect(await site.take("amount")).toBe("48");
});

test("a drag keeps the record that its end lies in, and finds it in another order", async () => {
  const board = (...names) => `<body onpointerup="report('dropped', held + ' on ' + event.target.innerText)">
    <ul>${names.map((name) => `<li>${name} <button onpointerdown="held = '${name}'">Move</button>`).join("")}</ul><p>Archive`;
  site.routes["/board"] = board("Ana", "Omar");
  await ok("browser", { action: "navigate", url: `${site.origin}/board` });
  const { elements } = await ok("parse_screen", { image: false, query: "Move", within: "Omar" });
  await ok("drag", { from: elements[0].id, to: "Archive" });
  expect(await site.take("dropped")).toBe("Omar on Archive");
  const { flow, path } = await ok("save_flow", { name: "drag", first: -2, params: { who: "Omar" } });
  expect(flow).toContain('drag: { from: { text: Move, type: button, within: "{{who}}" }, to: Archive }');
  site.routes["/board"] = board("Omar", "Li Wei", "Ana");
  await ok("run_flow", { name: "drag", params: { who: "Ana" }, instance });
  expect(await site.take("dropped")).toBe("Ana on Archive");
  writeFileSync(path, flow.replace("within:", "inside:"));
  expect((await fails("run_flow", { name: "drag", instance })).error).toContain("`from` is no target");
  await ok("browser", { action: "navigate", url: site.origin });
});

test("a read matches an earlier step's output, and a run that left that step out halts", async () => {
  site.routes["/invoices"] =
    "<p>Your order is A7</p><p>Invoice 41 for order B9</p><input aria-label='Note' value='kept'>";
  const steps = [
    { browser: { action: "navigate", url: `${site.origin}/invoices` } },
    { read: "Your order is {{order}}" },
    { read: "Invoice {{invoice}} for order {{order}}" },
    { fill: { label: "Note", value: "{{invoice}}" } },
  ];
  await Bun.write(
    join(home.env.GLOVEBOX_HOME, "flows/invoice.yaml"),
    JSON.stringify({ version: 1, timeout_ms: 1000, steps }),
  );
  const run = { name: "invoice", instance };
  expect(await fails("run_flow", run)).toMatchObject({ step: 3, outputs: { order: "A7" } });
  expect((await fails("run_flow", { ...run, from_step: 4 })).error).toContain("{{invoice}} has no value");
  expect((await ok("read_element", { label: "Note" })).text).toBe("kept");
  site.routes["/invoices"] += "<p>Invoice 42 for order A7</p>";
  expect((await ok("run_flow", run)).outputs).toEqual({ order: "A7", invoice: "42" });
  await ok("browser", { action: "navigate", url: site.origin });
});

test("a skip link's text is not saved as what a target lies in", async () => {
  site.routes["/panes"] = `<section><a href="#" style="position: absolute; top: -99px">Skip to main panel</a>
    <p>Notebook</p><button>Run</button></section><section><p>Console</p><button>Run</button></section>`;
  await ok("browser", { action: "navigate", url: `${site.origin}/panes` });
  const { elements } = await ok("parse_screen", { image: false, query: "Run", within: "Notebook" });
  await ok("click_element", { id: elements[0].id });
  expect((await ok("save_flow", { name: "pane", first: -1 })).flow).toContain("within: Notebook");
  await ok("browser", { action: "navigate", url: site.origin });
});

test("a launch's files_dir is the staging folder of the instance that it starts", async () => {
  const launch = { command: "xterm -e sh -c 'echo here >{{files_dir}}/left.txt; sleep 60'" };
  const steps = [{ wait_for_stable: {} }];
  await Bun.write(join(home.env.GLOVEBOX_HOME, "flows/launch.yaml"), JSON.stringify({ version: 1, launch, steps }));
  const { files_dir } = await ok("run_flow", { name: "launch" });
  expect(readFileSync(join(files_dir, "left.txt"), "utf8")).toBe("here\n");
});

test("a fill that was not verified is saved with a warning", async () => {
  await ok("fill", { label: "Code", value: "12345", submit: true });
  const { flow, warnings } = await ok("save_flow", { name: "cut", first: -1 });
  expect([flow, warnings]).toEqual([
    expect.stringContaining('value: "12345" }'),
    [expect.stringContaining("not verified")],
  ]);
});

test("a click on a word in a native paragraph hits that word again", async () => {
  const [file, text] = [
    join(home.folder, "story.txt"),
    "Title\nA wheel rolled down the long hill and into the village\n",
  ];
  writeFileSync(file, text);
  const { instance } = await ok("launch_app", { command: `mousepad ${file}` });
  await ok("click_element", { instance, text: "wheel", count: 2, timeout_ms: 30_000 });
  await ok("type_text", { instance, text: "barrel" });
  await ok("click_element", { instance, text: "File > Save" });
  await eventually(() => readFileSync(file, "utf8").includes("barrel"));
  const { flow } = await ok("save_flow", { instance, name: "word", params: { thing: "barrel" } });
  expect(flow).toContain("words: wheel");
  await ok("close_instance", { instance });
  writeFileSync(file, text);
  await ok("run_flow", { name: "word", params: { thing: "stone" } });
  expect(readFileSync(file, "utf8")).toBe(text.replace("wheel", "stone"));
}, 60_000);
