import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseJsonc } from "../../src/base/settings/jsonc.ts";
import { editJson, editToml } from "../../src/cli/install/config-edits.ts";

const PATH = ["servers", "glovebox"];
const text = fc.string({
  unit: fc.oneof(fc.string({ unit: "grapheme", minLength: 1, maxLength: 1 }), fc.constantFrom(..."\"'\\#$\t")),
});
const entry = fc.record(
  { command: text, args: fc.array(text, { maxLength: 3 }), env: fc.record({ GLOVEBOX_HOME: text }) },
  { noNullPrototype: true },
);

test("any entry goes into JSON, and the rest stays", () => {
  const others = fc.dictionary(fc.stringMatching(/^k\w{0,5}$/), fc.oneof(text, fc.integer(), fc.array(fc.boolean())));
  fc.assert(
    fc.property(others, entry, fc.constantFrom(0, 2, 4, "\t"), (rest, glovebox, indent) => {
      const edited = editJson(`// top\n${JSON.stringify(rest, null, indent)} // end`, PATH, () => glovebox);
      expect(parseJsonc(edited)).toEqual({ ...rest, servers: { glovebox } });
      expect(edited).toMatch(/^\/\/ top\n.*\/\/ end$/s);
      expect(editJson(edited, PATH, () => glovebox)).toBe(edited);
    }),
    { seed: 7 },
  );
});

test.each([
  "",
  "# only a comment",
  'model = "x" # why\r\n\r\n[servers.other]\r\ncommand = "a"\r\n',
  'servers = { other = { command = "a" } } # inline\n',
  'servers.other.command = "a" # dotted\n',
  '[servers."glovebox"] # mine\ncommand = \'old\' # was\nargs = [\n  "a",\n]\n\n[servers.glovebox.env]\nGLOVEBOX_HOME = "h"\n\n[last]\nnumber = 1.0 # kept\n',
  'text = """\n[servers.glovebox]\n""" # in a string\n',
])("any entry goes into the TOML %j, and the rest stays", (before) => {
  fc.assert(
    fc.property(entry, (glovebox) => {
      const edited = editToml(before, PATH, () => glovebox);
      // Bun's parser is the independent witness.
      const old = Bun.TOML.parse(before);
      expect(Bun.TOML.parse(edited)).toEqual({ ...old, servers: { ...old.servers, glovebox } });
      for (const comment of before.match(/# [\w ]+/g) ?? []) expect(edited).toContain(comment);
    }),
    { seed: 7, numRuns: 40 },
  );
});
