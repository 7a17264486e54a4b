// Records what a released binary offers and stores, as a folder beside this file that the tests then hold every build to:
//   GLOVEBOX_TEST_BINARY=/path/to/glovebox bun test/released/record.ts NAME
import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Glob } from "bun";
import { homeWithoutHost } from "../support/front-end.ts";
import { serveSite } from "../support/site.ts";
import { callEverything } from "./calls.ts";
import { fieldsOf } from "./compatible.ts";
import { commandsOf, resourcesOf, routesOf, settingsOf, toolsOf } from "./offered.ts";
import { LOGIN, PROFILE_NAME } from "./releases.ts";

/** A field is promised only if every one of this many runs gave it. */
const RUNS = 3;
/** Fields that come and go with timing. Each is recorded from the one call that is made for it, if any. */
const OCCASIONAL = [
  [/(^|\.)warnings\b/, /^(click unknown argument|launch_app)$/],
  [/(^|\.)(via|queued_ms|parse_ms|confidence)$/, /^parse_screen vision$/],
  [/(^|\.)load_seconds$/, /^$/],
];
/** Of the profile, only what holds the login: the rest is megabytes of caches, and names this machine's folders. */
const STORED = ["config.json", "profiles/**/Cookies", "logs/*.runs/*/{steps.jsonl,*.png}"];

async function resultFields() {
  const runs = [];
  while (runs.length < RUNS) runs.push(await callEverything());
  const fields = {};
  for (const call of Object.keys(runs[0])) {
    const [first, ...others] = runs.map((results) => fieldsOf(results[call]));
    const promised = ([path, type]) =>
      others.every((other) => other[path] === type) &&
      OCCASIONAL.every(([field, madeFor]) => !field.test(path) || madeFor.test(call));
    fields[call] = Object.fromEntries(Object.entries(first).filter(promised));
  }
  return fields;
}

/** Saves a setting, logs in under a name with the trace on, and copies what that left on disk. */
async function recordStored(folder) {
  const home = homeWithoutHost({ GLOVEBOX_TRACE: "1" });
  const headers = { "content-type": "text/html", "set-cookie": `${LOGIN}; Max-Age=31536000` };
  const site = serveSite({ "/": () => new Response("<label>Note <input></label><button>Save</button>", { headers }) });
  try {
    const { code, stderr } = await home.cli(["install", "none", "--no-packages"]);
    if (code !== 0) throw new Error(stderr);
    const server = await home.serve();
    const launch = { command: `chromium ${site.origin}/`, name: PROFILE_NAME, size: "500x300" };
    const { instance } = await server.ok("launch_app", launch);
    await server.ok("fill", { label: "Note", value: "Dober dan" });
    await server.ok("click_element", { text: "Save" });
    await server.fails("click_element", { text: "Nowhere" });
    await server.ok("close_instance", { instance });
    const state = home.env.GLOVEBOX_HOME;
    for (const pattern of STORED)
      for (const path of new Glob(pattern).scanSync(state)) cpSync(join(state, path), join(folder, path));
  } finally {
    await Promise.all([home.close(), site.close()]);
  }
}

const [name] = process.argv.slice(2);
if (!name || !process.env.GLOVEBOX_TEST_BINARY) throw new Error("Give a NAME, and set GLOVEBOX_TEST_BINARY.");
const folder = join(import.meta.dirname, name);
if (existsSync(folder)) throw new Error(`${folder} exists, and a release's record never changes. Give another NAME.`);
mkdirSync(folder);

/** One entry a line, which keeps the files short and their differences readable. */
function save(file, entries) {
  const lines = Object.entries(entries).map(([key, value]) => `  ${JSON.stringify(key)}: ${JSON.stringify(value)}`);
  writeFileSync(join(folder, `${file}.json`), `{\n${lines.join(",\n")}\n}\n`);
}

const home = homeWithoutHost();
try {
  const { schemas, toolsets } = await toolsOf(home);
  save("tools", schemas);
  save("toolsets", toolsets);
  save("resources", await resourcesOf(home));
  save("commands", await commandsOf(home));
  save("settings", await settingsOf(home));
  save("routes", await routesOf(home));
} finally {
  await home.close();
}
save("results", await resultFields());
await recordStored(join(folder, "stored"));
