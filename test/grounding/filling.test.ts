import { expect, test } from "bun:test";
import { estimateTokens } from "../../src/api/tokens.ts";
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

test("a button that its form enables a moment after typing is waited for", async () => {
  await show(`<input aria-label=Code oninput="setTimeout(() => go.disabled = false, 150)">
    <button id=go disabled onclick="report('go')">Go</button>`);
  const steps = [
    { tool: "fill", args: { label: "Code", value: "7" } },
    { tool: "click_element", args: { text: "Go" } },
  ];
  await ok("batch", { steps });
  await site.take("go");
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

test("submitted is true only where the page let the form go", async () => {
  await show(
    `${form(`<label>City <input name=city></label><label>Email <input name=email required></label>
    <label>Remark <textarea name=remark></textarea></label>`)}<label>Loose <textarea id=loose></textarea></label>`,
  );
  const held = await ok("fill", { label: "City", value: "Bled", submit: true });
  expect(held).toMatchObject({ verified: true, submitted: false });
  expect(held.warnings.join()).toContain("Email");
  expect((await ok("fill", { label: "Loose", value: "x", submit: true })).submitted).toBe(false);
  expect((await ok("browser", { action: "eval", js: "loose.value" })).result).toBe("x");
  await ok("fill", { label: "Email", value: "a@b.c" });
  expect((await ok("fill", { label: "Remark", value: "hi", submit: true })).submitted).toBe(true);
  expect(await site.take("form")).toEqual({ city: "Bled", email: "a@b.c", remark: "hi" });
});

test("a chat box that sends on Return sends once, and a disabled button holds a form back", async () => {
  await show(`<form onsubmit="event.preventDefault(); report('sent')">
    <textarea aria-label=Message onkeyup="event.key == 'Enter' && report('sent')"></textarea></form>
    <form onsubmit="report('sent')"><input aria-label=Code><button disabled>Go</button></form>`);
  expect((await ok("fill", { label: "Message", value: "hi", submit: true })).submitted).toBe(true);
  expect((await ok("fill", { label: "Code", value: "1", submit: true })).submitted).toBe(false);
  expect(site.all("sent")).toHaveLength(1);
});

test("a drawn list is verified by its whole choice, from its own options, and is shut after a miss", async () => {
  await show(`<div role=listbox><p role=option onclick="report('wrong')">Guinea</div>
    <div role=combobox aria-label=Land aria-controls=deaf onclick="deaf.hidden = false">Equatorial Guinea</div>
    <div id=deaf hidden onclick="this.hidden = true"><p role=option>Guinea<p role=option>Equatorial Guinea</div>
    <input id=size role=combobox readonly aria-label=Size aria-controls=sizes onclick="sizes.hidden = false" onkeydown="sizes.hidden = true">
    <div id=sizes hidden onclick="size.value = event.target.textContent; this.hidden = true"><p role=option>Small</p><p role=option>Large</p></div>
    <select aria-label=Month><option>May<optgroup label=Past hidden><option>April</optgroup><option>June<option>July</select>`);
  expect((await ok("fill", { label: "Land", value: "Guinea" })).verified).toBe(false);
  expect(await ok("fill", { label: "Size", value: "Large" })).toMatchObject({ verified: true, value: "Large" });
  expect(await fails("fill", { label: "Size", value: "Huge" })).toMatchObject({
    options: ["Small", "Large"],
    opened: true,
  });
  expect((await ok("browser", { action: "eval", js: "sizes.hidden" })).result).toBe(true);
  expect(await ok("fill", { label: "Month", value: "June" })).toMatchObject({ verified: true, value: "June" });
  expect(site.all("wrong")).toEqual([]);
});

test("a field far down a long flat form is found by its label, and the address bar is no page's Address", async () => {
  const rows = Array.from({ length: 80 }, (_, at) => `<label for=f${at}>Question ${at}</label><input id=f${at}><br>`);
  await show(rows.join(""));
  expect((await ok("fill", { label: "Question 77", value: "yes" })).verified).toBe(true);
  expect((await ok("browser", { action: "eval", js: "f77.value" })).result).toBe("yes");
  expect((await fails("fill", { label: "Address", value: "x", timeout_ms: 0 })).code).toBe("not-found");
});

test("a slider gets its keys although the address bar had the focus", async () => {
  await show(`<div role=slider tabindex=0 aria-label=Level aria-valuenow=1 style="height:20px;margin-top:600px"
    onkeydown="this.ariaValueNow++"></div>`);
  await ok("press_keys", { keys: "ctrl+l" });
  expect(await ok("fill", { label: "Level", value: "4" })).toMatchObject({ verified: true, value: "4" });
});

test("a batch stops at a wait that timed out, and keeps to the size of one result", async () => {
  const words = Array.from({ length: 20_000 }, (_, at) => `w${at}`).join(" ");
  await show(`${LOGIN}${"<a href=#>a link with a label</a> ".repeat(300)}<p>${words}`);
  const wait = { tool: "wait_for_text", args: { text: "Welcome", timeout_ms: 0 } };
  expect(await fails("batch", { steps: [wait, ...login("ana")] })).toMatchObject({ failed_step: 0, completed: 0 });
  const { raw, parse } = await ok("batch", {
    steps: [{ tool: "browser", args: { action: "text" } }],
    observe: "parse",
  });
  expect(parse.truncated).toBe(true);
  expect(estimateTokens(raw)).toBeLessThan(20_000);
});

/** Takes the focus once, from a timer that starts with the named event of the field, as a dialog that opens does. */
const stealing = (event) => `<script>
  field.addEventListener("${event}", function steal({ type }) {
    if (type === "input" && (field.value ?? field.textContent).length < 3) return;
    field.removeEventListener(type, steal);
    setTimeout(() => other.focus());
  })</script>`;
const LONG = "A name that takes a while to type, key by key";
const held = async (js) => (await ok("browser", { action: "eval", js })).result;

test.each([
  ["before the first key", "<input id=field aria-label=Name value=old>", "focus", "precious"],
  ["half way", "<input id=field aria-label=Name value=old>", "input", "precious"],
  ["half way, for an empty input", "<input id=field aria-label=Name>", "input", ""],
  ["from an editor", "<div id=field contenteditable aria-label=Name>old</div>", "input", "precious"],
])("where a page takes the focus %s, only the field gets the value", async (_, field, event, other) => {
  await show(`${field}<p><input id=other value="${other}">${stealing(event)}`);
  expect(await ok("fill", { label: "Name", value: LONG })).toMatchObject({ verified: true, value: LONG });
  expect(await held("other.value")).toBe(other);
});

test("a page that keeps taking the focus is refused, and later keys get through", async () => {
  await show(`<input aria-label=Name oninput="value.length > 1 && setTimeout(() => other.focus())">
    <textarea id=other></textarea>`);
  expect((await fails("fill", { label: "Name", value: LONG.repeat(5) })).error).toContain("kept taking the focus");
  await ok("type_text", { text: "later" });
  expect(await held("other.value")).toBe("later");
});
