// A small app with a login and a list of customers, which can drift as real apps do between a recording and a replay.
import { serveSite } from "../support/site.ts";

export const PASSWORD = "s3cret pass&word";
const CUSTOMERS = [
  { name: "Ana Novak", city: "Paris", manager: "Eva Kos" },
  { name: "Omar", city: "Cairo", manager: "Eva Kos" },
  { name: "Li Wei", city: "Rome", manager: "Jan Zupan" },
  { name: "Müller, Jörg", city: "Köln", manager: "Jan Zupan" },
];

const html = (body, headers = {}) =>
  new Response(`<!doctype html><meta charset="utf-8">${body}`, {
    headers: { "content-type": "text/html", ...headers },
  });
const escaped = Bun.escapeHTML;

function loginPage({ moved }) {
  const fields = [
    `<p><label>User <input name="user" id="${Math.random()}"></label>`,
    '<p><label>Password <input name="password" type="password"></label>',
  ];
  return `<title>Log in</title><form method="post" action="/list">${(moved ? fields.reverse() : fields).join("")}<button>Log in</button></form>`;
}

function listPage(customers, drift) {
  const {
    remove = "Remove",
    confirm = "Confirm",
    cards,
    columns = ["name", "city", "manager"],
    banner = "",
    lateMs = 0,
  } = drift;
  const button = ({ name }) =>
    `<button class="c${Math.random()}" ${drift.disabled ? "disabled" : ""} data-name="${escaped(name)}" onclick="ask(dataset.name)">${remove}</button>`;
  const list = cards
    ? customers
        .map((one) => `<div class="card">${button(one)}<h3>${escaped(one.name)}</h3><p>${one.city}</p></div>`)
        .join("")
    : `<table><tr>${columns.map((column) => `<th>${column}`).join("")}<th></tr>${customers
        .map((one) => `<tr>${columns.map((column) => `<td>${escaped(one[column])}`).join("")}<td>${button(one)}</tr>`)
        .join("")}</table>`;
  return `<title>Customers</title>${banner}<p role="status" id="said"></p><main></main>
    <dialog><h2></h2><label><input type="checkbox" ${drift.ticked ? "checked" : ""}> Tell them</label>
      <button onclick="send()">${confirm}</button></dialog><script>
    setTimeout(() => (document.querySelector("main").innerHTML = ${JSON.stringify(`<h1>All customers</h1>${list}`)}), ${lateMs});
    const dialog = document.querySelector("dialog");
    function ask(name) {
      dialog.querySelector("h2").textContent = "Remove " + (dialog.dataset.name = name) + "?";
      dialog.showModal();
    }
    async function send() {
      dialog.close();
      const body = JSON.stringify({ name: dialog.dataset.name, told: dialog.querySelector("input").checked });
      said.textContent = await (await fetch("/remove", { method: "POST", body })).text();
    }</script>`;
}

/** `removed` is the witness. `drift` changes the pages, and `drift.customers` the records. */
export function serveShop() {
  const shop = { drift: {}, removed: [], hold: undefined };
  const site = serveSite({
    "/": () => html(loginPage(shop.drift)),
    async "/list"(request) {
      if ((await request.formData()).get("password") !== PASSWORD) return html("<p>The password is wrong");
      const { customers = (all) => all } = shop.drift;
      return html(listPage(customers(CUSTOMERS), shop.drift));
    },
    async "/remove"(request) {
      const { name, told } = await request.json();
      if (shop.drift.failing) return new Response("Something went wrong", { status: 500 });
      const ticket = shop.removed.push(told ? name : `${name}, untold`) + 100;
      await shop.hold?.(name);
      return new Response(`${name} was removed, ticket ${ticket}`);
    },
  });
  return Object.assign(shop, {
    origin: site.origin,
    close: site.close,
    reset: (drift = {}) => Object.assign(shop, { drift, removed: [], hold: undefined }),
  });
}

const others = Array.from({ length: 80 }, (_, at) => ({ name: `Customer ${at}`, city: "Oslo", manager: "Eva Kos" }));
const renamed = (name) => (all) => all.map((one) => (one.name === "Omar" ? { ...one, name } : one));
const withoutOmar = (all) => all.filter(({ name }) => name !== "Omar");

/** Changes that a replay for Omar should come through. */
export const SURVIVED = {
  "fields and rows in another order": { moved: true, customers: (all) => all.toReversed() },
  "columns in another order": { columns: ["manager", "city", "name"] },
  "cards in place of a table": { cards: true },
  "a row that is scrolled away": { customers: (all) => [...others, ...all] },
  "a list that comes late": { lateMs: 700 },
  "a bar that is fixed over the page": {
    banner:
      '<div style="position: fixed; inset: auto 0 0; height: 300px; background: tan">Sale</div><style>table { margin: 500px 0 }</style>',
  },
  "a look-alike beside the record": { customers: (all) => [{ ...all[0], name: "Omar Jr" }, ...all] },
  "the record's name in another column too": { customers: (all) => [{ ...all[0], manager: "Omar" }, ...all.slice(1)] },
  "a checkbox that is already ticked": { ticked: true },
};

/** Changes at which it must halt, with nobody removed. */
export const HALTING = {
  "a removed record": { customers: withoutOmar },
  "only another record left": { customers: (all) => all.slice(0, 1) },
  "a look-alike in the record's place": { customers: renamed("Omar Jr") },
  "a look-alike that ends the same": { customers: renamed("Abu Omar") },
  "the record's name only in another column": {
    customers: (all) => withoutOmar(all).map((one, at) => (at ? one : { ...one, manager: "Omar" })),
  },
  "two records of that name": { customers: (all) => [...all, ...others, all[1]] },
  "a renamed button": { remove: "Remove all" },
  "a disabled button": { disabled: true },
  "a server that fails": { failing: true },
};

/** Removes Omar as an agent would, by ids where it has parsed. */
export async function doJob({ ok }, shop) {
  const { instance } = await ok("browser", { action: "navigate", url: shop.origin });
  await ok("fill", { label: "User", value: "admin" });
  await ok("fill", { label: "Password", value: PASSWORD, submit: true });
  await ok("wait_for_text", { text: "All customers" });
  const { elements } = await ok("parse_screen", { image: false, within: "Omar" });
  await ok("click_element", { id: elements.find(({ type }) => type === "button").id });
  await ok("click_element", { text: "Tell them" });
  const [x, y] = (await ok("parse_screen", { image: false, query: "Confirm" })).elements[0].center;
  await ok("click", { x, y });
  return instance;
}
