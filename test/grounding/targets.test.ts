// The target that was meant: partial matches, `within`, waiting, and what could not be read.
import { expect, test } from "bun:test";
import { labels, named, useBrowser } from "./setup.ts";

const browser = useBrowser();
const { ok, fails, show, parse, site } = browser;
const now = { timeout_ms: 0 };
const button = (label, who = label) => `<button onclick="report('click', '${who}')">${label}</button>`;
const click = async (args) => {
  const result = await ok("click_element", args);
  return { ...result, got: await site.take("click") };
};
const batch = (...steps) => ({ steps: steps.map(([tool, args]) => ({ tool, args })) });
const slowly = (ms, body, type) => async () => {
  await Bun.sleep(ms);
  return new Response(body, { headers: { "content-type": type } });
};

const LAYOUTS = {
  table: (rows) => `<table>${rows.map((cells) => `<tr><td>${cells.join("<td>")}`).join("")}</table>`,
  list: (rows) => `<ul>${rows.map((cells) => `<li>${cells.join(" ")}`).join("")}</ul>`,
  cards: (rows) => `<div>${rows.map((cells) => `<div class="entry">${cells.join(" ")}</div>`).join("")}</div>`,
};

test.each(Object.keys(LAYOUTS))("%s: a missing record is not another, and `within` picks the row", async (kind) => {
  const row = (name) => [
    `<input type="checkbox" aria-label="Select ${name}" onclick="report('click', 'box')">`,
    `<a href="#" onclick="report('click', '${name}')">${name}</a>`,
    button("Remove", `remove ${name}`),
    button("Add to cart", `add ${name}`),
  ];
  await show(`<p>Acme was deleted</p>${LAYOUTS[kind](["Acme Europe", "Omar", "Omar Haddad", "Order 125"].map(row))}`);
  const missing = await fails("fill", { label: "Select Acme", value: "true", ...now });
  expect(missing).toMatchObject({ code: "not-found", candidates: [{ label: "Select Acme Europe" }] });
  for (const args of [
    { text: "Acme" },
    { text: "Order 12" },
    { text: "Remove", within: "Acme" },
    { text: "Remove", within: "Order 12" },
    { text: "Add", within: "Omar", exact: true },
    { text: "Remove", nth: 5 },
  ])
    expect([args, (await fails("click_element", { ...args, ...now })).code]).toEqual([args, "not-found"]);
  expect(site.all("click")).toEqual([]);

  const exact = await click({ text: "Remove", within: "Omar" });
  expect([exact.got, exact.match]).toEqual(["remove Omar", undefined]);
  expect(await click({ text: "Add", within: "Omar" })).toMatchObject({ got: "add Omar", match: "partial" });
  expect(await click({ text: "Remove", within: "Haddad" })).toMatchObject({
    got: "remove Omar Haddad",
    match: "partial",
  });
  expect((await click({ text: "Remove", nth: 4 })).got).toBe("remove Order 125");
  const tie = await fails("click_element", { text: "Remove" });
  expect(tie.candidates[1].within).toStartWith("Omar |");
  expect(labels(await parse({ within: "Omar" }))).toEqual(["Select Omar", "Omar", "Remove", "Add to cart"]);
});

test("`within` takes groups, dialogs, frames, windows and ids, and a tie names its containers", async () => {
  const group = (name) =>
    `<fieldset><legend>${name}</legend><div><label>Street name <input oninput="report('${name}', value)"></label></div>
     <div><label>Town <input></label></div></fieldset>`;
  site.routes["/framed"] = button("Go", "frame");
  await show(`<title>Orders</title>${group("Billing address")}${group("Shipping address")}
    ${LAYOUTS.table([1, 2].map((number) => [`10${number}`, "Ana", button("Go", number)]))}
    <div role="dialog"><p>Really leave?</p>${button("Go", "dialog")}</div>
    <iframe title="Payment" src="${site.otherOrigin}/framed" height="50"></iframe>`);
  expect(await ok("fill", { label: "Street", within: "Shipping", value: "x" })).toMatchObject({ match: "partial" });
  expect(await site.take("Shipping address")).toBe("x");
  expect((await click({ text: "Go", within: "Really leave" })).got).toBe("dialog");
  expect((await click({ text: "Go", within: "Payment" })).got).toBe("frame");
  expect((await click({ text: "Go", within: "Orders", nth: 2 })).got).toBe("2");
  expect((await click({ text: "Go", within: "102" })).got).toBe("2");
  const tie = await fails("click_element", { text: "Go", within: "Ana" });
  expect([tie.code, ...labels(tie.candidates)]).toEqual(["usage", "101 | Ana | Go", "102 | Ana | Go"]);
  expect((await click({ text: "Go", within: `id:${tie.candidates[1].id}` })).got).toBe("2");
  const { id } = named(await parse(), "101");
  expect((await click({ text: "Go", within: id })).got).toBe("1");
  const { active } = await ok("window_info");
  expect((await click({ text: "Go", within: active.id, nth: 1 })).got).toBe("1");
  expect((await fails("click_element", { id, nth: 1 })).code).toBe("usage");
  const { elements } = await ok("parse_screen", { within: "page", image: false });
  expect(new Set(elements.map(({ source }) => source))).toEqual(new Set(["dom"]));
});

test("a row far down a long table is found, and a number is not found in a longer one", async () => {
  const rows = Array.from({ length: 300 }, (_, at) => [`Order ${at + 100}`, button("Remove", at + 100)]);
  await show(LAYOUTS.table(rows));
  expect((await click({ text: "Remove", within: "Order 390" })).got).toBe("390");
  expect((await ok("wait_for_text", { text: "Order 15", ...now })).found).toBe(false);
});

test("a step waits for its element to come, to be enabled and to be uncovered", async () => {
  await show(`<button onclick="setTimeout(come, 300)">Delete</button><p id="place"></p>
    <div id="veil" style="position: fixed; inset: 0" hidden></div><template id="late">${button("Confirm")}</template>
    <script>function come() {
      place.append(late.content);
      [place.firstChild.disabled, veil.hidden] = [true, false];
      setTimeout(() => (place.firstChild.disabled = false), 300);
      setTimeout(() => (veil.hidden = true), 600);
    }</script>`);
  await ok(
    "batch",
    batch(["click_element", { text: "Delete" }], ["click_element", { text: "Confirm", timeout_ms: 20_000 }]),
  );
  expect(await site.take("click")).toBe("Confirm");
});

test("a step acts neither on the page that is being left, nor on a partial match while the next one loads", async () => {
  const late = `document.body.insertAdjacentHTML("beforeend", ${JSON.stringify(button("Save", "new page"))})`;
  site.routes["/late.js"] = slowly(600, late, "text/javascript");
  site.routes["/next"] = slowly(
    600,
    `<script>report = (name, value) => fetch("/report", { method: "POST", body: JSON.stringify({ name, value }) })</script>
     ${button("Save draft")}<script async src="/late.js"></script>`,
    "text/html",
  );
  await show(`<a href="/next">Next</a>${button("Save", "old page")}`);
  await ok("batch", batch(["click_element", { text: "Next" }], ["click_element", { text: "Save" }]));
  expect(await site.take("click")).toBe("new page");
});

test("a step waits while an app's router fetches the page behind a link", async () => {
  site.routes["/part"] = slowly(600, button("Save", "new page"), "text/html");
  const route = `fetch(href).then((r) => r.text()).then((html) => { history.pushState(0, '', href); shown.innerHTML = html })`;
  await show(`<a href="/part" onclick="${route}; return false">Next</a><p id=shown>${button("Save", "old page")}`);
  await ok("batch", batch(["click_element", { text: "Next" }], ["click_element", { text: "Save" }]));
  expect(await site.take("click")).toBe("new page");
});

test("an entry answers to the line above its description, and not to words that only wrap or are styled", async () => {
  const entry = (who, html, style = "") =>
    `<li><a href="#" style="${style}" onclick="report('click', '${who}')">${html}</a>`;
  await show(`<ul>${entry("bug", "<b>bug</b><div>Something fails</div>")}${entry("idea", "idea<br>Something new")}
    ${entry("wrapped", "<b>Acme</b> Europe", "display: block; width: 40px")}
    ${entry("flex", "<b>Globex</b><span>Asia</span>", "display: flex")}</ul>
    <div role="combobox" aria-label="Set" tabindex="0" onclick="sets.hidden = false">None</div>
    <div role="listbox" id="sets" hidden onclick="previousElementSibling.textContent = event.target.closest('[role]').firstChild.data; hidden = true">
      <div role="option">Basic<br><i>Three labels</i></div><div role="option">Basic plus<br><i>Ten labels</i></div></div>`);
  for (const text of ["bug", "idea"]) expect((await click({ text })).got).toBe(text);
  for (const text of ["Acme", "Globex"])
    expect((await fails("click_element", { text, ...now })).code).toBe("not-found");
  expect(await ok("fill", { label: "Set", value: "Basic" })).toMatchObject({ verified: true, value: "Basic" });
});

test("a radio button, and a checkbox on a line of a list, are options that a part does not stand for", async () => {
  const lines = (type, ...names) => names.map((name) => `<label><input type="${type}"> ${name}</label>`).join("<br>");
  await show(`<p>${lines("radio", "Acme Europe")}</p><div>${lines("checkbox", "Globex Asia", "Hooli")}</div>`);
  for (const label of ["Acme", "Globex"])
    expect((await fails("fill", { label, value: "true", ...now })).code).toBe("not-found");
});

test("fields with no name of their own, and a form's lone checkbox, answer to what a person reads", async () => {
  await show(`<form><div class="field"><label>Name <input></label></div>
    <div class="field"><label><input type="checkbox"> Initialize (adds a README)</label></div></form>
    <p><input type="date"></p>
    <div role="combobox" tabindex="0" onclick="report('click', 'labels')">Labels <i class="icon-gear"></i></div>
    <label><input role="combobox" placeholder="Payee"><ul role="listbox"><li role="option">Acme</ul></label>`);
  expect(await ok("fill", { label: "Initialize", value: "true" })).toMatchObject({ verified: true, match: "partial" });
  expect((await ok("fill", { label: "Date", value: "2026-02-03" })).verified).toBe(true);
  expect((await click({ text: "Labels" })).got).toBe("labels");
  expect(named(await parse(), "Payee").type).toBe("input");
});

test("a label is looked up again when its node is replaced, and is clicked once", async () => {
  await show(`<div id="list" onclick="report('click', event.target.textContent)"></div><script>
    let left = 3;
    const draw = () => (list.innerHTML = "<button>Buy 6x</button><button>Buy 7x</button>");
    draw();
    addEventListener("pointermove", () => left-- > 0 && draw());
  </script>`);
  expect((await click({ text: "Buy 7x", timeout_ms: 20_000 })).got).toBe("Buy 7x");
  expect(site.all("click")).toEqual([]);
});

test.each([
  ["a page", ""],
  ["a rounded card", "overflow: hidden; border-radius: 8px"],
])(
  "on %s that is drawn anew with every frame, a label gets its own row's click, and an id is gone",
  async (_, style) => {
    await show(`<div style="${style}"><table id="list" onclick="report('click', event.target.dataset.who)"></table></div><script>
    let tick = 0;
    const row = (who) => \`<tr><td>\${who}<td width="80">\${tick}<td><button data-who="\${who}">Stop</button>
      <td><button data-who="buy \${who}">Buy \${who}</button>
      <td><input type="checkbox" aria-label="Watch \${who}" data-who="watch \${who}">\`;
    setInterval(() => (tick++, (list.innerHTML = ["Ana", "Omar", "Zoe"].map(row).join(""))), 15);
  </script>`);
    const { got, element } = await click({ text: "Buy Omar" });
    expect(got).toBe("buy Omar");
    expect((await click({ text: "Stop", within: "Zoe" })).got).toBe("Zoe");
    expect((await click({ text: "Stop", nth: 2 })).got).toBe("Omar");
    await ok("fill", { label: "Watch Ana", value: "true" });
    expect(await site.take("click")).toBe("watch Ana");
    expect(await fails("click_element", { id: element })).toMatchObject({ cause: "gone" });
    expect(site.all("click")).toEqual([]);
  },
);

test("a row that takes the place of another as the pointer arrives does not get that one's click", async () => {
  await show(`<table id="list" onclick="report('click')"><tr><td>Omar<td><button>Stop</button></table>
    <script>onpointermove = () => (list.innerHTML = "<tr><td>Anna<td><button>Stop</button>")</script>`);
  await fails("click_element", { text: "Stop", within: "Omar", timeout_ms: 300 });
  expect(site.all("click")).toEqual([]);
});

/** Firefox goes on answering under a synchronous request, so it is frozen by a loop. */
const BUSY = "for (const end = Date.now() + 15_000; Date.now() < end; );";

test("what a frozen page holds is unknown, and never gone", async () => {
  const thaw = Promise.withResolvers();
  site.routes["/hold"] = () => thaw.promise.then(() => new Response(""));
  await show(`<button onclick="setTimeout(hold)">Save</button><div style="height: 3000px"></div><p id="state">Saving</p>
    <script>function hold() {
      const request = new XMLHttpRequest();
      request.open("GET", "/hold", false);
      ${browser.isFirefox ? BUSY : "request.send();"}
      state.textContent = "Done";
    }</script>`);
  await parse();
  try {
    const { changes } = await ok("click_element", { text: "Save", observe: "changes", settle_ms: 100 });
    expect(changes.disappeared).toEqual([]);
    const [wait, found, listed] = await Promise.all([
      ok("wait_for_text", { text: "Saving", appear: false, ...now }),
      fails("click_element", { text: "Saving", ...now }),
      fails("parse_screen", { within: "Saving", image: false }),
    ]);
    expect(listed.cause).toBe("unknown");
    expect(wait).toMatchObject({ timed_out: true, unknown: true });
    expect(found).toMatchObject({ cause: "unknown", warnings: [expect.stringContaining("frozen")] });
  } finally {
    thaw.resolve();
  }
  expect((await ok("wait_for_text", { text: "Saving", appear: false, timeout_ms: 20_000 })).timed_out).toBe(false);
});
