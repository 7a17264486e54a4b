import { applyEdits, modify, type ParseError, parse, printParseErrorCode } from "jsonc-parser";

/** JSON with comments and trailing commas. An empty file is an empty object. */
export function parseJsonc(text: string): unknown {
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (!errors[0]) return value === undefined ? {} : value;
  const line = text.slice(0, errors[0].offset).split(/\r\n?|\n/).length;
  const fault = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&");
  throw new Error(`it is not valid JSON (${fault.toLowerCase()} on line ${line})`);
}

/** Sets one value, in the text's own indentation and line ends, and keeps its comments. */
export function setJsonc(text: string, path: string[], value: unknown): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length, eol };
  // In a text of comments alone, the library would put the object after them on the same line.
  const holder = parse(text) === undefined ? `${text.trim() && text.trimEnd() + eol}{}${eol}` : text;
  return applyEdits(holder, modify(holder, path, value, { formattingOptions }));
}
