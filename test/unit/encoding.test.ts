import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { loadEncoder } from "../../src/base/encoding.ts";
import { blocksOf } from "../../src/data/reader/text.ts";
import { decode, encode, replaceIn, spellingIn } from "../../src/guest/workspace/text.ts";

const encoder = await loadEncoder();
const bytesOf = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const SAVERS = {
  "utf-8": (text) => Buffer.from(text),
  "utf-16le": (text) => Buffer.from(text, "utf16le"),
  "utf-16be": (text) => Buffer.from(text, "utf16le").swap16(),
  "windows-1252": (text) =>
    Buffer.from(text.replaceAll("€", "\x80").replaceAll("„", "\x84").replaceAll("“", "\x93"), "latin1"),
};

function readAsData(bytes) {
  const notes = new Set();
  return { text: [...blocksOf([bytes], notes)].join(""), notes: [...notes] };
}

function edited(bytes, oldText, newText) {
  const saved = decode(bytes);
  return encode(
    saved,
    replaceIn(saved.editable.text, oldText, newText, true, Infinity, spellingIn(saved, encoder)).text,
  );
}

test.each([
  "a",
  "é",
  "café",
  "£5",
  "Köln €",
  "„Fuß“",
  "BMI,name\n22,José",
  "id,sum\n1,4567.89\n2,8765.43",
  '{"a":[45]}',
])("%j reads alike in each encoding, with no mark", (text) => {
  for (const [encoding, save] of Object.entries(SAVERS)) {
    expect([encoding, decode(save(text)).text]).toEqual([encoding, text]);
    expect([encoding, readAsData(save(text)).text]).toEqual([encoding, `${text}\n`]);
  }
});

test.each([
  ["a cut last character", bytesOf("東京のログ\n東", [0xe4, 0xba]), "東京のログ\n東\ufffd"],
  ["a cut first character", bytesOf([0xb1], "京のログ"), "\ufffd京のログ"],
  ["a stray byte", bytesOf("Größe ", [0xe9], " über"), "Größe \ufffd über"],
])("UTF-8 with %s is still UTF-8, with a warning", (_, bytes, text) => {
  expect(decode(bytes)).toMatchObject({ text, encoding: "utf-8", warnings: [expect.stringContaining("U+FFFD")] });
  expect(readAsData(bytes)).toEqual({ text: `${text}\n`, notes: ["damaged-utf-8"] });
});

test("Windows-1252 whose bytes happen to make some UTF-8 characters stays Windows-1252", () => {
  expect(decode(Buffer.from("caf\xe9\x85\xab\xc9T\xc9\xbb", "latin1")).text).toBe("café…«ÉTÉ»");
});

test("the data tools read each line of a mixed file in its own encoding", () => {
  const mixed = bytesOf("Größe über\n", SAVERS["windows-1252"]("Köln\n"));
  expect(readAsData(mixed)).toEqual({ text: "Größe über\nKöln\n", notes: ["windows-1252"] });
});

test("an edit changes no byte outside its match, whatever those bytes are", () => {
  const junk = fc.array(fc.oneof(fc.integer({ min: 128, max: 255 }), fc.constantFrom(10, 13, 32, 97)));
  const pairs = fc.array(fc.tuple(fc.integer({ min: 128, max: 255 }), fc.integer({ min: 128, max: 255 })));
  const forms = fc.oneof(
    fc
      .tuple(fc.constantFrom("a", "\ufeff", "東京のログ"), junk, junk)
      .map(([start, before, after]) => [bytesOf(start, before), after]),
    fc
      .tuple(fc.constantFrom([255, 254], [254, 255]), pairs, junk)
      .map(([mark, before, after]) => [bytesOf(mark, before.flat()), after]),
  );
  fc.assert(
    fc.property(forms, fc.constantFrom("", "new", "Köln €"), ([before, after], fresh) => {
      const save = SAVERS[{ 255: "utf-16le", 254: "utf-16be" }[before[0]] ?? "utf-8"];
      const bytes = bytesOf(before, save("OLD"), after);
      expect(edited(bytes, "OLD", fresh)).toEqual(bytesOf(before, SAVERS[decode(bytes).encoding](fresh), after));
    }),
    { seed: 7, numRuns: 1000 },
  );
});

test("a character that the file's encoding lacks is never written or matched as another", () => {
  const bytes = SAVERS["windows-1252"]("café?");
  expect(() => edited(bytes, "é", "é東")).toThrow('has no "東"');
  expect(() => edited(bytes, "東", "x")).toThrow("does not hold");
});

test("binary data that starts as UTF-16 would is no text", () => {
  const font = bytesOf(
    [0, 1, 0, 0],
    Array.from({ length: 1000 }, (_, at) => (at * 7) % 256),
  );
  expect(decode(font)).toBeUndefined();
  expect(() => readAsData(font)).toThrow("binary");
});
