import { heapBytes, RRegex, restart } from "rregex";
import { messageOf } from "../../base/errors.ts";
import { countLines } from "./text.ts";

const MARK = "\0";
/** The engine's heap fragments without end, so build/patches gives it `restart`, for use once it has grown by this. */
const SPARE_HEAP_BYTES = 4 * 1024 * 1024;
const LITERAL = /^[^\\^$.|?*+()[\]{}]+$/;
/** Where Python's syntax, which agents write, means something else than Rust's. */
const RESPELT: Record<string, string> = { "\\A": "^", "\\Z": "$", "\\z": "$", "\\<": "<", "\\>": ">" };
const ESCAPES_AND_CLASSES = /\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\n/gs;

function respell(pattern: string): string {
  const parts: string[] = pattern.match(ESCAPES_AND_CLASSES) ?? [];
  if (parts.includes("\n") ? !/\(\?\w*x/.test(pattern) : parts.includes("\\n")) {
    throw new Error("it matches within one line, so it cannot hold a line break; use ^ and $");
  }
  return pattern.replace(/\\./gs, (escaped) => RESPELT[escaped] ?? escaped);
}

/**
 * A regular expression that never backtracks: Rust's engine, whose \w and \b know all alphabets, as Python's do.
 * There is one engine in a process, so only one pattern may be open at a time.
 */
export class Pattern implements Disposable {
  private readonly source: string;
  private regex: RRegex | undefined;
  private heapLimit = SPARE_HEAP_BYTES;
  private byLine: boolean;

  constructor(written: string) {
    this.source = respell(written.toWellFormed().normalize());
    if (!LITERAL.test(this.source)) this.compile();
    // A pattern that turns flags off may have its anchors mean the ends of whatever it is given.
    this.byLine = /\(\?\w*-/.test(this.source);
  }

  /** What is wrong with a pattern, without the pattern itself. */
  static faultOf(written: string): string | undefined {
    try {
      using _ = new Pattern(written);
      return undefined;
    } catch (cause) {
      return messageOf(cause).split("\nerror: ").at(-1);
    }
  }

  /** Visits each line with matches, by its index. Lines are parted by `\n`, and there is none after the last. */
  scan(text: string, visit: (line: number, matches: number) => void): void {
    const marked = this.mark(text);
    let [line, end] = [0, marked.indexOf("\n")];
    for (let at = marked.indexOf(MARK); at >= 0; ) {
      for (; end >= 0 && end < at; line++) end = marked.indexOf("\n", end + 1);
      let matches = 0;
      for (; at >= 0 && (end < 0 || at < end); matches++) at = marked.indexOf(MARK, at + 1);
      visit(line, matches);
    }
  }

  private compile(): void {
    this[Symbol.dispose]();
    if (heapBytes() > this.heapLimit) restart();
    this.regex = new RRegex(`(?m)${this.source}`);
    this.heapLimit = heapBytes() + SPARE_HEAP_BYTES;
  }

  /** Replacing is several times faster than having the engine hand out each match. */
  private mark(text: string): string {
    if (this.regex && heapBytes() > this.heapLimit) this.compile();
    const { regex } = this;
    if (!regex) return text.replaceAll(this.source, MARK);
    if (!this.byLine) {
      const marked = regex.replaceAll(text, MARK);
      // With every line break still there, no match ran over one: line by line would give the same.
      if (countLines(marked) === countLines(text)) return marked;
      this.byLine = true;
    }
    return text
      .split("\n")
      .map((line) => regex.replaceAll(line, MARK))
      .join("\n");
  }

  [Symbol.dispose](): void {
    this.regex?.free();
    this.regex = undefined;
  }
}
