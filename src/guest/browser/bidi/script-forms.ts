// Firefox evaluates a plain script. Models also write `await` and `return` at its top level, as DevTools allow.
import { logDropped } from "../../../base/debug.ts";

/** How many of a script's last line ends and semicolons are tried as the start of its last statement. */
const MAX_SPLITS = 200;

const AsyncFunction = (async () => {}).constructor;

/** Whether this is valid as the body of such a function. It is parsed here, and never run. */
function parses(kind: typeof AsyncFunction, body: string): boolean {
  try {
    kind(body);
    return true;
  } catch (cause) {
    if (!(cause instanceof SyntaxError)) logDropped("parsing a script", cause);
    return false;
  }
}

/** A script whose value, once awaited, is what `js` returns, or else the value of its last statement. */
export function asExpression(js: string): string {
  // A class's static block is the one place in a function where neither word is allowed.
  const isPlain = parses(Function, `(class { static {${js}\n} })`) || !/\b(await|return)\b/.test(js);
  if (isPlain || !parses(AsyncFunction, js)) return js;
  const code = js.replace(/[\s;]+$/, "");
  const starts = [0, ...[...code.matchAll(/[;\n}]/g)].map(({ index }) => index + 1).slice(-MAX_SPLITS)];
  // The earliest start wins, since a line that goes on from the one before may also be valid alone.
  const returning = starts
    .values()
    .filter((at) => parses(AsyncFunction, code.slice(0, at)) && !goesOn(code, at))
    .map((at) => `${code.slice(0, at)};return (${code.slice(at)}\n)`)
    .find((body) => parses(AsyncFunction, body));
  return `(async () => {${returning ?? js}\n})()`;
}

/** Whether what follows a place may belong to the statement before it, or to a comment that the place lies in. */
function goesOn(code: string, at: number): boolean {
  if (at === 0) return false;
  const inComment = code[at - 1] !== "\n" && parses(AsyncFunction, `${code.slice(0, at)} )`);
  return inComment || (!/;\s*$/.test(code.slice(0, at)) && /^\s*[([`+\-/]/.test(code.slice(at)));
}
