// The readers of files, each with its inputs, as in parsers.ts.
import assert from "node:assert";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { readSecrets } from "../../src/base/secrets/store.ts";
import { loadSettings } from "../../src/base/settings/settings.ts";
import { planRegistration } from "../../src/cli/install/registration.ts";
import { COUNTS } from "../../src/data/reader/counts.ts";
import { blocksOf } from "../../src/data/reader/text.ts";
import { Refusal } from "../../src/data/wording.ts";
import { readFlowText } from "../../src/flows/files.ts";
import { parseFlow } from "../../src/flows/format.ts";
import { diffOf, withMend } from "../../src/flows/mend.ts";
import { checkFlow, valuesFor } from "../../src/flows/plan.ts";
import { Journal } from "../../src/flows/rows/journal.ts";
import { junitReport } from "../../src/flows/rows/junit.ts";
import { readRows } from "../../src/flows/rows/table.ts";
import { readCookieFile } from "../../src/guest/logins/cookie-files.ts";
import { decode, encode } from "../../src/guest/workspace/text.ts";
import { readTokens } from "../../src/instances/tokens/store.ts";
import { readRecord, recordedRuns, recordPath } from "../../src/runtimes/remote-records.ts";
import { TOOLSETS } from "../../src/tools/catalog.ts";
import { anyJson, damaged, jsonLike, mostly, objectOf, textLike } from "./fuzz-inputs.ts";

/** A file's bytes: mostly the text as it is, else damaged or in another encoding. */
const saved = (text) =>
  fc.oneof(
    { weight: 6, arbitrary: text.map((one) => Buffer.from(one)) },
    { weight: 2, arbitrary: damaged(text.filter(Boolean)).map(Buffer.concat) },
    text.map((one) => Buffer.from(`\ufeff${one.replaceAll("\n", "\r\n")}`, "utf16le")),
  );
const linesOf = (line, maxLength) => fc.array(line, { minLength: 1, maxLength }).map((all) => `${all.join("\n")}\n`);
const usually = (words, text = textLike(words)) => fc.oneof({ weight: 6, arbitrary: fc.constantFrom(...words) }, text);

const VALUES = ["Omar", "{{who}}", "Order {{number}}", "{{who.name}}", "*", "id:7", "File > Save", "sh -c '{{who}}'"];
const value = usually(VALUES).map(JSON.stringify);
const STEPS = [
  ...["click_element: { text: $, within: $ }", "fill: { label: Name, value: $ }", "read: $", "press_keys: { keys: $ }"],
  ...["browser: { action: navigate, url: $ }", "launch_app: { command: $ }", "open_file: { filepath: a, app: $ }"],
  ...["drag: { from: { text: $ }, to: $ }", "click: { x: 1, y: 2 }\n    expect: { text: $ }\n    window: $", "$"],
];
const step = fc.oneof(
  {
    weight: 9,
    arbitrary: fc
      .tuple(fc.constantFrom(...STEPS), fc.oneof({ weight: 12, arbitrary: value }, anyJson))
      .map(([form, put]) => `  - ${form.replaceAll("$", () => put)}`),
  },
  textLike(["- ", "  ", ": ", "? ", "&a ", "*a", "!!int ", "|", "---", "#"]),
);
const flow = fc
  .tuple(usually(["number", "who", "constructor"]), value, linesOf(step, 2))
  .map(([name, from, steps]) => `version: 1\nparams: { ${name}: Ana }\nlaunch: { from: ${from} }\nsteps:\n${steps}`);

const FLOW = "version: 1\nsteps:\n  - click_element: { text: Save }\n";
const MEND = diffOf("job.yaml", FLOW, FLOW.replace("Save", "Keep"));
const mend = fc.oneof(fc.constant(MEND), linesOf(usually(MEND.split("\n")), 8));

const CELLS = ["who", "amount", "Omar", "1,5", "12", '"a,b"', "Total", "#N/A", "", ",", ";", "\n", "```", "sep=;"];
const row = fc.array(usually(CELLS.slice(2, 9), textLike(CELLS)), { minLength: 2, maxLength: 2 });
const table = fc
  .tuple(usually(["who,amount", "Title\n\nWho,Amount"], textLike(CELLS)), linesOf(row.map(String), 4))
  .map((parts) => parts.join("\n"));

const result = jsonLike({ version: 1, flow: "job", row: 2, key: "a", status: "done", params: { who: "Omar" } });
const secret = jsonLike({ name: "shop", places: ["https://example.com"], value: "swordfish" });
const token = jsonLike({ sha256: "ab", instance: 2, run: "0123456789ab", secrets: [], flows: ["job"] });
const cookie = jsonLike({ name: "a", value: "b", domain: "example.com", path: "/", secure: true, httpOnly: false });
const listOf = (key, item, more = {}) =>
  objectOf(
    {
      version: mostly("1"),
      ...more,
      [key]: fc.oneof({ weight: 6, arbitrary: item.map((one) => `[${one}]`) }, anyJson),
    },
    ["version", key, ...Object.keys(more)],
  );

const RUN = { instance: 2, run: "0123456789ab" };
const record = jsonLike({
  version: 1,
  spec: { run: RUN.run, isolation: "kubernetes", settings: {} },
  display: ":2",
  address: {},
  pass: "ab",
  network: { rules: [] },
  sealed: "",
});

const SERVER = ['"glovebox": {"command": "glovebox"}', '"other": {"args": []}', "// Mine\n", ","];
const TOML = [
  "[mcp_servers.glovebox]",
  'command = "glovebox"',
  'args = ["mcp"]',
  "a.b = { c = [1] }",
  "[[d]]",
  "# Mine",
];
const clientFile = fc.oneof(
  fc.tuple(fc.constant("mcp.json"), saved(usually(SERVER).map((one) => `{"servers": {${one}}}`))),
  fc.tuple(fc.constant("mcp.json"), saved(anyJson)),
  fc.tuple(fc.constant("config.toml"), saved(linesOf(usually(TOML), 4))),
);

/** `home` is an empty folder. */
export function fileReadersIn(home) {
  const settings = loadSettings({ home }, {});
  const put = (path, bytes) => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, bytes);
    return path;
  };
  const inHome = (name, bytes) => put(join(home, name), bytes);
  return {
    "flow files": {
      inputs: saved(flow),
      read(bytes) {
        const parsed = parseFlow(readFlowText(settings, inHome("job.yaml", bytes)), "job.yaml");
        const values = valuesFor(parsed, {});
        assert(Object.values(values).every((one) => typeof one === "string"));
        checkFlow(parsed, TOOLSETS.desktop, values);
        return true;
      },
    },
    "a flow's mends": {
      inputs: saved(mend),
      read(bytes) {
        inHome("job.yaml.diff", bytes);
        return Boolean(parseFlow(withMend(join(home, "job.yaml"), FLOW), "job.yaml"));
      },
    },
    "a flow's rows": {
      inputs: saved(table),
      read(bytes) {
        const warnings = [];
        const rows = readRows(inHome("rows.csv", bytes), ["who", "amount"], warnings);
        assert.equal(new Set(rows.map(({ key }) => key)).size, rows.length);
        assert(warnings.join().length < 1500, "a warning is short");
        return true;
      },
    },
    "rows' results": {
      inputs: saved(linesOf(result, 2)),
      read(bytes) {
        const journal = new Journal(inHome("results.jsonl", bytes), "job");
        journal.close();
        journal.requireColumns(["who"]);
        const results = [...journal.results.values()];
        assert(results.every(({ status }) => /^(done|halted|uncertain|not started)$/.test(status)));
        return Boolean(junitReport("job", results));
      },
    },
    "secrets.json": {
      inputs: saved(listOf("secrets", secret)),
      read: (bytes) => readSecrets(dirname(inHome("secrets.json", bytes))).map(({ places }) => places.join()),
    },
    "tokens.json": {
      inputs: saved(listOf("tokens", token)),
      read: (bytes) => inHome("tokens.json", bytes) && readTokens(settings.folders).map(({ flows }) => flows.join()),
    },
    "saved cookies": {
      inputs: saved(listOf("cookies", cookie, { whole: mostly("true") })),
      read: (bytes) => readCookieFile(inHome("cookies.json", bytes))?.cookies.map(({ domain }) => domain.length),
    },
    "pods' records": {
      inputs: saved(record),
      read(bytes) {
        put(recordPath(settings.folders, RUN), bytes);
        const read = readRecord(settings.folders, RUN);
        if (read) return read.network.rules.map(String) && read.sealed.split(" ") && read.spec.settings;
        // Only one that a later release can take up may keep its instance's number.
        assert(recordedRuns(settings.folders).length === 0 || JSON.parse(String(bytes)).version > 1);
        return false;
      },
    },
    "clients' files": {
      inputs: clientFile,
      read([name, bytes]) {
        const client = { path: () => join(home, name), key: name === "mcp.json" ? "servers" : "mcp_servers" };
        inHome(name, bytes);
        return planRegistration(client, { command: "/opt/glovebox", args: [], env: {} }, false);
      },
    },
    "text files": {
      inputs: saved(
        fc
          .tuple(textLike(["Soča", "„Fuß“", "line\n"]), fc.constantFrom("", "", "\0", "\0\0\0a"))
          .map((parts) => parts.join("")),
      ),
      read(bytes) {
        const text = decode(bytes);
        return text && (assert(encode(text).equals(bytes), "it is saved as it was") ?? true);
      },
    },
    "data tables": {
      inputs: saved(table),
      read(bytes) {
        const [asked, notes] = [{ op: "mean", column: "amount" }, new Set()];
        try {
          return (
            Number.isFinite(COUNTS.statistic(asked, blocksOf([bytes], notes), notes).value) || assert.fail("no mean")
          );
        } catch (cause) {
          if (!(cause instanceof Refusal)) throw cause;
          return false;
        }
      },
    },
  };
}
