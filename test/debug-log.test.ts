import { expect, test } from "bun:test";
import { readdirSync, readFileSync, renameSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { PacketReader } from "../src/protocol/framing.ts";
import { useBrowser } from "./grounding/setup.ts";

const it = useBrowser();
const state = it.home.env.GLOVEBOX_HOME;
const instanceLog = () => readFileSync(join(state, "logs", `${it.launched.instance}.log`), "utf8");

/** Stands between the supervisor and its callers, and lists the methods that they call. */
async function tapSupervisor() {
  const folder = readdirSync(join(state, "run")).find((name) => name.startsWith(`${it.launched.instance}-`));
  const path = join(state, "run", folder, "supervisor");
  const [real, tap] = [`${path}-real`, `${path}-tap`];
  const methods = [];
  const server = createServer((caller) => {
    const [reader, supervisor] = [new PacketReader(), connect(real)];
    caller.on("data", (bytes) => methods.push(...[...reader.read(bytes)].flatMap(({ body }) => body.method ?? [])));
    caller.pipe(supervisor).pipe(caller);
    for (const socket of [caller, supervisor]) socket.on("error", () => socket.destroy());
  });
  await new Promise((resolve) => server.listen(tap, resolve));
  renameSync(path, real);
  renameSync(tap, path);
  return {
    /** A call that waits for more than a second checks meanwhile, with `hello`, that the supervisor is not frozen. */
    take: () => methods.splice(0).filter((method, at) => at === 0 || method !== "hello"),
    [Symbol.dispose]() {
      renameSync(real, path);
      server.close();
    },
  };
}

test("click_element calls the supervisor three times, however it finds its element and whatever it observes", async () => {
  await it.show(`<button onclick="report('clicked'); this.after(' More')">Save</button>
    <canvas width="400" height="80" onclick="report('clicked')"></canvas>
    <script>const pen = document.querySelector("canvas").getContext("2d"); pen.font = "30px sans-serif"; pen.fillText("Painted", 20, 50)</script>`);
  const listed = await it.parse();
  const ids = ["Save", "Painted"].map((label) => listed.find((element) => element.label === label).id);
  using tap = await tapSupervisor();
  const { instance } = it.launched;
  for (const target of [{ text: "Save" }, { text: "Painted" }, ...ids.map((id) => ({ id }))]) {
    for (const observe of ["none", "changes", "screenshot", "parse"]) {
      // A new client each time, which has seen nothing yet.
      const flags = Object.entries({ ...target, observe, instance }).map(([name, value]) => `--${name}=${value}`);
      const { stdout } = await it.home.cli(["click-element", "--json", ...flags]);
      expect(JSON.parse(stdout)).toMatchObject({ ok: true, ...(observe !== "none" && { observed: observe }) });
      await it.site.take("clicked");
      expect(tap.take()).toEqual(["begin", "act", "finish"]);
    }
  }
});

test("GLOVEBOX_DEBUG writes a call's stages to stderr and the instance's log, without typed text, and only while set", async () => {
  await it.show(`<label>Name <input></label><label>Fruit <select><option>Pear</select></label>`);
  const debugged = (...args) => it.home.cli(args, { GLOVEBOX_DEBUG: "1" });
  const runs = [
    await debugged("fill", "--label", "Name", "--value", "hunter2", "--json"),
    await debugged("type-text", "hunter2", "--json"),
    await debugged("fill", "--label", "Fruit", "--value", "hunter2", "--json"),
  ];
  expect(runs.map(({ stdout }) => JSON.parse(stdout).ok)).toEqual([true, true, false]);
  for (const text of [runs.map(({ stderr }) => stderr).join(""), instanceLog()]) {
    expect(text).toMatch(/front end: fill value=\(7 characters\) label="Name" ok \d+ ms/);
    expect(text).toMatch(/front end: supervisor act [\d.]+ ms/);
    expect(text).toMatch(/supervisor: guest scan [\d.]+ ms/);
    expect(text).toMatch(/supervisor: guest fill failed [\d.]+ ms/);
    expect(text).toMatch(/ guest: /);
    expect(text).not.toContain("hunter2");
  }
  await it.ok("get_screen_size");
  const before = instanceLog().match(/glovebox debug/g).length;
  expect((await it.home.cli(["type-text", "more"])).stderr).toBe("");
  expect(instanceLog().match(/glovebox debug/g).length).toBe(before);
});

test("an error that no caller hears of is in the debug log", async () => {
  const path = join(state, "logs", `${it.launched.instance}.runs`, "1", "steps.jsonl");
  await Bun.write(path, `{"version":1,"action":"cut\n${readFileSync(path, "utf8")}`);
  const { code, stderr } = await it.home.cli(["log", String(it.launched.instance)], { GLOVEBOX_DEBUG: "1" });
  expect(code).toBe(0);
  expect(stderr).toContain("dropped an error while reading a line of the action log");
});
