import { expect, test } from "bun:test";
import { join } from "node:path";
import { homeWithoutHost } from "../support/front-end.ts";
import { eventually, ROOT, UNDER_DENO } from "../support/glovebox.ts";
import { labels, named, useBrowser } from "./setup.ts";

const { ok, fails, show, parse, site, home, isFirefox } = useBrowser();

/** Runs a command with the debug log on, and returns its result and that log. */
async function debugged(...args) {
  const { stdout, stderr } = await home.cli([...args, "--json"], { GLOVEBOX_DEBUG: "1" });
  return { result: JSON.parse(stdout), log: stderr };
}

/** The DevTools commands that went to the page between the search for the field and the end of the guest's `fill`. */
function pageCalls(log) {
  const during = log.slice(log.lastIndexOf("supervisor: guest scan"), log.indexOf("supervisor: guest fill"));
  const calls = [...during.matchAll(/guest: (?:devtools page |bidi (?=script))(.*?) [\d.]+ ms/g)].map(
    ([, call]) => call,
  );
  // Cookies are saved by a timer that the page's load has set, whether or not a fill is under way.
  return calls.filter((call) => call !== "Storage.clearDataForOrigin");
}

const FIELDS = `<p><label>Name <input name=name value=old></label><p><label><input type=checkbox name=news> News</label>
  <p><label>Fruit <select name=fruit><option>Apple<option>Fig<option>Pear</select></label>`;

test.each([
  ["in view", FIELDS],
  ["out of view", FIELDS.replaceAll("<p>", "<p style='margin-top:2000px'>")],
])("a fill of a field that is %s takes at most five calls to the page", async (_, fields) => {
  await show(`<link rel=icon href="data:,"><form>${fields}</form>`);
  // A new browser builds its own tree a moment after it is first asked for. That says where the page lies.
  await eventually(async () => (await ok("parse_screen")).elements.some(({ source }) => source === "atspi"));
  for (const [label, value] of Object.entries({ Name: "hunter2", News: "true", Fruit: "Pear" })) {
    const { result, log } = await debugged("fill", "--label", label, "--value", value);
    expect(result).toMatchObject({ verified: true, value });
    const calls = pageCalls(log);
    expect(calls).toContain(`${isFirefox ? "script.callFunction" : "Runtime.callFunctionOn"} startFill`);
    expect(calls.slice(5)).toEqual([]);
    expect(log).not.toContain("hunter2");
  }
  const sent = await ok("browser", { action: "eval", js: "Object.fromEntries(new FormData(document.forms[0]))" });
  expect(sent.result).toEqual({ name: "hunter2", news: "on", fruit: "Pear" });
});

test("a fill is right although the page's size has changed since it was listed", async () => {
  await show(`<p style="margin:200px 300px"><input aria-label=City onchange="report('city', this.value)">`);
  const { id } = named(await parse(), "City");
  await ok("press_keys", { keys: "ctrl+plus", observe: "screenshot" });
  try {
    expect(await ok("fill", { id, value: "Bled", submit: true })).toMatchObject({ verified: true });
    expect(await site.take("city")).toBe("Bled");
  } finally {
    await ok("press_keys", { keys: "ctrl+0", observe: "screenshot" });
  }
});

test("a dialog before a field is set is a refusal, and one after it leaves the fill unverified", async () => {
  await show(`<input aria-label=Code onclick="alert('first')" onkeydown="report('key')">
    <input type=checkbox aria-label=Agree onchange="alert('after')">`);
  expect((await fails("fill", { label: "Code", value: "1" })).error).toContain("dialog is blocking");
  await ok("browser", { action: "dialog" });
  const agreed = await ok("fill", { label: "Agree", value: "true" });
  expect(agreed.verified).toBe(null);
  expect(agreed.warnings.join()).toContain("could not be read back");
  await ok("browser", { action: "dialog" });
  expect(site.all("key")).toEqual([]);
});

test("a date whose change opens a dialog has been set, and is not reported as refused", async () => {
  await show(`<input type=date aria-label=Day onchange="alert(this.value)">`);
  for (const value of ["2026-03-01", "2026-03-02", "2026-03-03"]) {
    const filled = await ok("fill", { label: "Day", value });
    expect(filled).toMatchObject({ verified: null, dialog: { message: value } });
    expect(filled.warnings.join()).toContain("could not be read back: an alert dialog");
    await ok("browser", { action: "dialog" });
  }
});

test("nothing is typed where a click's own listener takes the focus away", async () => {
  await show(`<input aria-label=Code onclick="other.focus()"><input id=other aria-label=Other>`);
  expect((await fails("fill", { label: "Code", value: "1" })).error).toContain("did not take the focus");
  expect((await ok("browser", { action: "eval", js: "other.value" })).result).toBe("");
});

test("a declared name follows the standard, but holds no field's value", async () => {
  await show(`<div id=glovebox></div>
    <p><span id=a>Ship<br>to</span> <span id=b hidden>home</span> <input aria-labelledby="a b">
    <p><span id=c><svg aria-label=Search width=9 height=9></svg></span><input aria-labelledby=c>
    <p><label><i aria-label=Filter></i><input></label>
    <p><label>Email <b aria-hidden=true>(work)</b> <input></label>
    <p><span id=d>Keep <input autocomplete=new-password aria-label=Key value=hunter2> safe</span><input type=checkbox aria-labelledby=d>
    <p><input id=e autocomplete=current-password aria-label=Word value=hunter2><input type=checkbox aria-labelledby="e f"><b id=f>Show</b>`);
  const controls = (await parse()).filter(({ interactive }) => interactive);
  expect(labels(controls).sort()).toEqual(
    ["Ship to home", "Search", "Filter", "Email (work)", "Key", "Keep safe", "Word", "Show"].sort(),
  );
  expect(JSON.stringify(controls)).not.toContain("hunter2");
});

test("an error of the listener probe reaches the debug log, and not the page", async () => {
  await show(`<script>onerror = onunhandledrejection = () => report("error");
    jQuery = { _data() { throw new Error("broken library"); } }</script><div>Plain</div><button>Go</button>`);
  const { result, log } = await debugged("parse-screen", "--source", "a11y");
  expect(labels(result.elements)).toContain("Go");
  expect(log).toContain("dropped an error while probing for listeners: Error: broken library");
  await ok("browser", { action: "eval", js: `report("flushed")` });
  await site.take("flushed");
  expect(site.all("error")).toEqual([]);
});

test.each([
  ["Bun", "display", [process.execPath, join(ROOT, "src/main.ts")]],
  ["Deno", "sandbox", UNDER_DENO],
])(
  "from source under %s, with isolation %s, the page code is bundled, fills a field and loads axe-core",
  async (_, isolation, command) => {
    const other = homeWithoutHost({ DENO_NO_UPDATE_CHECK: "1", GLOVEBOX_ISOLATION: isolation });
    try {
      const server = await other.serve({ GLOVEBOX_TOOLS: "desktop,devtools" }, command);
      await server.ok("launch_app", { command: "chromium data:text/html,%3Cinput%20id=city%20aria-label=City%3E" });
      expect((await server.ok("fill", { label: "City", value: "Bled" })).verified).toBe(true);
      expect((await server.ok("browser", { action: "eval", js: "[city.value]" })).result).toEqual(["Bled"]);
      expect((await server.ok("browser_audit")).accessibility.map(({ rule }) => rule)).toContain("document-title");
    } finally {
      await other.close();
    }
  },
);
