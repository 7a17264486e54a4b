// Records in lists that are no table, and text that is hidden but not gone. targets.test.ts has the usual layouts.
import { expect, test } from "bun:test";
import { useBrowser } from "./setup.ts";

const { ok, fails, show, site } = useBrowser();
const now = { timeout_ms: 0 };
const each = (entry) => ["Acme Europe", "Anna", "Omar"].map(entry).join("");
const button = (label, who = label) => `<button onclick="report('click', '${who}')">${label}</button>`;
const box = (name) => `<input type=checkbox aria-label="Select ${name}" onclick="report('click')">`;
const far = `<div style="height: 3000px"></div>`;

test.each([
  ["Acme", each((name) => `<div style="cursor: pointer">${name}</div>`)],
  ["Acme", each((name, at) => `<input type=checkbox id=c${at}><label for=c${at}>${name}</label><br>`)],
  ["Acme", `<div role=tablist>${each((name) => `<div role=tab>${name}</div>`)}</div>`],
  ["Ann", `<ul>${each((name, at) => `<li><a href=#>#${at} ${name}</a>`)}</ul>`],
  ["Select Acme", `<div>${box("Acme Europe")}<span>Acme Europe</span></div>`],
  ["Pay for Ann", `<table>${each((name) => `<tr><td>${name}<td>${button(`Pay for ${name} now`)}`)}</table>`],
])("%j does not stand for a longer name, in layout %#", async (text, html) => {
  await show(html);
  expect(await fails("click_element", { text, ...now })).toMatchObject({
    code: "not-found",
    candidates: expect.any(Array),
  });
});

test("a command's first words still stand for it, and an option's do not with `exact`", async () => {
  await show(`${button("Accept All Cookies")}<p><label>First Name <input></label>
    <select aria-label=Client><option>None<option>11 - Acme Europe</select>`);
  await ok("click_element", { text: "Accept All" });
  await site.take("click");
  expect((await ok("fill", { label: "First", value: "Ana" })).verified).toBe(true);
  await fails("fill", { label: "Client", value: "Acme", ...now });
  await fails("fill", { label: "Client", value: "Europe", exact: true, ...now });
});

const remove = (name) => button("Remove", name);
const link = (name) => `<a href=#>${name}</a>`;
test.each([
  ["a grid", `<div style="display: grid; grid: auto / 9em 9em">${each((n) => `<span>${n}</span>${remove(n)}`)}</div>`],
  ["a list of terms", `<dl>${each((n) => `<dt>${n}<dd>${remove(n)}`)}</dl>`],
  ["cards with a body", each((n) => `<div class=card><div><h5>${n}</h5>${link("More")}</div><p>${remove(n)}</div>`)],
  ["a cell with a card", `<table>${each((n) => `<tr><td><div class=item>${link(n)} ★</div><td>${remove(n)}`)}</table>`],
  ["a tree", `<ul><li>Omar ${remove("Omar")}<ul><li>Anna ${remove("Anna")}</ul></ul>`],
])("`within` means the whole record, and no other, in %s", async (_, html) => {
  await show(html);
  await ok("click_element", { text: "Remove", within: "Omar" });
  expect(await site.take("click")).toBe("Omar");
});

test("a line of a grid that lacks the button does not get that of the next", async () => {
  await show(`<section><h2>Users</h2><div style="display: grid; grid: auto / 9em 9em">
    <span>Omar</span><span>owner</span><span>Anna</span>${remove("Anna")}</div></section>`);
  await fails("click_element", { text: "Remove", within: "Omar", ...now });
});

test("a node that is given to another record as the pointer arrives gets no click", async () => {
  await show(`<table onclick="report('click')"><tr><td id=who>Omar<td><button onpointerenter="who.innerText = 'Anna'">Stop</button>
    <tr><td><button onpointerenter="innerText = 'Delete Anna'">Delete Zoe</button></table>
    <button onpointerenter="innerText = 'Unfollow'" onclick="report('click', 'follow')">Following</button>`);
  await fails("click_element", { text: "Stop", within: "Omar", ...now });
  await fails("click_element", { text: "Delete Zoe", ...now });
  await ok("click_element", { text: "Following" });
  expect(await site.take("click")).toBe("follow");
});

test("text is found under a bar, out of view in pieces, in a long value, a closed root and a far frame", async () => {
  site.routes["/framed"] = "<p>Card declined</p>";
  await show(`<div style="position: fixed; inset: 0 0 auto; height: 60px; background: grey"></div><p>Saving</p>
    <p style="margin-top: 90px"><textarea>${"lorem ".repeat(80)} needle</textarea>${far}
    <p>Order ${link("12")} has failed</p><div id=host></div><iframe src="${site.otherOrigin}/framed"></iframe>
    <script>host.attachShadow({ mode: "closed" }).innerHTML = "Hidden away"</script>`);
  for (const text of ["Saving", "needle", "Order 12 has failed", "Hidden away", "Card declined"])
    expect([text, (await ok("wait_for_text", { text, ...now })).found]).toEqual([text, true]);
});

test("text under a backdrop has not gone, and what a loading frame holds is unknown", async () => {
  const { promise: answered, resolve } = Promise.withResolvers();
  site.routes["/held"] = () => answered;
  await show(`<p>Importing</p><div style="position: fixed; inset: 0; background: #0006">
    <button onclick="this.after(Object.assign(document.createElement('iframe'), { src: '/held' }))">Pay</button></div>`);
  const gone = (text) => ok("wait_for_text", { text, appear: false, ...now });
  expect(await gone("Importing")).toMatchObject({ timed_out: true, warnings: [expect.stringContaining("covers")] });
  await ok("click_element", { text: "Pay" });
  const waited = await gone("Declined");
  resolve(new Response("Declined"));
  expect(waited).toMatchObject({ timed_out: true, unknown: true });
});

test("a step waits for a button that fades in and an option that follows a choice, and heeds drawn disabling", async () => {
  await show(`<select aria-label=Country onchange="setTimeout(() => town.add(new Option('Lyon')), 400)"><option>-<option>France</select>
    <select id=town aria-label=Town><option>-</select><div class="btn disabled" style="cursor: not-allowed" onclick="0">Send</div>
    ${far}<div id=late style="opacity: 0">${button("Subscribe")}</div>
    <script>new IntersectionObserver(([seen]) => (late.style.opacity = +seen.isIntersecting)).observe(late)</script>`);
  await ok("fill", { label: "Country", value: "France" });
  expect((await ok("fill", { label: "Town", value: "Lyon", timeout_ms: 20_000 })).verified).toBe(true);
  expect((await fails("click_element", { text: "Send", ...now })).cause).toBe("disabled");
  await ok("click_element", { text: "Subscribe" });
  await site.take("click");
});
