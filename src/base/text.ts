// Pure text helpers. The injected script uses them too, so they import nothing.

/** The form in which texts are compared: without case, curly quotes or extra spaces. */
export const fold = (text: string): string =>
  text.normalize("NFKC").toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/\s+/g, " ").trim();

/** Without the colon, star or dots that follow a field's or a menu item's name. */
export const bare = (folded: string): string => folded.replace(/[ :*.]{1,8}$/, "") || folded;

export const shorten = (text: string, maxLength: number): string =>
  text.length > maxLength ? `${text.slice(0, maxLength - 1)}…` : text;

/** Control characters, and the marks that change the direction of text. With them, one name can read as another. */
export const HIDDEN_MARKS = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** As in `2026-03-31T14:30:00`, in this machine's time zone. */
export const localTime = (ms: number): string =>
  new Date(ms - new Date(ms).getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
