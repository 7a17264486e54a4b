// Which row, group, dialog or window `within` means, and when a partial match would stand for another record.
import { Failure, quote } from "../base/errors.ts";
import { cutsProperName, onlyBegins, placesIn } from "../base/partial-match.ts";
import { bare, fold, shorten } from "../base/text.ts";
import type { Container } from "../protocol/containers.ts";
import type { FoundElement } from "../protocol/elements.ts";
import type { IdentifiedContainer } from "../protocol/survey.ts";

export const MAX_CANDIDATES = 10;
const MAX_CONTEXT = 100;
/** A longer text is prose, and no record's name. */
const LONGEST_NAME = 80;
/** How many characters on each side of a match's end must stand together elsewhere, to count as one name. */
const JOINT = 3;
/** The keys that a toolbar adds to a command's name, as in `Save (Ctrl+S)`. */
const SHORTCUT = / \((ctrl|alt|shift|meta)\+[^()]+\)$/;

/** A row, list item or card: one of several that are alike. */
export const isRecord = ({ kind }: Container) => kind === "row" || kind === "item" || kind === "card";
const saidBy = ({ name, texts }: Container) => [...new Set([name, ...texts])].filter(Boolean);
/** A header's letters: the marks and numbers that show a table's order are no part of its name. */
const headerName = (header = "") => fold(header).replace(/\P{L}+/gu, "");
/** With a `column`, a table's row says only what stands below that header. */
const saidIn = (container: Container, column: string | undefined) =>
  column && container.columns?.some(Boolean)
    ? container.texts.filter((_, at) => headerName(container.columns?.[at]) === headerName(column))
    : saidBy(container);
const summary = (container: Container) => shorten(saidBy(container).join(" | "), MAX_CONTEXT);

export type Placed = Pick<FoundElement, "type" | "label" | "container" | "inList">;

/** The container that `within` names, and whether a part of a text named it. */
export interface Scope {
  has(element: Placed): boolean;
  /** Whether it lies in no further row or item inside it. */
  owns?(element: Placed): boolean;
  partial: boolean;
}

/** The containers of one survey. */
export class Containers {
  private readonly byKey: Map<string, IdentifiedContainer>;

  constructor(private readonly all: IdentifiedContainer[] = []) {
    this.byKey = new Map(all.map((container) => [container.key, container]));
  }

  /** A container and those around it, from the inside out. */
  chain(key: string | undefined): IdentifiedContainer[] {
    const chain: IdentifiedContainer[] = [];
    for (let one = this.byKey.get(key ?? ""); one && !chain.includes(one); one = this.byKey.get(one.parent ?? ""))
      chain.push(one);
    return chain;
  }

  /** What tells an element from its namesakes: what the nearest container says that says more than its label. */
  contextOf({ label, container }: Placed): string | undefined {
    for (const one of this.chain(container)) {
      const said = saidBy(one).filter((text) => text !== label);
      const context = isRecord(one) ? said.join(" | ") : one.name || said[0];
      if (context) return shorten(context, MAX_CONTEXT);
    }
    return undefined;
  }

  /** Whether `wanted`, a part of one of an element's names, stops short of naming the record that it belongs to. */
  namesAnotherRecord({ type, container, inList }: Placed, name: string, wanted: string): boolean {
    const folded = fold(name);
    if (folded.replace(SHORTCUT, "") === wanted) return false;
    const begins = onlyBegins(folded, wanted);
    const isField = /^(input|select|slider)$/.test(type);
    // `First` is a form's `First Name`.
    const cuts = cutsProperName(name, wanted) && !(isField && begins);
    if ((type === "item" || type === "radio") && (begins || cuts)) return true;
    const record = this.chain(container).find(isRecord);
    if (type === "text" && name.length > LONGEST_NAME) return false;
    // A tab's count, as in `Issues 12`, is no part of its name.
    if (type === "tab") return cutsProperName(name.replace(/ \d+$/, ""), wanted);
    if (!record) return inList === true && cuts;
    const texts = saidBy(record).map((text) => bare(fold(text)));
    const others = texts.filter((text) => text !== bare(folded));
    const end = (placesIn(folded, wanted)[0] ?? 0) + wanted.length;
    const rest = bare(folded.slice(end).replace(/^[ ,:–-]+/, ""));
    if (!/[\p{L}\p{N}]/u.test(rest)) return begins;
    // `Select Acme` ends inside the row's `Acme Europe`.
    const joint = folded.slice(Math.max(0, end - JOINT), end + JOINT);
    if (others.some((text) => text.includes(joint) && (folded.includes(text) || begins))) return true;
    // `Delete` leaves out only the row's name in `Delete Omar`.
    const isAction = /^(button|icon|checkbox|radio)$/.test(type) || (type === "link" && !texts[0]?.startsWith(wanted));
    if (isAction && others.includes(rest)) return false;
    if (!begins) return cuts;
    const isRecordsName = texts.find((text) => /\p{L}/u.test(text)) === bare(folded);
    if (isField) return isRecordsName && record.kind !== "card";
    // A button says what it does, as in `Add to cart`, unless it goes on with a proper name or a number.
    const goesOnWithName = /^[^\p{L}\p{N}]*[\p{Lu}\p{N}]/u.test(name.trim().slice(end));
    return !/^(button|icon)$/.test(type) || isRecordsName || goesOnWithName || (cuts && wanted.includes(" "));
  }

  /** All that lies in the container with this key. */
  scopeOf(key: string, partial = false): Scope {
    return { partial, has: ({ container }) => this.chain(container).some((one) => one.key === key) };
  }

  /**
   * The innermost container that has a text. Throws where there is none, or a tie. Where the elements that are `sought`
   * are given, a container that holds none of them is no rival, unless it is a twin of one that does.
   */
  named(text: string, exact: boolean, column?: string, sought: Placed[] = []): Scope {
    const wanted = bare(fold(text));
    const says = (test: (said: string) => boolean) => (container: Container) =>
      saidIn(container, column).some((said) => test(bare(fold(said))));
    // The text may run over several cells, as a first and a last name do.
    const spans = ({ texts, columns }: Container) =>
      !(column && columns) &&
      texts.some((_, from) => [2, 3, 4].some((count) => fold(texts.slice(from, from + count).join(" ")) === wanted));
    const whole = this.all.filter((one) => says((said) => said === wanted)(one) || spans(one));
    const near = this.all.filter(says((said) => said.includes(wanted)));
    // Where a record only begins the same, the one that was meant is missing, and nothing stands in for it.
    const missing = near.some((one) => isRecord(one) && says((said) => onlyBegins(said, wanted))(one));
    const parts = exact || missing ? [] : near.filter(says((said) => placesIn(said, wanted).length > 0));
    const [first, second, ...more] = this.rivals(this.best(whole.length ? whole : parts), sought);
    if (!first) {
      const fix = /^\d+$/.test(text) ? `For an id, pass "id:${text}".` : "Pass the whole text of one of its cells.";
      const details = near.length ? { candidates: asCandidates(near) } : {};
      throw new Failure("not-found", `no row, group, dialog or window has the text ${quote(text)}`, fix, details);
    }
    if (second) {
      const error = `\`within\` ${quote(text)} matches ${2 + more.length} containers equally well`;
      const candidates = asCandidates([first, second, ...more]);
      throw new Failure("usage", error, `Pass the id of one, as in within="id:${first.id}".`, { candidates });
    }
    const scope = this.scopeOf(first.key, whole.length === 0);
    const owns = ({ container }: Placed) =>
      this.chain(container).find((one) => one === first || isRecord(one)) === first;
    if (isRecord(first)) return { ...scope, owns };
    // A message such as `Omar was removed` does not make the rows below it Omar's.
    return fold(first.name).includes(wanted) ? scope : { ...scope, has: owns };
  }

  /** A document's name also stands in its tab and in a list of files, and neither of those holds its fields. */
  private rivals(found: IdentifiedContainer[], sought: Placed[]): IdentifiedContainer[] {
    const holders = found.filter(({ key }) => sought.some(this.scopeOf(key).has));
    const isTwin = (one: Container) => holders.some(({ kind, parent }) => kind === one.kind && parent === one.parent);
    return holders.length ? found.filter(isTwin) : found;
  }

  /** Those that hold none of the others, and of these the uncovered ones if there are any. */
  private best(found: IdentifiedContainer[]): IdentifiedContainer[] {
    const outer = new Set(found.flatMap(({ parent }) => this.chain(parent)));
    const innermost = found.filter((one) => !outer.has(one));
    // Only a dialog wins by being on top: a row under a fixed bar is as likely to be meant as any other.
    const onTop = innermost.filter((one) => !one.covered && this.chain(one.key).some(({ kind }) => kind === "dialog"));
    return onTop.length && innermost.every((one) => one.covered || onTop.includes(one)) ? onTop : innermost;
  }
}

const asCandidates = (containers: IdentifiedContainer[]) =>
  containers.slice(0, MAX_CANDIDATES).map((one) => ({ id: one.id, type: one.kind, label: summary(one) }));
