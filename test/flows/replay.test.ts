import { afterAll, beforeAll, beforeEach, expect, test } from "bun:test";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, makeHome } from "../support/glovebox.ts";
import { setSecret } from "../support/secrets.ts";
import { doJob, HALTING, PASSWORD, SURVIVED, serveShop } from "./shop.ts";

const home = makeHome({ GLOVEBOX_TOOLS: "desktop,flows" });
const shop = serveShop();
const folder = join(home.env.GLOVEBOX_HOME, "flows");
const params = { password: PASSWORD };
let agent, ok, fails, instance, saved;

/** A copy of the saved flow, changed. */
function variant(name, change) {
  writeFileSync(join(folder, `${name}.yaml`), change(saved.flow));
  return name;
}
/** The two steps at which these tests halt give up at once. */
const impatient = (text) => text.replace(/(column: name|ticket") }/g, "$1, timeout_ms: 0 }");
const impatientToFind = (text) => text.replace("column: name }", "column: name, timeout_ms: 0 }");

beforeAll(async () => {
  agent = await home.serve();
  ({ ok, fails } = agent);
  instance = await doJob(agent, shop);
  await agent.fails("click_element", { text: "No such thing", timeout_ms: 0 });
  await eventually(() => shop.removed.length);
  saved = await ok("save_flow", { name: "remove", params: { who: "Omar" } });
}, 60_000);
beforeEach(() => shop.reset());
afterAll(async () => {
  await home.close();
  shop.close();
});

test("a flow names each target and what it changed, and holds no id, point or password", async () => {
  expect(readFileSync(saved.path, "utf8")).toBe(`version: 1
params:
  who: Omar
  password: { required: true }
launch: { command: chromium, size: 1440x900 }
steps:
  - browser: { action: navigate, url: ${shop.origin} }
  - fill: { label: User, type: input, value: admin }
  - fill: { label: Password, type: input, value: "{{password}}", submit: true }
  - wait_for_text: { text: All customers }
  - click_element: { text: Remove, type: button, within: "{{who}}", column: name }
    expect: { text: "Remove {{who}}?" }
  - fill: { label: Tell them, type: checkbox, within: "Remove {{who}}?", value: "true" }
  - click_element: { text: Confirm, type: button, within: "Remove {{who}}?" }
    expect: { text: "{{who}} was removed, ticket" }
`);
  expect((await ok("list_flows")).flows).toEqual([
    { name: "remove", params: { who: "Omar", password: null }, required: ["password"], steps: 7 },
  ]);
  const logs = readdirSync(join(home.env.GLOVEBOX_HOME, "logs"), { recursive: true, withFileTypes: true });
  for (const file of logs.filter((entry) => entry.isFile()))
    expect(readFileSync(join(file.parentPath, file.name), "utf8")).not.toContain("s3cret");
});

test("saving refuses to lose a flow, or to keep a parameter that does nothing", async () => {
  expect((await fails("save_flow", { name: "remove" })).fix).toContain("overwrite");
  expect((await fails("save_flow", { name: "other", params: { who: "Omr" } })).error).toContain("who");
  expect((await fails("save_flow", { name: "../other" })).code).toBe("usage");
  expect((await fails("save_flow", { name: "other", last: 99 })).error).toContain("steps 1 to 7");
  expect(await ok("save_flow", { name: "tail", first: -2 })).toMatchObject({ steps: 2, remembered: 7, required: [] });
});

test("a run has an instance of its own, takes other values, and reads values out", async () => {
  const name = variant("reading", (text) => `${text}  - read: "ticket {{number}}"\n`);
  const result = await ok("run_flow", { name, params: { ...params, who: "Müller, Jörg" } });
  expect(result).toMatchObject({ status: "done", outputs: { number: "101" } });
  expect(shop.removed).toEqual(["Müller, Jörg"]);
  expect(result.instance).not.toBe(instance);
  expect((await ok("list_instances")).count).toBe(1);
  expect((await ok("get_screen_size")).instance).toBe(instance);
});

test.each(Object.entries(SURVIVED))("a run comes through %s", async (_, drift) => {
  shop.reset(drift);
  await ok("run_flow", { name: "remove", params, instance });
  expect(shop.removed).toEqual(["Omar"]);
});

test.each(Object.entries(HALTING))("a run halts at %s", async (_, drift) => {
  shop.reset(drift);
  const name = variant("impatient", impatient);
  const halt = await fails("run_flow", { name, params, instance });
  expect(halt).toMatchObject({ status: "halted", step: drift.failing ? 7 : 5, acted: Boolean(drift.failing) });
  expect(shop.removed).toEqual([]);
});

test("a halt shows what is there, and its mend is offered as a diff", async () => {
  shop.reset({ remove: "Delete" });
  const name = variant("mended", (text) =>
    impatientToFind(text.replace("  - click_element", "  # The row's button\n$&")),
  );
  const halt = await fails("run_flow", { name, params: { ...params, who: "Li Wei" } });
  expect(halt).toMatchObject({ line: 12, expected: { click_element: { text: "Remove", within: "{{who}}" } } });
  expect(halt.elements.join("\n")).toContain("button Delete");
  expect(halt.image.toString("latin1", 1, 4)).toBe("PNG");

  // Another server goes on, and the mend does a later step too.
  const other = await home.serve();
  await other.ok("click_element", { instance: halt.instance, text: "Delete", within: "Li Wei" });
  await other.ok("click_element", { instance: halt.instance, text: "Tell them" });
  const before = readFileSync(join(folder, `${name}.yaml`), "utf8");
  const { diff } = await other.ok("run_flow", { name, instance: halt.instance, resume: true });
  expect(shop.removed).toEqual(["Li Wei"]);
  expect(diff.split("\n").filter((line) => /^[+-] /.test(line))).toEqual([
    '-  - click_element: { text: Remove, type: button, within: "{{who}}", column: name, timeout_ms: 0 }',
    '+  - click_element: { text: Delete, type: button, within: "{{who}}", column: name }',
  ]);
  expect(readFileSync(join(folder, `${name}.yaml`), "utf8")).toBe(before);
  expect((await ok("list_instances")).count).toBe(1);

  expect((await ok("save_flow", { name, mend: true })).flow).toContain("# The row's button");
  await ok("run_flow", { name, params, instance });
  expect(shop.removed).toEqual(["Li Wei", "Omar"]);
});

test("a step whose check came late is not done again on resuming", async () => {
  const answer = Promise.withResolvers();
  shop.hold = () => answer.promise;
  const name = variant("impatient", impatient);
  expect(await fails("run_flow", { name, params, instance })).toMatchObject({ step: 7, acted: true });
  answer.resolve();
  await eventually(async () => (await ok("parse_screen", { query: "was removed", image: false })).count);
  expect((await ok("run_flow", { name, instance, resume: true })).diff).toBeUndefined();
  expect(shop.removed).toEqual(["Omar"]);
  expect((await fails("run_flow", { name, instance, resume: true })).error).toContain("has not halted");
});

test("a mend that only clears the way does not stand for the step", async () => {
  shop.reset({
    banner: `<div style="position: fixed; inset: 0"><button onclick="parentNode.remove()">Accept</button></div>`,
  });
  const name = variant("covered", (text) => impatientToFind(text).replace('?" }\n', '?", timeout_ms: 0 }\n'));
  const resume = { name, instance, resume: true };
  expect(await fails("run_flow", { name, params, instance })).toMatchObject({ step: 5, cause: "covered" });
  await ok("click_element", { text: "Accept" });
  expect((await fails("run_flow", resume)).error).toContain('"Remove Omar?" did not appear');

  const patient = variant("covered", impatientToFind);
  await fails("run_flow", { name: patient, params, instance });
  await ok("click_element", { text: "Accept" });
  const { diff } = await ok("run_flow", { ...resume, from_step: 5 });
  expect(diff.match(/^[+-] .*/gm)[0]).toBe("+  - click_element: { text: Accept, type: button }");
  expect(shop.removed).toEqual(["Omar"]);
});

test("a long run is polled, and can be cancelled", async () => {
  const answer = Promise.withResolvers();
  shop.hold = () => answer.promise;
  const { run, status } = await ok("run_flow", { name: "remove", params, instance, wait_ms: 0 });
  expect(status).toBe("running");
  await eventually(() => shop.removed.length);
  expect(await ok("run_flow", { run, wait_ms: 0 })).toMatchObject({ status: "running", step: 7, steps: 7 });
  answer.resolve();
  expect((await ok("run_flow", { run })).status).toBe("done");

  const name = variant("endless", (text) => `${text.split("  - fill")[0]}  - wait_for_text: { text: Never }\n`);
  const second = await ok("run_flow", { name, params, instance, wait_ms: 0 });
  expect((await fails("run_flow", { run: second.run, cancel: true })).status).toBe("cancelled");
});

test("a secret is saved by its name, and a password that was typed as keys is not saved", async () => {
  await setSecret(home, "shop", PASSWORD, "--for", shop.origin);
  await ok("browser", { action: "navigate", url: shop.origin });
  await ok("click_element", { text: "Password" });
  await ok("type_text", { text: "typed as keys" });
  await ok("fill", { label: "Password", secret: "shop", submit: true });
  const { flow, required } = await ok("save_flow", { name: "login", first: -4 });
  expect(flow).toContain("fill: { label: Password, type: input, secret: shop, submit: true }");
  expect([flow.includes("as keys"), required]).toEqual([false, ["password"]]);
  await ok("run_flow", { name: "login", params: { password: "other keys" }, instance });
  expect((await ok("window_info")).active.title).toContain("Customers");
});

test.each([
  ["click_element: { text: Remove,", "click_elemnt: { text: Remove,", 11, "Did you mean click_element?"],
  ["text: Confirm,", "id: 7,", 14, "takes no `id`"],
  ["type: checkbox", "type: tickbox", 13, "no type"],
  ['value: "true"', "value: {{who}}", 13, "in quotes"],
  ['value: "true"', 'value: "{{whom}}"', 13, "{{whom}} is no parameter"],
  ["submit: true", "submit: perhaps", 9, "`submit`"],
  ["submit: true", "colour: red", 9, '"colour"'],
  ['    expect: { text: "Remove', '    expekt: { text: "Remove', 12, "Did you mean expect?"],
  ["  - wait_for_text", "\t- wait_for_text", 10, "YAML"],
  ["version: 1", "version: 2", 1, "Upgrade"],
  ["text: All customers", `text: ${"[".repeat(50_000)}`, 10, "nested"],
])("a malformed flow is refused with its line, before anything is done: %#", async (good, bad, line, words) => {
  const name = variant("malformed", (text) => text.replace(good, bad));
  const result = await fails("run_flow", { name, params });
  expect(result).toMatchObject({ code: "usage", line, instance: null });
  expect(result.error + result.fix).toContain(words);
});

test("a required parameter must be given, an unknown one is refused, and only a shell names a file", async () => {
  expect((await fails("run_flow", { name: "remove" })).error).toContain("needs a value for password");
  expect((await fails("run_flow", { name: "remove", params: { ...params, whom: "Ana" } })).fix).toContain("who");
  expect((await fails("run_flow", { name: saved.path, params })).code).toBe("usage");
});
