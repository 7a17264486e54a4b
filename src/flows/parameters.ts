// Puts parameters in the place of the values that a job was done with.
import { escapeTemplate, type Values } from "./template.ts";

/** A shorter value counts only where it is a whole argument. */
const SHORTEST_PART = 3;
const WORD = "[\\p{L}\\p{N}]";

export class Parameters {
  constructor(
    readonly values: Values,
    /** The names that have been put somewhere. */
    readonly used = new Set<string>(),
  ) {}

  with(more: Values): Parameters {
    return new Parameters({ ...this.values, ...more }, this.used);
  }

  /** A template for a text. A value is replaced only where it stands as whole words. */
  inText(text: string, spellings = (value: string) => [value], before = `(?<!${WORD})`): string {
    const forms = Object.entries(this.values)
      .flatMap(([name, value]) => spellings(value).map((form) => ({ name, form })))
      .filter(({ form }) => form === text || form.length >= SHORTEST_PART)
      .sort((a, b) => b.form.length - a.form.length);
    if (forms.length === 0 || text === "") return escapeTemplate(text);
    const any = new RegExp(`${before}(${forms.map(({ form }) => RegExp.escape(form)).join("|")})(?!${WORD})`, "u");
    const templates = text.split(any).map((piece, at) => {
      const name = at % 2 ? forms.find(({ form }) => form === piece)?.name : undefined;
      if (name) this.used.add(name);
      return name ? `{{${name}}}` : escapeTemplate(piece);
    });
    return templates.join("");
  }

  /**
   * In an address a value is its start, or that of a query's field. A user named `admin` is not the path `/admin/`, so a
   * path counts only for a value that nothing else has used.
   */
  inUrl(url: string): string {
    const spellings = (value: string) => {
      const encoded = encodeURIComponent(value.toWellFormed());
      return [value, encoded, encoded.replaceAll("%20", "+")];
    };
    const unused = Object.entries(this.values).filter(([name]) => !this.used.has(name));
    const inPath = unused.flatMap(([, value]) => spellings(value).map(RegExp.escape));
    const starts = inPath.length ? `|(?<=[^/]/)(?=(?:${inPath.join("|")})(?:[/?#]|$))` : "";
    return this.inText(url, spellings, `(?:(?<=^|=)${starts})`);
  }

  holds(text: string): boolean {
    return new Parameters(this.values).inText(text) !== escapeTemplate(text);
  }
}
