// Reads the plain YAML that a flow is written in, and tells the line of each part.
import { Document, isMap, isNode, isScalar, Lexer, LineCounter, parseAllDocuments, visit } from "yaml";
import { Failure, quote } from "../base/errors.ts";
import { shorten } from "../base/text.ts";

const MAX_NESTING = 20;
/** A step takes under 100. The parser's time and memory grow with these, and most where each is an error. */
const MAX_TOKENS = 200_000;
/** It may quote a key of any length. */
const MAX_REASON = 500;
const DEEP_LINE = new RegExp(`^ *(- ){${MAX_NESTING}}|^ {${4 * MAX_NESTING}} *[^ \\n]*:$`, "m");
const TOO_DEEP = `it is nested more than ${MAX_NESTING} deep`;

/** `offset` is an index into the text. */
type Refuse = (offset: number, why: string, fix?: string) => Failure;

export interface Lines {
  lineOf(...path: PropertyKey[]): number;
  /** The refusal of what stands at a path, such as `["steps", 2]`. */
  malformed(path: PropertyKey[], why: string, fix?: string): Failure;
}

/** For a faulty line that was copied from a chat or a web page, where the parser's words would not name the cause. */
function pastingAdvice(line = ""): string | undefined {
  if (line.startsWith("```")) return "Remove the ``` lines around the flow.";
  if (/(^ *-?|:)\u00a0/.test(line))
    return "That line has a no-break space, which YAML takes for text: use a plain one.";
  return undefined;
}

function requireWithinLimits(text: string, refuse: Refuse): void {
  const deep = DEEP_LINE.exec(text);
  if (deep) throw refuse(deep.index, TOO_DEEP);
  let [count, depth, offset] = [0, 0, 0];
  for (const token of new Lexer().lex(text)) {
    // The lexer also gives control characters of its own, which are not in the text.
    if (token.length === 1 && "\x02\x18\x1f".includes(token)) continue;
    if (token === "[" || token === "{") depth++;
    if (token === "]" || token === "}") depth--;
    if (depth > MAX_NESTING) throw refuse(offset, TOO_DEEP);
    if (++count > MAX_TOKENS)
      throw refuse(offset, `it has more than ${MAX_TOKENS} tokens of YAML`, "Split the flow into several.");
    offset += token.length;
  }
}

function requirePlain(document: Document, refuse: Refuse): void {
  const [error] = document.errors;
  if (error) throw refuse(error.pos[0], error.message, "Correct the YAML. Put a text with : # { or * in quotes.");
  visit(document, {
    Alias(_, { range }) {
      throw refuse(range?.[0] ?? 0, "a flow has no aliases", "Put a text that begins with * in quotes.");
    },
    // The library's own search for a repeated key compares each with all the others.
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const key of items.map((pair) => pair.key).filter(isNode)) {
        const at = key.range?.[0] ?? 0;
        if (!isScalar(key)) throw refuse(at, "YAML reads {{ as a map", 'Put the text in quotes, as in "{{who}}".');
        if (seen.has(key.value))
          throw refuse(at, `${quote(key.value)} is given twice`, "Remove one, or begin a new step with a dash.");
        seen.add(key.value);
      }
    },
  });
}

const isEmpty = ({ contents }: Document) => !contents || (isScalar(contents) && !contents.value);

/** Every value is read as text, so `007` and `no` stay what they are. A tool turns text into what it needs. */
export function readYaml(text: string, path: string): Lines & { written: unknown } {
  const refuseLine = (line: number, why: string, fix = "Correct that line.") => {
    const advice = `${pastingAdvice(text.split("\n", line).at(-1)) ?? fix} Nothing was done.`;
    return new Failure("usage", `${path}, line ${line}: ${shorten(why, MAX_REASON)}`, advice, { line });
  };
  const refuse: Refuse = (offset, why, fix) => refuseLine(text.slice(0, offset).split("\n").length, why, fix);
  requireWithinLimits(text, refuse);
  const lineCounter = new LineCounter();
  const [document = new Document(), ...later] = parseAllDocuments(text, {
    schema: "failsafe",
    lineCounter,
    prettyErrors: false,
    logLevel: "silent",
    uniqueKeys: false,
  });
  requirePlain(document, refuse);
  const second = later.find((one) => !isEmpty(one));
  if (second)
    throw refuse(
      second.range[0],
      "a second YAML document begins, whose steps would not be run",
      "Remove the --- or ... before it.",
    );

  function lineOf(...keys: PropertyKey[]): number {
    const holder = document.getIn(keys.slice(0, -1), true);
    const pair = isMap(holder) ? holder.items.find(({ key }) => isScalar(key) && key.value === keys.at(-1)) : undefined;
    const node = pair?.key ?? document.getIn(keys, true);
    if (isNode(node) && node.range) return lineCounter.linePos(node.range[0]).line;
    return keys.length ? lineOf(...keys.slice(0, -1)) : 1;
  }
  return { written: document.toJS(), lineOf, malformed: (keys, why, fix) => refuseLine(lineOf(...keys), why, fix) };
}
