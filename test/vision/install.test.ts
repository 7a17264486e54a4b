import { afterEach, beforeEach, expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chooseMode } from "../../src/vision/status.ts";
import { makeHome } from "../support/glovebox.ts";
import { settingsOf } from "./frames.ts";
import { MODELS, startHub, writeModels } from "./hub.ts";

let hub, home, folder;
beforeEach(async () => {
  hub = await startHub();
  // The hub's stand-in serves other models than those that are pinned.
  home = makeHome({ HF_ENDPOINT: hub.url, GLOVEBOX_PIN_MODELS: "0" });
  folder = home.env.GLOVEBOX_MODELS = join(home.folder, "models");
});
afterEach(async () => {
  hub.close();
  await home.close();
});

const install = (...flags) => home.cli(["install", "local", "--no-packages", ...flags]);
const modeOf = (GLOVEBOX_VISION) => chooseMode(settingsOf({ GLOVEBOX_MODELS: folder, GLOVEBOX_VISION }));
const failure = (cause) => ({ code: 5, stderr: expect.stringContaining(cause) });

test("a dry run names each licence and size, and asks nothing of the hub", async () => {
  hub.refuses = true;
  const { code, stderr } = await install("--dry-run", "--vision-icons=omniparser", "--vision-caption-ms=500");
  expect(code).toBe(0);
  for (const licence of ["Apache-2.0", "AGPL-3.0", "MIT"]) expect(stderr).toContain(`licence ${licence}`);
  expect(stderr).toContain("licence MIT, 1086.7 MB");
  expect(existsSync(folder)).toBe(false);
  expect(modeOf("auto")).toMatchObject({ effective: "basic", fallback: false });
  expect(modeOf("local")).toMatchObject({ effective: "local", ready: false, fix: "Run `glovebox install local`." });
});

test("a cut download resumes, damaged files are named and fetched again, and whole ones are not", async () => {
  hub.reach = 1_000_000;
  expect(await install()).toMatchObject(failure("resumes"));
  const [part, ...others] = readdirSync(folder);
  expect([part.split(".").at(-1), others]).toEqual(["part", []]);
  const { size } = statSync(join(folder, part));
  expect(size).toBeGreaterThan(0);

  Object.assign(hub, { reach: Number.POSITIVE_INFINITY, gets: [] });
  const { code, stderr } = await install();
  expect(code).toBe(0);
  expect(stderr).toMatch(/licence Apache-2.0.*text-detector.onnx.*read a sample, on cpu/s);
  expect(hub.gets).toEqual([`text-detector.onnx ${size}`, "text-recogniser.onnx 0", "text-recogniser.yml 0"]);
  for (const [name, bytes] of Object.entries(MODELS)) expect(readFileSync(join(folder, name)).equals(bytes)).toBe(true);
  expect(modeOf("auto")).toMatchObject({ effective: "local", ready: true });

  truncateSync(join(folder, "text-detector.onnx"), 5000);
  writeFileSync(join(folder, "text-recogniser.yml"), MODELS["text-recogniser.yml"].toReversed());
  expect(modeOf("local")).toMatchObject({
    ready: false,
    reason: expect.stringContaining("detector.onnx has 5000 bytes"),
  });
  expect(modeOf("auto")).toMatchObject({ effective: "basic", fallback: true });
  hub.gets = [];
  expect(await install()).toMatchObject({ code: 0, stderr: expect.stringContaining("recogniser.yml is corrupt") });
  expect(hub.gets).toEqual(["text-detector.onnx 0", "text-recogniser.yml 0"]);
});

test("a server that ignores ranges still gives a whole file", async () => {
  hub.reach = 1_000_000;
  await install();
  Object.assign(hub, { reach: Number.POSITIVE_INFINITY, ignoresRanges: true });
  expect((await install()).code).toBe(0);
});

test("a wrong checksum or a refusal installs nothing, and saves no mode", async () => {
  hub.flipsAByte = true;
  expect(await install()).toMatchObject(failure("checksum"));
  hub.refuses = true;
  const refusal = await install();
  expect(refusal).toMatchObject({ code: 4, stderr: expect.stringMatching(/refuses .*403.*HF_TOKEN/s) });
  expect(refusal.stderr).not.toContain("connection");
  expect(readdirSync(folder)).toEqual([]);
  expect(existsSync(join(home.env.GLOVEBOX_HOME, "config.json"))).toBe(false);
});

test("a file that is not the pinned one is refused, by its size or else by its hash", async () => {
  delete home.env.GLOVEBOX_PIN_MODELS;
  expect(await install()).toMatchObject({ code: 4, stderr: expect.stringContaining("bytes, not 1780590") });
  expect(hub.gets).toEqual([]);
  hub.files["text-detector.onnx"] = Buffer.alloc(1_780_590);
  expect(await install()).toMatchObject({ code: 4, stderr: expect.stringContaining("its SHA-256 is") });
  expect(readdirSync(folder)).toEqual([]);
});

test("a busy hub is asked again, a missing file is not, and the token goes to the hub alone", async () => {
  hub.hiccups = [404, 404];
  expect(await install()).toMatchObject(failure("does not have"));
  expect(hub.hiccups).toEqual([404]);

  const store = await startHub();
  Object.assign(hub, { hiccups: [503, 429], store: store.url, tokens: new Set() });
  store.hiccups = [502];
  home.env.HF_TOKEN = "hf_example\n";
  const { code } = await install().finally(store.close);
  expect(code).toBe(0);
  expect([[...hub.tokens], [...store.tokens]]).toEqual([["Bearer hf_example"], [undefined]]);
});

test("a proxy's refusal is no missing file, and a hub that stays busy is no bad connection", async () => {
  hub.hiccups = [451];
  expect(await install()).toMatchObject({ code: 4, stderr: expect.stringMatching(/refuses .*451/s) });
  hub.hiccups = [429, 429, 429, 429];
  const busy = await install();
  expect(busy).toMatchObject(failure("answered 429"));
  expect([hub.hiccups, busy.stderr.includes("connection")]).toEqual([[429], false]);
});

test("models that download whole but do not run are never chosen", async () => {
  hub.files["text-detector.onnx"] = Buffer.from("no model");
  expect(await install()).toMatchObject(failure("text-detector.onnx does not run on cpu"));
  expect(modeOf("auto")).toMatchObject({ effective: "basic", fallback: true });
});

test("a folder of one's own needs no hub, and an alphabet that does not fit is named", async () => {
  hub.refuses = true;
  writeModels(folder);
  expect((await install()).code).toBe(0);
  writeFileSync(join(folder, "text-recogniser.yml"), "PostProcess: {character_dict: [a, 1, ~]}");
  expect(await install()).toMatchObject(failure("text-recogniser.yml has 3 characters"));
});

test.each([
  ["{", "is damaged"],
  ["null", "is damaged"],
  ['{"version":1}', "is damaged"],
  ['{"version":2}', "format version 2"],
])("the manifest %s is reported", (content, cause) => {
  writeFileSync(join(writeModels(folder), "models.json"), content);
  expect(modeOf("local")).toMatchObject({ ready: false, reason: expect.stringContaining(cause) });
});
