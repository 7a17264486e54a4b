import { type CellRange, parseRange, rangeName } from "../../base/content/cell-range.ts";
import { holdsSecret, onlyPixels } from "../../base/content/errors.ts";
import { sleep } from "../../base/deadline.ts";
import { logDropped } from "../../base/debug.ts";
import { Failure, quote } from "../../base/errors.ts";
import { bare, fold, shorten } from "../../base/text.ts";
import { LOOKUP_MS } from "../../base/timeouts.ts";
import { namesSecret } from "../../perception/labels.ts";
import { isExact } from "../../perception/match.ts";
import { isPixelKey } from "../../perception/merge.ts";
import { type Cells, MAX_CONTENT } from "../../protocol/content.ts";
import type { Target } from "../../protocol/desktop.ts";
import { FIELD_TYPES } from "../../protocol/elements.ts";
import { Action } from "../action.ts";
import type { Call } from "../call.ts";
import type { ObserveOptions } from "../screen/observation.ts";
import { surveyRequest, USUAL_READING } from "../screen/survey.ts";
import { estimateTokens, fitItems, pageOfText, TOKEN_BUDGET } from "../tokens.ts";
import { withTargets } from "./targets.ts";

const BUDGET = TOKEN_BUDGET - 1500;
const MAX_HEADERS = 200;
const MAX_HEADER = 60;

interface ReadOptions {
  id?: number;
  label?: string;
  range?: CellRange;
  offset: number;
}

/** As many rows as fit a result, with their formulas. `offset` and `next_offset` count rows. */
function pageOfCells({ top, left, rows, headers, formulas = {}, more }: Cells, offset: number) {
  const byRow = Map.groupBy(Object.entries(formulas), ([address]) => parseRange(address)?.top);
  const titles = headers?.slice(0, MAX_HEADERS).map((title) => shorten(title, MAX_HEADER));
  const lines = fitItems(
    rows.map((row, at) => ({ row, formulas: byRow.get(top + at) ?? [] })),
    BUDGET - estimateTokens(String(titles)),
  );
  if (rows.length > 0 && lines.length === 0) {
    const fix = "Ask for fewer columns with `range`, or for one cell's text by its id.";
    throw new Failure("refused", `row ${top + 1} is too long for one result`, fix);
  }
  const truncated = more || lines.length < rows.length;
  const right = left + (rows[0]?.length ?? 0) - 1;
  const given = lines.flatMap((line) => line.formulas);
  return {
    range: right < left ? undefined : rangeName({ top, left, bottom: top + lines.length - 1, right }),
    headers: titles,
    rows: lines.map(({ row }) => row),
    formulas: given.length ? Object.fromEntries(given) : undefined,
    truncated,
    ...(truncated && { next_offset: offset + lines.length }),
  };
}

/** The whole content of documents, tables and fields, and selections in them. */
export class Content {
  constructor(private readonly call: Call) {}

  read({ id, label, range, offset }: ReadOptions) {
    const { call } = this;
    return Action.run(call, { observe: "none" }, async (action) => {
      const read = async (target?: Target, about?: { element: number; label: string; match?: "partial" | "guess" }) => {
        if (target && isPixelKey(target.key)) throw onlyPixels(target.name, "read");
        const { text = "", formula, cells, unknown } = await action.perform("readElement", { target, range, offset });
        const isCut = text.length >= MAX_CONTENT;
        if (isCut) call.warnings.push(`Only the first ${MAX_CONTENT} characters were read.`);
        const page = cells ? pageOfCells(cells, offset) : { ...pageOfText(text, offset, BUDGET), formula };
        return { ...about, ...page, unknown: unknown || isCut || undefined };
      };
      if (id === undefined && !label) return read();
      const group = label ? await this.groupNamed(action, label) : undefined;
      if (group) return read({ key: group.key, name: quote(group.name) }, { element: group.id, label: group.name });
      return withTargets(call, action, [{ id, text: label }], ([{ key, name, type, id: element, shown, match }]) => {
        // Some toolkits do not mark a masked field.
        if (key.startsWith("atspi ") && type === "input" && namesSecret(shown)) throw holdsSecret(name);
        return read({ key, name }, { element, label: shown, match });
      });
    });
  }

  select({ text, id, nth, ...after }: { text: string; id?: number; nth?: number } & ObserveOptions) {
    const { call } = this;
    return Action.run(call, after, async (action) => {
      const element = id === undefined ? undefined : (await action.find({ id })).element;
      const target = element && { key: element.key, name: `element ${id}` };
      if (target && isPixelKey(target.key)) throw onlyPixels(target.name, "select");
      await action.begin();
      for (const end = performance.now() + LOOKUP_MS.usual; ; await sleep(LOOKUP_MS.longestPause / 2, call.signal)) {
        try {
          const { warnings: _, ...reply } = await action.perform("selectText", { text, nth, target });
          return reply;
        } catch (cause) {
          const mayCome = cause instanceof Failure && (cause.code === "not-found" || cause.details.cause === "unknown");
          if (!mayCome || performance.now() >= end) throw cause;
          logDropped("waiting for words", cause);
        }
      }
    });
  }

  /** The table, group or dialog with just this name, unless a field has it. Its caption would otherwise be read. */
  private async groupNamed(action: Action, label: string) {
    if (parseRange(label)) return undefined;
    const request = surveyRequest(this.call.settings, { ...USUAL_READING, source: "a11y" }, label);
    const { survey } = await action.find({ ...request, containers: { text: label }, seeks: "field" as const });
    if (survey?.elements.some((one) => FIELD_TYPES.includes(one.type) && isExact(one, label))) return undefined;
    const named = (survey?.containers ?? []).filter(
      ({ kind, name }) => (kind === "group" || kind === "dialog") && bare(fold(name)) === bare(fold(label)),
    );
    const innermost = named.filter(({ key }) => !named.some(({ parent }) => parent === key));
    if (innermost.length < 2) return innermost[0];
    throw new Failure("usage", `${quote(label)} names ${innermost.length} tables or groups`, "Pass the id of one.", {
      candidates: innermost.map(({ id, kind, name }) => ({ id, type: kind, label: name })),
    });
  }
}
