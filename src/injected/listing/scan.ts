// Turns the walk's candidates into the elements that can really be seen and clicked.
import type { Box, Point } from "../../base/geometry.ts";
import { fold, shorten } from "../../base/text.ts";
import type { Traits } from "../../protocol/elements.ts";
import { boundingBox, boxesOf, clipAll, findPoint, overlap } from "../dom/boxes.ts";
import { whileReading } from "../dom/memo.ts";
import { numberOf } from "../dom/numbers.ts";
import { isDisabled, isSecret } from "../dom/states.ts";
import { MAX_LABEL, tidy } from "../dom/text.ts";
import { parentOf } from "../dom/tree.ts";
import { type HitTest, isRendered, isUnderBar, isVisibleAt, mayBeSeen } from "../dom/visibility.ts";
import { isListBox } from "../fields/choices/list-box.ts";
import { contentName, declaredName } from "../names/accessible.ts";
import { hasWords, type nameOf } from "../names/name.ts";
import { textsOnShape } from "../names/shape.ts";
import { isCard, traitsOf, withReadName } from "./controls.ts";
import { excerpt } from "./excerpt.ts";
import { isInList } from "./flat-lists.ts";
import { takeHosts, takeSearch } from "./hosts.ts";
import { takeChanges } from "./kept/changes.ts";
import { cachedHitTest } from "./kept/hit-cache.ts";
import { cachedNames } from "./kept/name-cache.ts";
import { canKeepScan, watchUnchanged } from "./kept/unchanged.ts";
import { aimOf, clickAreas, clickGoesTo, listingOf } from "./listed.ts";
import {
  type Control,
  isWrapper,
  mergeTraits,
  textNodeIn,
  twinsIn,
  withoutDrawings,
  withoutLabels,
} from "./nesting.ts";
import { markupTest, splitTest } from "./search.ts";
import { type Candidate, walk } from "./walk.ts";
import { mergeWidgets } from "./widgets.ts";

const SLIVER = 24;
const MAX_ELEMENTS = 3000;
const MAX_OFFSCREEN = 1000;
/** Points tried across and down a box, where the usual five would cost too much. */
const FEW_POINTS = 3;
const FIELDS = /^(input|select|checkbox|radio|slider)$/;

/** An element in its frame's CSS pixels. `ref` is its node's number, and for text a slash and its run's. */
export interface PageElement extends Traits {
  ref: string;
  interactive: boolean;
  box: Box;
  center: Point;
  covered?: boolean;
}

type Place = Pick<PageElement, "box" | "center" | "covered"> & { offscreen: boolean };

let last = { query: "", holes: [] as Box[], elements: [] as PageElement[] };
/** The last list, with what it was asked for, while it may be given again. */
let kept: { request: string; list: ReturnType<typeof listElements>; isUnchanged(): boolean } | undefined;

/**
 * Lists this frame's elements; with a query, also those out of view that match it. `holes` are the parts of the frame
 * that other windows cover. In the result, only pixels can tell what `blind` shows, `more` says that a limit was
 * reached, `hosts` may have closed shadow roots that the driver has not been asked about yet, and `search` asks it to
 * look for those everywhere. With `renderCount`, as `Frame.renderCount` gives it, an unchanged frame is not read again.
 */
export function scan(query: string, holes: Box[], renderCount: number | null = null) {
  const { hosts, panes: _, ...listed } = currentList(query, holes, renderCount);
  last = { query, holes, elements: listed.elements };
  return { ...listed, ...takeHosts(hosts), search: !query && takeSearch() };
}

/** Gives the kept list where that still holds, and keeps a new one where it can. */
export function currentList(query: string, holes: Box[], renderCount: number | null) {
  const request = JSON.stringify([query, holes, renderCount]);
  if (kept?.request === request && kept.isUnchanged()) return kept.list;
  const list = whileReading(() => listElements(query, holes));
  if (renderCount !== null && !list.more && canKeepScan())
    kept = { request, list, isUnchanged: watchUnchanged(list.panes) };
  return list;
}

/** What the last scan listed. */
export const lastListing = (): PageElement[] => last.elements;

export const lastQuery = (): string => last.query;

/** What the last scan would list now. */
export const listAgain = (): PageElement[] => whileReading(() => listElements(last.query, last.holes)).elements;

function listElements(query: string, holes: Box[]) {
  kept = undefined;
  const folded = fold(query);
  const { found: walked, hosts, panes, layout, cut } = walk(folded ? markupTest(folded) : undefined);
  const found = mergeWidgets(walked);
  const changes = takeChanges(layout);
  const list = new ElementList(folded, holes, cachedHitTest(changes), cachedNames(layout, changes));
  list.addControls(found.filter(isControl));
  for (const candidate of found) {
    if (candidate.run) list.addText(candidate, candidate.run);
    else if (candidate.type === "image" || candidate.element.localName === "img") list.addPicture(candidate);
  }
  return { elements: [...list.listed.values()], blind: list.blind, more: cut || list.full, hosts, panes };
}

const isControl = ({ run, type, inferred }: Candidate) => !run && (type !== "image" || inferred);

type Listed = Control & { candidate: Candidate };

/** The elements of one scan. Controls go in first, so that text which only repeats them can be left out. */
class ElementList {
  readonly listed = new Map<Candidate, PageElement>();
  readonly blind: Box[] = [];
  full = false;
  private readonly controls = new Map<Element, PageElement>();
  private offscreen = 0;
  private readonly isPiece: ReturnType<typeof splitTest>;

  constructor(
    private readonly query: string,
    private readonly holes: Box[],
    private readonly hitTest: HitTest,
    private readonly names: typeof nameOf,
  ) {
    this.isPiece = splitTest(query);
  }

  addControls(candidates: Candidate[]): void {
    for (const { element, type } of candidates)
      Object.assign(listingOf(element), { type, partOf: undefined, aim: undefined });
    // From the inside out, so that each control's inner ones are known.
    const innerOf = new Map<Candidate, Listed[]>();
    for (const candidate of withoutDrawings(withoutLabels(candidates)).reverse()) {
      const { element, clip, within } = candidate;
      if (this.controls.has(element) || (!this.query && !clip)) continue;
      const inner = innerOf.get(candidate) ?? [];
      const traits = this.addControl(candidate, inner);
      if (traits)
        for (const one of [element, ...(candidate.drawings ?? []), ...textsOnShape(element)])
          this.controls.set(one, traits);
      if (!within) continue;
      const siblings = innerOf.get(within) ?? [];
      siblings.push(...(traits ? [{ element, traits, candidate }] : inner));
      innerOf.set(within, siblings);
    }
  }

  addText(candidate: Candidate, { pieces, ordinal }: NonNullable<Candidate["run"]>): void {
    const { element, clip, type, away } = candidate;
    if (!clip && !this.query) return;
    // What costs no call into the browser comes first.
    const label = excerpt(pieces, clip?.[1] ?? 0, this.query);
    const matches = () => fold(label).includes(this.query) || this.isPiece(element, label);
    if (!label || ((away || !clip) && !matches()) || this.repeatsControl(candidate, label)) return;
    const nodes = pieces.filter((piece) => piece instanceof Text);
    const boxes = nodes.flatMap(boxesOf);
    if (!this.query && !(clip && overlap(boundingBox(boxes), clip))) return;
    const parent = (nodes[0] && parentOf(nodes[0])) ?? element;
    if (!mayBeSeen(parent) || isSecret(parent)) return;
    const place = this.place([boxes], clip, (point) => this.showsText(nodes, point), FEW_POINTS);
    if (place && this.add(candidate, `${numberOf(element)}/${ordinal}`, { type, label }, false, place))
      listingOf(element).runs.set(ordinal, nodes);
  }

  addPicture(candidate: Candidate): void {
    const { element, clip } = candidate;
    if (!isRendered(element) || /^i?frame$/.test(element.localName)) return;
    const place = this.place([boxesOf(element)], clip, (at) => isVisibleAt(element, at, this.hitTest), FEW_POINTS);
    if (!place) return;
    const [, , width, height] = place.box;
    const drawn = element.localName !== "img" && element.role !== "img";
    const mayHoldText = drawn ? width > 24 && height > 12 : width >= 100 && height >= 20;
    if (!place.offscreen && mayHoldText) this.blind.push(place.box);
    const description = tidy(element.getAttribute("alt") ?? element.ariaLabel ?? element.getAttribute("title"));
    const label = shorten(description || (drawn ? element.localName : ""), MAX_LABEL);
    if (label && !isControl(candidate) && !this.repeatsControl(candidate, label))
      this.add(candidate, String(numberOf(element)), { type: "image", label }, false, place);
  }

  private addControl(candidate: Candidate, inner: Listed[]): PageElement | undefined {
    const { element, clip, inferred, type, drawings = [] } = candidate;
    if (candidate.away && !candidate.within && inner.length === 0 && this.cannotMatch(candidate)) return undefined;
    const listing = listingOf(element);
    const takesNoClicks = isDisabled(element) || isListBox(element);
    const test = (point: Point) =>
      takesNoClicks
        ? [element, ...drawings].some((one) => isVisibleAt(one, point, this.hitTest))
        : clickGoesTo(element, this.hitTest.elementAt(...point));
    const findPlace = () =>
      this.place(clickAreas(element), clip, test, element instanceof SVGElement ? FEW_POINTS : undefined);
    // Where it holds others, a twin among them may be all that a click can get to.
    let place = inner.length ? undefined : findPlace();
    if (!place && inner.length === 0) return undefined;
    let traits = withReadName(element, traitsOf(element, type, this.query, this.names), this.query);
    if (inferred) {
      if (isCard(element)) listing.aim = textNodeIn(element, Boolean);
      // A bar or row may act on each of its parts, so a click goes to the words that were asked for.
      if (this.query && element.childElementCount > 1)
        listing.aim = textNodeIn(element, (text) => fold(text) === this.query) ?? listing.aim;
      if (isWrapper({ element, traits }, inner)) {
        listing.type = undefined;
        return undefined;
      }
    }
    const twins = twinsIn({ element, traits }, inner);
    for (const twin of twins) listingOf(twin.element).partOf = element;
    place ??= findPlace();
    if (!place) {
      for (const twin of twins) listingOf(twin.element).partOf = undefined;
      return undefined;
    }
    for (const twin of twins) {
      this.listed.delete(twin.candidate);
      listing.aim = twin.element;
    }
    if (twins.length) traits = mergeTraits(traits, twins);
    if (listing.aim && clip) place.center = findPoint(clipAll(aimOf(element), clip), this.holes, test) ?? place.center;
    return this.add(candidate, String(numberOf(element)), traits, true, place);
  }

  /** Whether none of a link's or button's names holds the query, which spares working out all that is listed of it. */
  private cannotMatch({ element, type, inferred }: Candidate): boolean {
    if (inferred || !/^(link|button|item|tab)$/.test(type) || markupTest(this.query)(element)) return false;
    const name = declaredName(element) || contentName(element);
    // One with no letters is named by a guess.
    return /\p{L}/u.test(name) && !fold(name).includes(this.query) && !this.isPiece(element, name);
  }

  /** Where it is on the screen; else, for a query, where it lies covered or out of view; else undefined. */
  private place(
    areas: Box[][],
    clip: Box | undefined,
    test: (point: Point) => boolean,
    perAxis?: number,
  ): Place | undefined {
    for (const boxes of areas) {
      const visible = clip ? clipAll(boxes, clip) : [];
      const center = findPoint(visible, this.holes, test, perAxis);
      if (center) return { box: boundingBox(visible), center, offscreen: false };
    }
    const box = boundingBox(areas[0] ?? []);
    if (!this.query || box[2] <= 2 || box[3] <= 2 || box[0] + box[2] + scrollX < -2000) return undefined;
    // A sliver at the edge of a pane may lie under its border, and is not covered but scrolled away.
    const [, , width = 0, height = 0] = (clip && overlap(box, clip)) ?? [];
    const covered = (width > Math.min(box[2] / 2, SLIVER) && height > Math.min(box[3] / 2, SLIVER)) || undefined;
    return { box, center: [box[0] + box[2] / 2, box[1] + box[3] / 2], offscreen: true, covered };
  }

  private add(candidate: Candidate, ref: string, traits: Traits, interactive: boolean, { offscreen, ...where }: Place) {
    const matches = () =>
      [traits.label, traits.value ?? "", ...(traits.hints ?? [])].some((text) => fold(text).includes(this.query)) ||
      this.isPiece(candidate.element, traits.label);
    // A field with no name of its own may yet be named by the text beside it.
    if (offscreen && !matches() && !(traits.naming && FIELDS.test(traits.type))) return undefined;
    if (this.listed.size >= MAX_ELEMENTS || (offscreen && ++this.offscreen > MAX_OFFSCREEN)) {
      this.full = true;
      return undefined;
    }
    const element: PageElement = { ...traits, ...where, ref, interactive };
    if (offscreen) element.states = [...(traits.states ?? []), "offscreen"];
    if (where.covered && isUnderBar(candidate.element, this.hitTest.elementAt(...where.center)))
      element.covered = undefined;
    if (this.query && fold(traits.label) !== this.query && matches() && isInList(candidate.element))
      element.inList = true;
    this.listed.set(candidate, element);
    return element;
  }

  private showsText(nodes: Text[], point: Point): boolean {
    const parents = new Set(nodes.map((node) => parentOf(node)));
    return (
      parents.has(this.hitTest.elementAt(...point)) ||
      [...parents].slice(0, 3).some((parent) => parent && isVisibleAt(parent, point, this.hitTest, true))
    );
  }

  /** Whether a listed control's label or value already says this, or it is only a symbol on a control. */
  private repeatsControl({ element, within }: Candidate, text: string): boolean {
    const label = element.closest("label");
    const owners = [
      label
        ? this.controls.get(label.control ?? label)
        : element instanceof SVGTextElement
          ? this.controls.get(element)
          : undefined,
    ];
    for (let outer = within; outer; outer = outer.within) owners.push(this.listed.get(outer));
    const says = ({ label, value = "", hints }: PageElement) =>
      [label, value].some((said) => fold(said).includes(fold(text))) ||
      (hints?.includes(text) && (!hasWords(text) || !within || fold(text).includes(fold(label))));
    // A covered control is in no parse, so it does not stand for text in it that can be seen.
    return owners.some((owner) => owner && !owner.covered && says(owner));
  }
}
