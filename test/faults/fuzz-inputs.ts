// Inputs that are nearly right, plainly wrong, or very large.
import * as fc from "fast-check";

const ODD = [
  ...["", " ", "\t", "\n", "\r\n", "\0", "\ud800", "\udfff", "\ufeff", "\u202e", "\u0301", "İ", "ß", "😀", "١٢"],
  ...["__proto__", "constructor", "toString", "null", "NaN", "Infinity", "-0", "1e999", "0x7f", "9".repeat(400)],
  ..."+-*.,:;[](){}\\/'\"%@#~$x×01",
];

/** Text made of a language's own `words`, whole or with a slip, and of pieces that repeat up to a million characters. */
export function textLike(words) {
  const piece = fc.oneof(
    { weight: 4, arbitrary: fc.constantFrom(...words) },
    { weight: 2, arbitrary: fc.constantFrom(...ODD) },
    fc.integer({ min: -100, max: 70_000 }).map(String),
  );
  const joined = (maxLength) => fc.array(piece, { maxLength }).map((pieces) => pieces.join(""));
  const slipped = fc
    .tuple(fc.constantFrom(...words), fc.nat(20), fc.nat(2), piece)
    .map(([word, at, cut, put]) => word.slice(0, at) + put + word.slice(at + cut));
  const long = fc
    .tuple(joined(2), joined(3), fc.constantFrom(30, 190, 5000, 30_000, 1_000_000), joined(2))
    .map(([head, unit, length, tail]) => head + unit.repeat(length / (unit.length || 1)) + tail);
  return fc.oneof(
    { weight: 3, arbitrary: piece },
    { weight: 5, arbitrary: joined(8) },
    { weight: 4, arbitrary: slipped },
    { weight: 2, arbitrary: fc.string({ unit: "binary" }) },
    long,
  );
}

/** JSON text that is nested too deeply for a recursive reader. */
export const deepJson = fc
  .tuple(fc.constantFrom(["[", "]"], ['{"a":', "}"]), fc.constantFrom(50, 3000, 100_000))
  .map(([[open, close], depth]) => `${open.repeat(depth)}1${close.repeat(depth)}`);

export const anyJson = fc.oneof({ weight: 20, arbitrary: fc.json({ maxDepth: 2 }) }, deepJson);
/** The text of a JSON object, from the texts of its fields. */
export const objectOf = (fields, requiredKeys = []) =>
  fc.record(fields, { requiredKeys }).map((own) => `{${Object.entries(own).map(([key, text]) => `"${key}":${text}`)}}`);
export const mostly = (...texts) => fc.oneof({ weight: 4, arbitrary: fc.constantFrom(...texts) }, anyJson);

/** The text of a JSON object that is mostly this one, and may lack a field or have another value in it. */
export const jsonLike = (sample) =>
  fc
    .tuple(fc.option(fc.constantFrom(...Object.keys(sample)), { freq: 2 }), fc.option(anyJson))
    .map(([changed, other]) => {
      const fields = Object.entries(sample).map(([key, value]) => [
        key,
        key === changed ? other : JSON.stringify(value),
      ]);
      return `{${fields.filter(([, text]) => text !== null).map(([key, text]) => `"${key}":${text}`)}}`;
    });

/** Any JSON value, and often one that fits a JSON schema or nearly does. */
export function valueLike(schema, text) {
  const any = fc.oneof(fc.jsonValue({ maxDepth: 2 }), text, fc.constantFrom(1e308, -1, 0.5, 2 ** 53, { toString: 1 }));
  const fields = Object.entries(schema.properties ?? {}).map(([name, field]) => [name, valueLike(field, text)]);
  const fitting = {
    object: () => fc.record(Object.fromEntries(fields), { requiredKeys: schema.required ?? [] }),
    array: () => fc.array(valueLike(schema.items ?? {}, text), { maxLength: 5 }),
    string: () => (schema.enum ? fc.constantFrom(...schema.enum) : text),
    boolean: () => fc.boolean(),
  }[schema.type];
  const usual = fitting?.() ?? fc.integer({ min: -3, max: 2000 });
  return fc.oneof({ weight: 24, arbitrary: usual }, { weight: 5, arbitrary: any }, usual.map(JSON.stringify), deepJson);
}

/** A stream of bytes with a few of them changed, in chunks. */
export const damaged = (stream) =>
  fc
    .tuple(stream, fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 2 }), fc.array(fc.nat(40), { maxLength: 6 }))
    .map(([whole, changes, cuts]) => {
      const bytes = Buffer.from(whole);
      for (const [at, value] of changes) bytes[at % bytes.length] = value;
      let from = 0;
      return [...cuts, bytes.length].map((length) => {
        from += length;
        return bytes.subarray(from - length, from);
      });
    });
