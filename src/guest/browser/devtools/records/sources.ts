// Finds the code that a message points at, in the responses that the tab has had.
import { AnyMap, originalPositionFor, sourceContentFor, type TraceMap } from "@jridgewell/trace-mapping";
import { within } from "../../../../base/deadline.ts";
import { dropped } from "../../../../base/debug.ts";
import type { SourcePlace } from "../../capabilities.ts";
import type { Tab } from "../../tab.ts";
import { headerOf } from "../headers.ts";
import { bodyOf, hasBody, textOf } from "./bodies.ts";

const MAX_FILES = 20;
/** Characters on each side of the column, for a line that is minified. */
const AROUND = 80;
const MAP_MS = 5000;
const MAX_MAP_BYTES = 50_000_000;
const MAP_COMMENT = "# sourceMappingURL=";

interface Script {
  lines: string[];
  map: TraceMap | undefined;
}

function excerpt(line: string | undefined, column = 1): string | undefined {
  if (!line || line.trim().length <= 2 * AROUND) return line?.trim() || undefined;
  const start = Math.max(0, column - AROUND);
  return `${start ? "…" : ""}${line.slice(start, column + AROUND).trim()}…`;
}

/** The scripts of one listing, each read once. */
export class Sources {
  private readonly scripts = new Map<string, Promise<Script | undefined>>();

  constructor(private readonly tab: Tab) {}

  /** The place as its author wrote it, where there is a source map, and the code there. */
  async resolve(place: SourcePlace, page: string): Promise<SourcePlace & { code?: string }> {
    const { url, line, column = 1 } = place;
    const script = line ? await this.script(url, page) : undefined;
    if (!line || !script) return place;
    const original = script.map && originalPositionFor(script.map, { line, column: Math.max(0, column - 1) });
    if (!script.map || !original?.source) return { ...place, code: excerpt(script.lines[line - 1], column) };
    const text = sourceContentFor(script.map, original.source)?.split("\n")[original.line - 1];
    const mapped = { url: original.source, line: original.line, column: original.column + 1 };
    return { ...place, ...mapped, code: excerpt(text, mapped.column) };
  }

  private script(url: string, page: string): Promise<Script | undefined> | undefined {
    const key = `${page} ${url}`;
    if (!this.scripts.has(key) && this.scripts.size < MAX_FILES) this.scripts.set(key, this.read(url, page));
    return this.scripts.get(key);
  }

  private async read(url: string, page: string): Promise<Script | undefined> {
    const { tab } = this;
    const request = tab.devtools.records.requests.items.findLast(
      (one) => one.page === page && one.url === url.split("#")[0] && one.kind !== "fetch" && hasBody(one, "response"),
    );
    const body = request && (await bodyOf(tab, request, "response"));
    const text = body && textOf(body);
    if (!request || text === undefined) return undefined;
    const at = request.kind === "document" ? -1 : text.lastIndexOf(MAP_COMMENT);
    const link =
      headerOf(request.responseHeaders, "sourcemap") ??
      (at < 0 ? "" : /^\S*/.exec(text.slice(at + MAP_COMMENT.length))?.[0]);
    const map = link ? await this.readMap(link, url).catch(dropped("reading a source map")) : undefined;
    return { lines: text.split(/\r?\n/), map };
  }

  /** A map that is a file must be of its script's origin, so that a page cannot have glovebox read another's. */
  private async readMap(link: string, scriptUrl: string): Promise<TraceMap | undefined> {
    const { href, protocol, origin } = new URL(link, scriptUrl);
    if (protocol === "data:") return new AnyMap(await (await fetch(href)).text(), scriptUrl);
    if (!/^https?:$/.test(protocol) || origin !== URL.parse(scriptUrl)?.origin) return undefined;
    const bytes = await within(MAP_MS, Promise.resolve(this.tab.driver.load?.(href, MAX_MAP_BYTES)));
    return bytes && new AnyMap(new TextDecoder().decode(bytes), href);
  }
}
