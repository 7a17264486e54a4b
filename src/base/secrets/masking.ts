// Finds secrets in text, plain and in their usual encodings, and puts their names in their place.

export interface SecretValue {
  name: string;
  value: string;
}

const MARK = "[secret:";
export const placeholderFor = (name: string): string => `${MARK}${name}]`;
export const hasPlaceholder = (text: string): boolean => text.includes(MARK);

/** A shorter piece of Base64 or hex would turn up by chance. */
const SHORTEST_ENCODED = 8;
/** The least that must be left of a secret beside a cut, to be taken for a part of it. */
const SHORTEST_PIECE = 4;
/** From this length on, a text may have been cut with no mark. */
const LONG_TEXT = 1000;
const ENTITIES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos" };

/** Short, or possibly a word. Such a secret is masked only where it stands whole and in its own case. */
export const isCommon = (value: string): boolean => value.length < 8 || /^\p{L}{1,12}$/u.test(value);

/** Each of these signs can also be a part of another's escaped form, so the time to search doubles with each in a row. */
export const LONGEST_SIGN_RUN = 12;
export const hasLongSignRun = (value: string): boolean =>
  (value.replace(/\s+/g, " ").match(/[\\'"+ ]+/g) ?? []).some(({ length }) => length > LONGEST_SIGN_RUN);

/** A pattern for hex digits, in either case. */
const anyCase = (hex: string) => hex.replace(/[a-f]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);

/** One character: as it is, or escaped for a URL (once or twice), JSON, a shell or HTML. */
function spellings(character: string): string {
  if (/[A-Za-z0-9]/.test(character)) return character;
  if (/^\s+$/.test(character)) return "(?:\\s|\\+|%(?:25)?2[0Bb]|&nbsp;)+";
  const code = character.codePointAt(0) ?? 0;
  const bytes = Buffer.from(character).toString("hex").match(/../g) ?? [];
  const units = character.split("").map((unit) => unit.charCodeAt(0).toString(16).padStart(4, "0"));
  const entity = ENTITIES[character];
  const forms = [
    // JSON in JSON has up to three backslashes before a quote.
    `\\\\{0,3}${RegExp.escape(character)}`,
    bytes.map((byte) => `(?:%(?:25)?|\\\\{1,2}x)${anyCase(byte)}`).join(""),
    units.map((unit) => `\\\\{1,2}u${anyCase(unit)}`).join(""),
    `&(?:#0*${code}|#[xX]0*${anyCase(code.toString(16))}${entity ? `|${entity}` : ""});`,
    ...(character === "'" ? [`'\\\\{1,2}''`, `'"'"'`] : []),
  ];
  return `(?:${forms.reverse().join("|")})`;
}

/** What Base64 makes of the bytes at each of the three places in its groups, less the ends that depend on neighbours. */
function base64Cores(bytes: Buffer): string[] {
  return [0, 1, 2].map((lead) =>
    Buffer.concat([Buffer.alloc(lead), bytes])
      .toString("base64")
      .slice(Math.ceil((lead * 4) / 3), Math.floor(((lead + bytes.length) * 4) / 3)),
  );
}

/** The commonest encodings, for a search that cannot use a pattern. */
export function encodedForms(value: string): string[] {
  const bytes = Buffer.from(value);
  const forms = [encodeURIComponent(value), ...base64Cores(bytes), bytes.toString("hex")];
  return forms.filter((form) => form !== value && form.length >= SHORTEST_ENCODED);
}

function encodedPattern(value: string): string {
  const bytes = Buffer.from(value);
  const signs: Record<string, string> = { "+": "(?:[+-]|%2[Bb])", "/": "(?:\\\\?/|_|%2[Ff])" };
  const cores = base64Cores(bytes)
    .filter((core) => core.length >= SHORTEST_ENCODED)
    .map((core) => [...core].map((one) => signs[one] ?? one).join("(?:\\r?\\n)?"));
  // The character on each side of a core holds a part of the secret's first or last byte.
  const base64 = cores.map((core) => `[A-Za-z0-9+/_-]?${core}[A-Za-z0-9+/_-]?={0,2}`);
  const hex = (bytes.toString("hex").match(/../g) ?? []).map(anyCase).join("[\\s:]{0,2}");
  return [...base64, hex].join("|");
}

function plainPattern(value: string): RegExp {
  const digits = /^[\d ./-]+$/.test(value) ? value.replace(/\D/g, "") : "";
  // A page groups a card's number, and a terminal breaks a long line.
  const body =
    digits.length >= 6
      ? [...digits].join("[\\s./+-]{0,3}")
      : (value.match(/\s+|./gsu) ?? []).map(spellings).join("(?:\\r?\\n)?");
  if (!isCommon(value)) return new RegExp(body, "giu");
  const before = "(?<=^|[^\\p{L}\\p{N}]|%[\\dA-Fa-f]{2}|\\\\[nrt])";
  return new RegExp(`${before}${body}(?![\\p{L}\\p{N}])`, "gu");
}

type Span = [start: number, end: number];

/** The pieces of a secret that are left where a text was cut through it. */
function cutPieces(text: string, value: string): Span[] {
  const cuts: Span[] = [...text.matchAll(/…|\.{3}/g)].map(({ index, 0: mark }) => [index, index + mark.length]);
  if (text.length >= LONG_TEXT) cuts.push([0, 0], [text.length, text.length]);
  if (cuts.length === 0 || isCommon(value)) return [];
  const lengths = Array.from({ length: value.length - SHORTEST_PIECE }, (_, less) => value.length - 1 - less);
  return cuts.flatMap(([before, after]): Span[] => {
    const head = lengths.find((length) => text.endsWith(value.slice(0, length), before));
    const tail = lengths.find((length) => text.startsWith(value.slice(-length), after));
    return [...(head ? [[before - head, before] as Span] : []), ...(tail ? [[after, after + tail] as Span] : [])];
  });
}

export interface Hit {
  name: string;
  span: Span;
}

/** Puts a placeholder in the place of each hit. Hits that overlap become one. */
export function replaceHits(text: string, hits: Hit[]): string {
  let [masked, from] = ["", 0];
  for (const { name, span } of hits.toSorted((a, b) => a.span[0] - b.span[0] || b.span[1] - a.span[1])) {
    if (span[0] >= from) masked += text.slice(from, span[0]) + placeholderFor(name);
    from = Math.max(from, span[1]);
  }
  return masked + text.slice(from);
}

/** Masks a set of secrets. It cannot know a hash, a cipher, or a value that was taken apart. */
export class Masker {
  private readonly patterns: (SecretValue & { plain: RegExp; encoded: RegExp })[];

  constructor(readonly secrets: SecretValue[] = []) {
    this.patterns = secrets.map((secret) => ({
      ...secret,
      plain: plainPattern(secret.value),
      encoded: new RegExp(encodedPattern(secret.value), "g"),
    }));
  }

  text(text: string): string {
    // A secret may be a part of its own name, and text that is masked twice must stay the same.
    const masked = [...text.matchAll(/\[secret:[\w.-]+\]/g)].map(
      ({ index, 0: all }): Span => [index, index + all.length],
    );
    const isNew = ([start, end]: Span) => !masked.some((one) => one[0] <= start && end <= one[1]);
    const hits = this.patterns.flatMap(({ name, value, plain, encoded }) => {
      const matches = [...text.matchAll(plain), ...text.matchAll(encoded)];
      const spans = matches.map(({ index, 0: match }): Span => [index, index + match.length]);
      return [...spans, ...cutPieces(text, value)].filter(isNew).map((span) => ({ name, span }));
    });
    return replaceHits(text, hits);
  }

  /** A copy of some data with each text masked. `keeps` picks the texts that are glovebox's own words. */
  data<Data>(data: Data, keeps: (field: string, text: string) => boolean = () => false): Data {
    const copy = (value: unknown, field: string): unknown => {
      if (typeof value === "string") return keeps(field, value) ? value : this.text(value);
      if (Array.isArray(value)) return value.map((item) => copy(item, field));
      if (typeof value !== "object" || value === null || value instanceof Uint8Array) return value;
      return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, copy(inner, name)]));
    };
    // Only texts have changed.
    return this.secrets.length ? (copy(data, "") as Data) : data;
  }

  /** The text that a masked one stands for. Only for searching: it must never be typed or sent. */
  unmask(text: string): string {
    return this.secrets.reduce((all, { name, value }) => all.replaceAll(placeholderFor(name), () => value), text);
  }
}
