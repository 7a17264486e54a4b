import {
  findNodeAtLocation,
  type JSONPath,
  type ParseError,
  parse,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";

/** JSON with comments and trailing commas. An empty file is an empty object. */
export function parseJsonc(text: string): unknown {
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (!errors[0]) return value === undefined ? {} : value;
  const line = text.slice(0, errors[0].offset).split(/\r\n?|\n/).length;
  const fault = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&");
  throw new Error(`it is not valid JSON (${fault.toLowerCase()} on line ${line})`);
}

function nodeAt(text: string, path: JSONPath) {
  const root = parseTree(text, [], { allowTrailingComma: true });
  return root && findNodeAtLocation(root, path);
}

export function spanInJsonc(text: string, path: JSONPath): [start: number, end: number] | undefined {
  const node = nodeAt(text, path);
  return node && [node.offset, node.offset + node.length];
}

/**
 * Inserts a key at the end of its object, in the text's own indentation and line ends. The library's `modify` would
 * lay out the neighbouring lines anew, and move their comments.
 */
export function addJsonc(text: string, path: string[], value: unknown): string {
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const [parentPath, key = ""] = [path.slice(0, -1), path.at(-1)];
  const parent = nodeAt(text, parentPath);
  if (!parent && parentPath.length) return addJsonc(text, parentPath, { [key]: value });
  if (!parent) return addJsonc(`${text}${/(^|\n)$/.test(text) ? "" : eol}{}${eol}`, path, value);
  if (parent.type !== "object") throw new Error(`its "${parentPath.join(".")}" is not an object`);

  const last = parent.children?.at(-1);
  const [afterLast, closing] = [
    last ? last.offset + last.length : parent.offset + 1,
    parent.offset + parent.length - 1,
  ];
  // Only comments, white space and a trailing comma stand between the last value and the closing brace.
  const tail = text.slice(afterLast, closing);
  const comma = last && !tail.replace(/\/\/[^\r\n]*|\/\*.*?\*\//gs, "").includes(",") ? "," : "";
  const endsLine = /[\r\n]/.test(tail);
  const at = afterLast + (endsLine ? tail.search(/[\r\n]\s*$|$/) : tail.length);

  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const lineAt = (depth: number) => eol + unit.repeat(depth);
  const lines = `${JSON.stringify(key)}: ${JSON.stringify(value, null, unit)}`.replaceAll("\n", lineAt(path.length));
  const added =
    last && !endsLine
      ? ` ${JSON.stringify(key)}: ${JSON.stringify(value)}`
      : lineAt(path.length) + lines + (endsLine ? "" : lineAt(path.length - 1));
  return text.slice(0, afterLast) + comma + text.slice(afterLast, at) + added + text.slice(at);
}

/** Sets one value, and keeps the rest of the text as it is. */
export function setJsonc(text: string, path: string[], value: unknown): string {
  const span = spanInJsonc(text, path);
  return span ? text.slice(0, span[0]) + JSON.stringify(value) + text.slice(span[1]) : addJsonc(text, path, value);
}
