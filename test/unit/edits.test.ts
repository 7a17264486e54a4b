import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Output } from "../../src/guest/workspace/output.ts";
import { decode, encode, replaceIn } from "../../src/guest/workspace/text.ts";

const holds = (property) => fc.assert(property, { seed: 7, numRuns: 300 });
const lines = (minLength = 0) => fc.string({ unit: fc.constantFrom(..."ab\n$😀"), minLength, maxLength: 5 });

test("an edit of a file with any line ends is that of the clean file, with those line ends", () => {
  holds(
    fc.property(
      lines(),
      lines(1),
      lines(),
      lines(),
      fc.constantFrom("\n", "\r\n", "\r"),
      (before, old, after, fresh, end) => {
        const clean = `${before}${old}${after}\n`;
        const parts = clean.split(old);
        expect(replaceIn(clean.replaceAll("\n", end), old, fresh, true)).toEqual({
          text: parts.join(fresh).replaceAll("\n", end),
          replacements: parts.length - 1,
        });
      },
    ),
  );
});

test("mixed line ends stay as they are, and overlapping matches are several", () => {
  expect(replaceIn("a\r\nb\nc\r\n", "b", "x\ny", false).text).toBe("a\r\nx\ny\nc\r\n");
  expect(() => replaceIn("aaa", "aa", "b", false)).toThrow("more than once");
});

test("whatever is read as text is saved again byte for byte", () => {
  holds(
    fc.property(fc.constantFrom([], [255, 254], [254, 255], [239, 187, 191]), fc.uint8Array(), (mark, rest) => {
      const bytes = Buffer.from([...mark, ...rest]);
      const saved = decode(bytes);
      if (saved) expect(encode(saved)).toEqual(bytes);
      else expect(bytes.includes(0) || mark.length === 2 || bytes[0] >= 254).toBe(true);
    }),
  );
});

test("output keeps its two ends, however it arrives", () => {
  fc.assert(
    fc.property(fc.array(fc.nat(90_000), { maxLength: 6 }), (sizes) => {
      const chunks = sizes.map((size, at) => Buffer.alloc(size, `${at}abcdef`));
      const [output, whole] = [new Output(), String(Buffer.concat(chunks))];
      for (const chunk of chunks) output.add(chunk);
      const { head, tail, bytes } = output.printed();
      expect(bytes).toBe(whole.length);
      expect(tail ? whole.startsWith(head) && whole.endsWith(tail) : head === whole).toBe(true);
    }),
    { seed: 7 },
  );
});
