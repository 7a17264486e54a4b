import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Masker } from "../../src/base/secrets/masking.ts";
import { covers } from "../../src/base/secrets/places.ts";
import { parsePlace } from "../../src/cli/commands/secret.ts";
import { misreadHits } from "../../src/perception/misread.ts";

const holds = (property) => fc.assert(property, { seed: 16, numRuns: 200 });
const unit = fc.constantFrom(..."abcXYZ019 &<>\"'\\/%+=$#?.*č東😀");
const secret = fc.string({ unit, minLength: 6, maxLength: 20 }).map((middle) => `Q7${middle}9k`);
const masking = (value) => new Masker([{ name: "pw", value }]);

const ENCODINGS = {
  plain: (value) => value,
  "upper case": (value) => value.toUpperCase(),
  URL: encodeURIComponent,
  "URL, twice": (value) => encodeURIComponent(encodeURIComponent(value)),
  form: (value) => new URLSearchParams({ "": value }).toString().slice(1),
  JSON: (value) => JSON.stringify(value).slice(1, -1),
  "JSON in JSON": (value) => JSON.stringify(JSON.stringify(value)).slice(3, -3),
  "JSON in ASCII": (value) =>
    JSON.stringify(value)
      .slice(1, -1)
      .replace(/[^ -~]/g, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`),
  HTML: Bun.escapeHTML,
  shell: (value) => value.replaceAll("'", "'\\''"),
  hex: (value) => Buffer.from(value).toString("hex"),
  Base64: (value) => Buffer.from(value).toString("base64"),
  "Base64 for URLs": (value) => Buffer.from(value).toString("base64url"),
};

test.each(Object.entries(ENCODINGS))("a secret is masked as %s, and nothing beside it", (_, encode) => {
  holds(fc.property(secret, (value) => masking(value).text(`a: ${encode(value)}; b`) === "a: [secret:pw]; b"));
});

test("what is left of Base64 with other text around the secret holds none of it", () => {
  holds(
    fc.property(secret, fc.nat(8), fc.nat(8), (value, before, after) => {
      const encoded = Buffer.from(`${"u".repeat(before)}${value}${"v".repeat(after)}`).toString("base64");
      const [head, tail, more] = masking(value).text(encoded).split("[secret:pw]");
      expect([typeof tail, more]).toEqual(["string", undefined]);
      expect(head.length * 6).toBeLessThanOrEqual(before * 8);
      expect(tail.replaceAll("=", "").length * 6).toBeLessThanOrEqual(after * 8 + 4);
    }),
  );
});

test("masking twice changes nothing, and a masked label is found again", () => {
  const masker = new Masker([{ name: "secret", value: "secret" }]);
  expect(masker.text(masker.text("a secret door"))).toBe("a [secret:secret] door");
  expect(masker.unmask("a [secret:secret] door")).toBe("a secret door");
});

test.each([
  ["admin", "Admin, administrator, admin", "Admin, administrator, [secret:pw]"],
  ["1234", "pin%3D1234 91234 12345", "pin%3D[secret:pw] 91234 12345"],
  ["4111111111111111", "Card 4111 1111-1111 1111.", "Card [secret:pw]."],
  ["tr0ub4dor&3x", "It is tr0ub4d…", "It is [secret:pw]…"],
  ["tr0ub4dor&3x", "…dor&3x, he said", "…[secret:pw], he said"],
  ["tr0ub4dor&3x", "tr0ub4\ndor&3x", "[secret:pw]"],
])("%j in %j", (value, text, masked) => expect(masking(value).text(text)).toBe(masked));

test("a secret of the greatest length is found in a long text", () => {
  const value = "č& ".repeat(333);
  const text = "č&č ".repeat(200_000);
  expect(masking(value).text(`${text}|${value}`).endsWith("|[secret:pw]")).toBe(true);
});

test("a secret that OCR has misread, or that a line has broken, is found", () => {
  const hits = (...texts) =>
    misreadHits(texts, [{ name: "pw", value: "Gl0ve-box_7Qx2w" }]).map((own) => own.length > 0);
  expect(hits("Token:", "GlOve-bax_7Qx2w", "expires", "tomorrow")).toEqual([false, true, false, false]);
  expect(hits("export", "Gl0ve-b", "ox_7Qx2w")).toEqual([false, true, true]);
  expect(hits("A glove", "in", "a box")).toEqual([false, false, false]);
});

test.each([
  ["https://app.example.com", "https://app.example.com", true],
  ["https://APP.example.com:443/", "https://app.example.com", true],
  ["https://app.example.com", "http://app.example.com", false],
  ["https://app.example.com", "https://app.example.com:8443", false],
  ["https://app.example.com", "https://app.example.com.evil.test", false],
  ["https://*.example.com", "https://a.b.example.com", true],
  ["https://*.example.com", "https://example.com", false],
  ["https://*.example.com", "https://notexample.com", false],
  ["https://*.example.com", "https://a.example.com:8443", false],
  ["https://*.example.com", "null", false],
  ["http://*.localhost:8000", "http://a.localhost:8000", true],
  ["https://bücher.example", "https://xn--bcher-kva.example", true],
  ["app:KeePassXC", "app:keepassxc", true],
  ["app:keepassxc", "app:keepassxc-cli", false],
])("the place %s and %s", (place, actual, expected) => expect(covers(parsePlace(place), actual)).toBe(expected));

test.each([
  ...["example.com", "https://*.com", "https://*.co.uk", "https://*.github.io", "https://a*.example.com", "*"],
  ...["https://example.com/login", "https://ana@example.com", "file:///tmp", "app:", "app:chromium", "app:firefox"],
])("%s is no place", (place) => expect(() => parsePlace(place)).toThrow("the place"));
