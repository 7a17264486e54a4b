import { afterAll, beforeAll, expect, setDefaultTimeout, test } from "bun:test";
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import { connect, GloveboxError } from "../library/index.js";
import { TOOLSETS } from "../src/tools/catalog.ts";
import { BINARY, makeHome, ROOT, run } from "./support/glovebox.ts";
import { compileConsumer, RUNTIMES, runConsumer } from "./support/library.ts";
import { serveSite } from "./support/site.ts";

setDefaultTimeout(120_000);
const home = makeHome();
const options = { executable: BINARY, env: home.env };
const installed = join(home.folder, "node_modules/glovebox");
beforeAll(async () => {
  // What a tarball holds. test/trials/installs.trial.ts packs and installs real ones.
  mkdirSync(join(installed, "dist"), { recursive: true });
  for (const file of ["package.json", "library/index.js", "build/launch.sh"])
    cpSync(join(ROOT, file), join(installed, file));
  symlinkSync(BINARY, join(installed, "dist/glovebox"));
  await $`${process.execPath} ${ROOT}/build/library-types.ts ${installed}/dist/library.d.ts`;
  writeFileSync(join(home.folder, "package.json"), "{}");
});
afterAll(() => home.close());

test("a wrong argument fails tsc in a project with no other package", () => compileConsumer(home.folder));

for (const runtime of Object.keys(RUNTIMES))
  test(`a program runs under ${runtime}, and its instances end with its block`, () =>
    runConsumer(home.folder, runtime, home.env));

test("the README's example runs", async () => {
  const page = `<label>User <input id="who"></label> <button onclick="report('user', who.value); this.after('Welcome')">Log in</button>`;
  const site = serveSite({ "/login": page });
  const [, example] = /```ts\n(import [^`]*"glovebox"[^`]*)```/.exec(readFileSync(join(ROOT, "README.md"), "utf8"));
  expect(example.trim().split("\n").length).toBeLessThanOrEqual(10);
  writeFileSync(join(home.folder, "example.ts"), example.replace("https://app.example.com", site.origin));
  const { code, stderr } = await run([process.execPath, "example.ts"], home.env, { cwd: home.folder });
  site.close();
  expect([code, site.all("user"), existsSync(join(home.folder, "welcome.png"))], stderr).toEqual([0, ["ana"], true]);
});

test("every tool but the data toolset's is a method, and has a type", async () => {
  await using box = await connect(options);
  const { data: _, ...offered } = TOOLSETS;
  const types = readFileSync(join(installed, "dist/library.d.ts"), "utf8");
  for (const { name } of Object.values(offered).flat()) {
    expect(box[name]).toBeFunction();
    expect(types).toContain(`${name}: Method<"${name}">`);
  }
  expect(box.glovebox_list).toBeUndefined();
});

test("an empty list overrides a variable, and null does not", async () => {
  const env = { ...home.env, GLOVEBOX_ALLOW: "localhost:1" };
  const launchWarnings = async (allow) => {
    await using box = await connect({ ...options, env, allow });
    return (await box.launch_app({ command: "xterm", size: "300x200" })).warnings;
  };
  expect(await launchWarnings([])).toEqual([]);
  expect(await launchWarnings(null)).toEqual([expect.stringContaining("GLOVEBOX_ALLOW")]);
});

test("a bad option, a missing executable and a closed connection throw the one error", async () => {
  const failure = async (work) => {
    const error = await work.catch((cause) => cause);
    expect(error).toBeInstanceOf(GloveboxError);
    return `${error.code}: ${error.message}. ${error.fix}`;
  };
  expect(await failure(connect({ ...options, isolaton: "sandbox" }))).toMatch(/^usage: .*Did you mean --isolation/);
  expect(await failure(connect({ ...options, max_instances: 0 }))).toMatch(/^usage: .*from 1 to 256/);
  expect(await failure(connect({ executable: join(home.folder, "absent") }))).toStartWith("not-found: ");
  const box = await connect(options);
  expect(await failure(box.type_text({ text: "x".repeat(17e6) }))).toMatch(/^usage: .*16 MB/);
  const cancel = new AbortController();
  const waiting = box.wait_ms({ ms: 30_000 }, { signal: cancel.signal });
  cancel.abort("enough");
  expect(await waiting.catch((cause) => cause)).toBe("enough");
  const unfinished = failure(box.wait_ms({ ms: 30_000 }));
  await box.close();
  for (const text of [await unfinished, await failure(box.status())]) expect(text).toContain("connection is closed");
});
