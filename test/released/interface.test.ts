// Today's binary offers all that each release did. Additions pass. If this fails, mend the product, never the record.
import { afterAll, describe, expect, setDefaultTimeout, test } from "bun:test";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { homeWithoutHost } from "../support/front-end.ts";
import { BINARY, run } from "../support/glovebox.ts";
import { callEverything } from "./calls.ts";
import { brokenCommand, brokenFields, brokenSchema, fieldsOf } from "./compatible.ts";
import { BAD_VALUE, commandsOf, resourcesOf, routesOf, toolsOf, variableOf } from "./offered.ts";
import { RELEASES } from "./releases.ts";

setDefaultTimeout(240_000);
const home = homeWithoutHost();
afterAll(() => home.close());

/** Today's binary is asked once, whatever the number of releases. */
function once(ask) {
  let answer;
  return () => {
    answer ??= ask(home);
    return answer;
  };
}
const [tools, results, resources, routes, commands] = [
  toolsOf,
  () => callEverything(),
  resourcesOf,
  routesOf,
  commandsOf,
].map(once);

/** Runs a command that does nothing, with these settings as flags, as variables or in config.json. */
function runWith(way, settings) {
  const config = join(home.folder, ".config/glovebox");
  const entries = Object.entries(settings);
  const renamed = (rename) => Object.fromEntries(entries.map(([name, value]) => [rename(name), value]));
  rmSync(config, { recursive: true, force: true });
  mkdirSync(config, { recursive: true });
  if (way === "config.json")
    writeFileSync(join(config, way), JSON.stringify({ version: 1, ...renamed((name) => name.replaceAll("-", "_")) }));
  const flags = way === "flags" ? entries.map(([name, value]) => `--${name}=${value}`) : [];
  const env = { HOME: home.folder, ...(way === "variables" && renamed(variableOf)) };
  return run([BINARY, "wait-ms", "0", ...flags], env, { cwd: home.folder });
}

test("there is a release to compare with", () => expect(RELEASES).not.toBeEmpty());

describe.each(RELEASES.map((release) => [release.name, release]))("release %s", (_, { read }) => {
  test("every tool is in its toolset, and takes its arguments", async () => {
    const { schemas, toolsets } = await tools();
    const broken = Object.entries(read("tools")).flatMap(([name, schema]) => brokenSchema(schema, schemas[name], name));
    expect(broken).toEqual([]);
    for (const [toolset, names] of Object.entries(read("toolsets")))
      expect(names.filter((name) => !toolsets[toolset].includes(name))).toEqual([]);
  });

  test("every result has its fields, with their types", async () => {
    const [released, today] = [read("results"), await results()];
    const called = Object.keys(released).map((call) => call.split(" ")[0]);
    expect(Object.keys(read("tools")).filter((tool) => !called.includes(tool))).toEqual([]);
    const broken = Object.entries(released).flatMap(([call, fields]) =>
      brokenFields(fields, fieldsOf(today[call])).map((problem) => `${call}: ${problem}`),
    );
    expect(broken).toEqual([]);
  });

  test("every resource can be read", async () => expect(await resources()).toMatchObject(read("resources")));

  test("every route answers", async () => expect(await routes()).toMatchObject(read("routes")));

  test("every command has its flags and arguments", async () => {
    const today = await commands();
    const broken = Object.entries(read("commands")).flatMap(([name, was]) => brokenCommand(was, today[name], name));
    expect(broken).toEqual([]);
  });

  test.each(["flags", "variables", "config.json"])("every setting takes its values, from %s", async (way) => {
    // config.json lies in the home folder, so it cannot name that.
    const settings = Object.entries(read("settings")).filter(([name]) => name !== "home" || way !== "config.json");
    const rounds = Math.max(...settings.map(([, { values }]) => values.length));
    for (let round = 0; round < rounds; round++) {
      const given = settings.map(([name, { values }]) => [name, values[round % values.length] ?? `./${name}`]);
      // A data root shuts out the other tools, so it has a run of its own.
      for (const part of Map.groupBy(given, ([name]) => name === "root").values()) {
        const { code, stderr } = await runWith(way, Object.fromEntries(part));
        // The `debug` setting is there to write these lines.
        expect([code, stderr.replace(/^glovebox debug .*\n/gm, "")]).toEqual([0, ""]);
      }
    }
  });

  // An unknown flag or key is named on stderr. An unknown variable need not be, so a refusal shows that it is read.
  test("every variable with a rule is read", async () => {
    for (const [name] of Object.entries(read("settings")).filter(([, { checked }]) => checked)) {
      const { code, stderr } = await runWith("variables", { [name]: BAD_VALUE });
      expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining(`Set ${variableOf(name)} to`) });
    }
  });
});
