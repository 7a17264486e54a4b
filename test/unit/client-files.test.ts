import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseJsonc } from "../../src/base/settings/jsonc.ts";
import { mergeEntry } from "../../src/cli/install/entry.ts";
import { editClientFile } from "../../src/cli/install/registration.ts";

const NEW = "/new/glovebox";
const wanted = (env = {}) => ({ command: NEW, args: [], env });
const client = (name) => ({ path: () => name, key: "servers" });
const holds = (property) => fc.assert(property, { seed: 7, numRuns: 300 });

const utf16 = (text) => Buffer.from(text, "utf16le");
/** In the last, `¤` stands for a byte that is not UTF-8. */
const saver = fc.constantFrom(
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\ufeff${text}`),
  (text) => utf16(`\ufeff${text}`),
  (text) => utf16(`\ufeff${text}`).swap16(),
  (text) => Buffer.from(Buffer.from(text).toString("latin1").replaceAll("\xc2\xa4", "\xe9"), "latin1"),
);

/** A template in which each `~` and `^` becomes one of the fillers for it. */
const filled = (template, fillers) =>
  fc
    .tuple(...template.split(/([~^])/).map((part) => fc.constantFrom(...(fillers[part] ?? [part]))))
    .map((parts) => parts.join(""));
const JSON_GAPS = { "~": ["", " ", "\n", "\r\n\t", " /* ¤, } */ ", " // Jos¤, {\n", "// 😀\r\n"] };
const TOML_GAPS = { "~": ["", " ", "\t "], "^": ["\n", "\r\n", "  \n\n", " # Jos¤ [x]\n", "# 😀\r\n"] };

const JSON_OTHER = '"other"~:~{"command":"/home/renée/\\u00e9¤","n":1.50}';
const TOML_OTHER = "n~=~0xFF^[servers.other]^command~=~'/home/renée/¤'^";
const EXISTING = [
  [
    "a.json",
    `~{~"servers":~{~"glovebox":~{~"command"~:~"/old/glovebox"~,"args":[~"--tools"~,~"a"~]~}~,${JSON_OTHER}~}~}~`,
  ],
  [
    "a.json",
    `{"servers":{"glovebox":{"command":"env","args":[~"A=é",~"/old/glovebox"~,~"-x",~],"env":{~"K":"v",~}~}}}`,
  ],
  ["a.toml", `${TOML_OTHER}[servers.glovebox]^~command~=~"/old/glovebox"^args = [^'--tools'~,^"a"~]^[z]^q=[~1,2~]~`],
  ["a.toml", `[servers.glovebox.env]^K~=~"😀"^[servers.glovebox]^args=["A=😀",~"/old/glovebox"]^command="env"~`],
  ["a.toml", `servers~=~{~glovebox~=~{~command="/old/glovebox",~env={~}~},~o={a=1}~}^`],
  ["a.toml", `[servers]^glovebox.command~=~"/old/glovebox"^glovebox.env.K = "v"^o.command="x"^`],
];
const WITHOUT = [
  ["a.json", `~{~"servers"~:~{~${JSON_OTHER}~}~}~`],
  ["a.json", `{~"servers":{~${JSON_OTHER}~,~}~,~}`],
  ["a.json", `~{~"servers":{~}~}~`],
  ["a.json", `~{~"big":12345678901234567890~}~`],
  ["a.json", "~~"],
  ["a.toml", `${TOML_OTHER}~`],
  ["a.toml", "servers~=~{~o~=~{a=1}~}^"],
  ["a.toml", "^~"],
];
const texts = (name, template) => filled(template, name.endsWith(".toml") ? TOML_GAPS : JSON_GAPS);

function entryIn(name, bytes) {
  const text = new TextDecoder({ 255: "utf-16le", 254: "utf-16be" }[bytes[0]]).decode(bytes);
  return (name.endsWith(".toml") ? Bun.TOML.parse(text) : parseJsonc(text)).servers.glovebox;
}

/** Whether every byte is still there, in order. */
function onlyGrew(before, after) {
  let at = 0;
  for (const byte of after) if (byte === before[at]) at++;
  return at === before.length;
}

test.each(EXISTING)("in %s only the program's bytes change, however it is saved (%#)", (name, template) => {
  holds(
    fc.property(texts(name, template), saver, (text, save) => {
      const moved = save(text.replace("/old/glovebox", NEW));
      expect(editClientFile(save(text), client(name), wanted(), false).bytes).toEqual(moved);
      const { bytes } = editClientFile(moved, client(name), wanted({ GLOVEBOX_TRACE: "1" }), false);
      const earlier = entryIn(name, moved);
      expect(entryIn(name, bytes)).toEqual({ ...earlier, env: { ...earlier.env, GLOVEBOX_TRACE: "1" } });
      expect(onlyGrew(moved, bytes)).toBe(true);
    }),
  );
});

test.each(WITHOUT)("a new entry in %s takes no byte away, and a repeat adds none (%#)", (name, template) => {
  holds(
    fc.property(texts(name, template), saver, (text, save) => {
      const { bytes } = editClientFile(save(text), client(name), wanted(), false);
      expect(entryIn(name, bytes)).toEqual({ command: NEW, args: [] });
      expect(onlyGrew(save(text), bytes)).toBe(true);
      expect(editClientFile(bytes, client(name), wanted(), false)).toMatchObject({ bytes, changes: [] });
    }),
  );
});

test("a comment stays on the line of the server that it is about", () => {
  const before = '{\n  "servers": {\n    "a": {"command": "x"} // about a\n  }\n}\n';
  const { bytes } = editClientFile(Buffer.from(before), client("a.json"), wanted(), false);
  expect(String(bytes)).toContain('\n    "a": {"command": "x"}, // about a\n    "glovebox": {\n');
});

test("a file that is not UTF-8 takes no path outside ASCII", () => {
  const before = Buffer.from("// Jos\xe9\n{}", "latin1");
  const entry = { ...wanted(), command: "/home/renée/glovebox" };
  expect(() => editClientFile(before, client("a.json"), entry, false)).toThrow("not valid UTF-8");
});

const LIMITS = ["--isolation", "sandbox", "--tools", "screenshot"];
const entryOf = (line, more = {}) => ({
  command: line.split(" ")[0],
  args: [...line.split(" ").slice(1), ...LIMITS],
  ...more,
});

test.each([
  ["npx glovebox", NEW],
  ["/usr/bin/npx -y glovebox@latest", NEW],
  ["env A=1 npx glovebox", `env A=1 ${NEW}`],
  ["/opt/glovebox-0.1.0-linux-x64 mcp", `${NEW} mcp`],
  ["bun /src/glovebox/src/main.ts", NEW],
  ["/x/glovebox-mcp/.venv/bin/python /x/glovebox-mcp/server.py", NEW],
  [
    "/usr/bin/env GLOVEBOX_ALLOW=a.test KEY=secret /old/glovebox",
    `/usr/bin/env GLOVEBOX_ALLOW=a.test KEY=secret ${NEW}`,
  ],
])("`%s` becomes `%s`, with the rest of its entry", (before, after) => {
  const more = { env: { KEY: "secret" }, includeTools: ["screenshot"] };
  const { entry, changes } = mergeEntry(entryOf(before, more), wanted());
  expect(entry).toEqual(entryOf(after, more));
  expect(changes).toEqual([expect.stringContaining(NEW)]);
  expect(changes.join()).not.toContain("secret");
});

test.each([
  "firejail --net=none /old/glovebox",
  "env -i /old/glovebox",
  "ssh box glovebox",
  "docker run -i -v /srv:/glovebox/data:ro image",
  "/home/me/glovebox-sandboxed.sh",
  "uvx mcp-glovebox",
])("the wrapper `%s` is left as it is, and takes no variable", (line) => {
  const warnings = [expect.stringContaining("wrapper")];
  expect(mergeEntry(entryOf(line), wanted())).toEqual({ entry: entryOf(line), changes: [], warnings });
  expect(() => mergeEntry(entryOf(line), wanted({ GLOVEBOX_TRACE: "1" }))).toThrow("wrapper");
});

test.each([
  [entryOf("/old/glovebox"), { GLOVEBOX_ISOLATION: "container" }, "--isolation among"],
  [entryOf("/old/glovebox --no_trace --no-trace"), { GLOVEBOX_TRACE: "true" }, "would win"],
  [entryOf("env GLOVEBOX_ALLOW=* /old/glovebox"), { GLOVEBOX_ALLOW: "a.test" }, "would win"],
  [entryOf("python /x/glovebox-mcp/server.py", { env: { GLOVEBOX_MODE: "container" } }), {}, "--isolation container"],
  [entryOf("/bin/other"), {}, "not known"],
  [{ command: "/old/glovebox", args: "--isolation sandbox" }, {}, "a list"],
  [{ command: "/old/glovebox", env: ["GLOVEBOX_ISOLATION=sandbox"] }, {}, "an object"],
])("an entry that would lose a limit, or only seem to take one, is refused (%#)", (old, env, cause) => {
  expect(() => mergeEntry(old, wanted(env))).toThrow(cause);
});
