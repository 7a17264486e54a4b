import { Failure } from "../../base/errors.ts";

const MAX_CHARACTERS = 20_000;

/** Text that keys can produce, with each kind of line end as one `\n`. */
export function requireTypable(text: string): string {
  if (text.length > 2 * MAX_CHARACTERS || [...text].length > MAX_CHARACTERS) {
    const fix = 'Type it in parts, or use clipboard(action="set") and press ctrl+v.';
    throw new Failure("usage", `the text is longer than ${MAX_CHARACTERS} characters`, fix);
  }
  const odd = /(?![\t\n\r])[\p{Cc}\p{Cs}]/u.exec(text);
  if (!odd) return text.replace(/\r\n?/g, "\n");
  const code = odd[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
  const error = `the text holds U+${code}, which is no character, at offset ${[...text.slice(0, odd.index)].length}`;
  throw new Failure("usage", error, "Remove it. For keys such as Escape or ctrl+c, use press_keys.");
}
