import { expect, test } from "bun:test";
import { useBrowser } from "./setup.ts";

const { ok, fails, show, site, home } = useBrowser();
const form = (fields) =>
  `<form onsubmit="event.preventDefault(); report('form', Object.fromEntries(new FormData(this)))">${fields}<p><button>Send</button></form>`;

test("every kind of field is set and read back, and the form sends those values", async () => {
  await show(
    form(`<p><label>Name <input name=name value="old text"></label><p><label>Password <input name=password type=password></label>
    <p><label>Notes <textarea name=notes>old</textarea></label>
    <p><label>Country <select name=country onchange="report('change', [this.value, event.isTrusted])"><option>Austria<option disabled>Bolivia<optgroup label=S><option>Serbia<option>Slovenia</optgroup></select></label>
    <p><label>Fruit <select name=fruit size=2><option>Apple<option>Fig<option>Pear<option>Plum</select></label>
    <p><label><input type=checkbox name=news style="display:none"> Newsletter</label><label><input type=checkbox name=ads checked> Adverts</label>
    <p><label><input type=radio name=ship value=air checked> Air</label><label><input type=radio name=ship value=sea> Sea</label>
    <p><label>Born <input type=date name=born></label><p><label>Volume <input type=range name=volume></label>
    <div style="height:1500px"></div><table><tr><td>Postcode:<td><input name=zip></table>`),
  );
  const values = {
    Name: "Nadja Kovačič 東京",
    Notes: "one\n\ttwo",
    Country: "Slovenia",
    Fruit: "Plum",
    Newsletter: "true",
    Adverts: "false",
    Sea: "true",
    Born: "1990-03-04",
    Volume: "73",
    Postcode: "1000",
  };
  for (const [label, value] of Object.entries(values))
    expect(await ok("fill", { label, value })).toMatchObject({ verified: true, value });
  const secret = await ok("fill", { label: "Password", value: "s3cret!", submit: true });
  expect(secret).toMatchObject({ verified: true, submitted: true });
  expect(secret.raw).not.toContain("s3cret");
  expect(await site.take("form")).toEqual({
    name: values.Name,
    password: "s3cret!",
    notes: values.Notes,
    country: "Slovenia",
    fruit: "Plum",
    news: "on",
    ship: "sea",
    born: "1990-03-04",
    volume: "73",
    zip: "1000",
  });
  expect(site.all("change")).toEqual([["Slovenia", true]]);
});

test("an editor, and a slider and a list that the page draws itself", async () => {
  await show(`<div contenteditable aria-label=Body style="border:1px solid">old</div>
    <div role=slider tabindex=0 aria-label=Level aria-valuenow=10 style="height:20px;background:#ccc"
      onkeydown="this.ariaValueNow = +this.ariaValueNow + (event.key == 'ArrowRight' ? 5 : -5)"></div>
    <div id=box role=combobox aria-label=Colour onclick="list.hidden = false">None</div>
    <div id=list hidden onclick="box.textContent = event.target.textContent; this.hidden = true"><p role=option>Red<p role=option>Green</div>`);
  for (const [label, value] of [
    ["Body", "first\nsecond"],
    ["Level", "45"],
    ["Colour", "Green"],
    ["Body", ""],
  ]) {
    expect(await ok("fill", { label, value })).toMatchObject({ verified: true, value });
  }
});

test("a value that is cut is not verified, and is never submitted", async () => {
  await show(form(`<label>PIN <input name=pin maxlength=4></label>`));
  const reply = await ok("fill", { label: "PIN", value: 123456, submit: true });
  expect(reply).toMatchObject({ verified: false, value: "1234", submitted: false });
  expect(reply.warnings.join()).toContain("not submitted");
  await ok("fill", { label: "PIN", value: "9", submit: true });
  expect(await site.take("form")).toEqual({ pin: "9" });
});

test("a field that cannot take the value says why, and nothing is typed", async () => {
  await show(`<script>addEventListener("keydown", () => report("key"))</script>
    <p><input aria-label=Shy onfocus="this.blur()"><p><input aria-label=Fixed readonly><p><input aria-label=Line>
    <p><input aria-label=Day type=date><p><select aria-label=Size><option>S<option>M</select><p><input aria-label=Pick type=radio checked>`);
  expect((await fails("fill", { label: "Shy", value: "x" })).error).toContain("did not take the focus");
  expect((await fails("fill", { label: "Fixed", value: "x" })).error).toContain("read-only");
  expect((await fails("fill", { label: "Line", value: "a\nb" })).code).toBe("usage");
  expect((await fails("fill", { label: "Day", value: "03/04/1990" })).fix).toContain("2026-03-31");
  expect(await fails("fill", { label: "Size", value: "XL" })).toMatchObject({ code: "not-found", options: ["S", "M"] });
  expect((await fails("fill", { label: "Pick", value: "false" })).code).toBe("refused");
  expect((await fails("fill", { label: "Pick", value: "maybe" })).code).toBe("usage");
  await ok("browser", { action: "eval", js: `report("flushed")` });
  await site.take("flushed");
  expect(site.all("key")).toEqual([]);
});

const LOGIN = form(
  `<label>User <input name=user maxlength=8></label><label>Password <input name=password type=password></label>`,
);
const login = (user) => [
  { tool: "fill", args: { label: "User", value: user } },
  { tool: "fill", args: { label: "Password", value: "pw" } },
  { tool: "click_element", args: { text: "Send" } },
];

test("a login is one batch", async () => {
  await show(LOGIN);
  const reply = await ok("batch", { steps: JSON.stringify(login("ana")), observe: "changes" });
  expect(reply).toMatchObject({
    completed: 3,
    observed: "changes",
    results: [{ action: "fill", verified: true }, {}, { action: "click_element" }],
  });
  expect(await site.take("form")).toEqual({ user: "ana", password: "pw" });
});

test("a batch is checked before any step runs, and stops at its first failure", async () => {
  await show(LOGIN);
  const bad = [
    { tool: "press_keys", args: { keys: "ctrl+Foo" } },
    { tool: "click", args: { x: 5000, y: 1 } },
    { tool: "batch", args: { steps: login("x") } },
    { tool: "click", args: { x: 1, y: 1, instance: 99 } },
    { tool: "teleport" },
  ];
  for (const step of bad)
    expect(await fails("batch", { steps: [...login("early"), step] })).toMatchObject({
      code: "usage",
      failed_step: 3,
      completed: 0,
    });
  expect((await fails("batch", { steps: Array(51).fill({ tool: "status" }) })).code).toBe("usage");
  const [user, ...rest] = login("bo");
  const missing = await fails("batch", {
    steps: [user, { tool: "click_element", args: { text: "Nowhere" } }, ...rest],
  });
  expect(missing).toMatchObject({ code: "not-found", failed_step: 1, completed: 1, results: [{ ok: true }] });
  expect(await fails("batch", { steps: login("far too long") })).toMatchObject({
    failed_step: 0,
    filled: { verified: false, value: "far too " },
  });
  await ok("batch", { steps: login("last") });
  expect(await site.take("form")).toEqual({ user: "last", password: "pw" });
});

test("a batch obeys --tools, and nobody's input comes between its steps", async () => {
  await show(`<textarea autofocus oninput="report('text', this.value)"></textarea>`);
  const { instance } = await ok("click_element", { id: (await ok("parse_screen")).elements.at(-1).id });
  const other = await home.serve({ GLOVEBOX_TOOLS: "batch,type_text" });
  expect((await other.fails("batch", { instance, steps: [{ tool: "screenshot" }] })).error).toContain("no tool");
  const type = (text) => ({ tool: "type_text", args: { text } });
  const running = ok("batch", { steps: [type("a"), { tool: "wait_ms", args: { ms: 600 } }, type("b")] });
  await site.take("text");
  await Promise.all([running, other.ok("type_text", { text: "X", instance })]);
  expect([await site.take("text"), await site.take("text")]).toEqual(["ab", "abX"]);
});
