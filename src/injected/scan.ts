import type { Box, Point } from "../base/geometry.ts";
import type { Traits } from "../protocol/elements.ts";
import type { Controls } from "./controls.ts";
import type { HitMemo, HitTest } from "./hit-memo.ts";
import type { Names } from "./names.ts";
import type { Targets } from "./targets.ts";
import type { Tree } from "./tree.ts";
import type { Sight } from "./visibility.ts";
import type { Candidate, Walk } from "./walk.ts";

/** An element in its frame's CSS pixels. `ref` is its node's number, and for text a slash and its run's. */
export interface PageElement extends Traits {
  ref: string;
  interactive: boolean;
  box: Box;
  center: Point;
  covered?: boolean;
}

/** Turns the walk's candidates into the elements that can really be seen and hit. */
export function pageScanner(
  tree: Tree,
  sight: Sight,
  names: Names,
  controls: Controls,
  targets: Targets,
  walk: Walk,
  memo: HitMemo,
) {
  const MAX_TEXT = 1000;
  const CARD_HEIGHT = 120;
  const SLIVER = 24;
  const MAX_ELEMENTS = 3000;
  const MAX_OFFSCREEN = 1000;
  const FIELDS = /^(input|select|checkbox|radio|slider)$/;
  const checkedHosts = new WeakSet<Element>();

  const { record, hits, surfaces } = targets;
  const { fold } = names;

  function showsText(nodes: Node[], point: Point, test: HitTest): boolean {
    const parents = new Set(nodes.map((node) => (node instanceof Element ? node : tree.parentOf(node))));

    return (
      parents.has(test.elementAt(...point)) ||
      [...parents].slice(0, 3).some((parent) => parent && sight.shows(parent, point, test, true))
    );
  }

  /** A long text from where it comes into view, or from a little before the query. */
  function excerpt(pieces: (Text | string)[], top: number, query: string): string {
    const data = (piece: Text | string) => (typeof piece === "string" ? piece : piece.data);
    const whole = pieces.map(data).join("");
    if (whole.length <= MAX_TEXT) return names.tidy(whole);
    let from = query ? Math.max(0, whole.toLowerCase().indexOf(query) - 100) : 0;
    for (const piece of from ? [] : pieces) {
      let [low, high] = [0, data(piece).length];
      const range = new Range();
      while (piece instanceof Text && low < high) {
        const middle = (low + high) >> 1;
        range.setStart(piece, 0);
        range.setEnd(piece, middle + 1);
        if (range.getBoundingClientRect().bottom > top) high = middle;
        else low = middle + 1;
      }
      from += piece instanceof Text ? low : high;
      if (piece instanceof Text && low < piece.length) break;
    }
    return names.shorten(`${from ? "…" : ""}${names.tidy(whole.slice(from, from + 4 * MAX_TEXT))}`, MAX_TEXT);
  }

  /** `holes` are the parts of the frame that other windows cover. */
  function scan(written: string, holes: Box[]) {
    const query = fold(written);
    const words = query.split(" ");
    // A label can come from attributes, and a field's from what stands before it, so those are searched too.
    const mayMatch = (element: Element) => {
      const own = `${element.textContent} ${element.outerHTML} ${tree.shadowOf(element)?.innerHTML ?? ""}`;
      const before = /<(input|select|textarea)/.test(own)
        ? [element.previousSibling, element.previousElementSibling]
        : [];
      const labels = [...before, ...((element as HTMLInputElement).labels ?? [])].map(
        (node) => node?.textContent ?? "",
      );
      const markup = fold(`${own} ${labels.join(" ")}`);
      return words.every((word) => markup.includes(word));
    };
    const { found, hosts, layout, cut } = walk(query ? mayMatch : undefined);
    const hitTest = memo(layout);
    const listed = new Map<Candidate, PageElement>();
    const byElement = new Map<Element, PageElement>();
    const blind: Box[] = [];
    let [offscreen, more] = [0, cut];

    /** Where it is on the screen; else, for a query, where it lies covered or out of view; else undefined. */
    function place(all: Box[][], clip: Box | undefined, test: (point: Point) => boolean, effort?: number) {
      for (const boxes of all) {
        const visible = clip ? sight.within(boxes, clip) : [];
        const center = sight.findPoint(visible, holes, test, effort);
        if (center) return { box: sight.around(visible), center, away: false };
      }
      const box = sight.around(all[0] ?? []);
      if (!query || box[2] <= 2 || box[3] <= 2 || box[0] + box[2] + scrollX < -2000) return undefined;
      // A sliver at the edge of a pane may lie under its border, and is not covered but scrolled away.
      const [, , width = 0, height = 0] = (clip && sight.cut(box, clip)) ?? [];
      const covered = (width > Math.min(box[2] / 2, SLIVER) && height > Math.min(box[3] / 2, SLIVER)) || undefined;
      return { box, center: [box[0] + box[2] / 2, box[1] + box[3] / 2] as Point, away: true, covered };
    }

    function list(
      candidate: Candidate,
      ref: string,
      traits: Traits,
      interactive: boolean,
      { away, ...where }: NonNullable<ReturnType<typeof place>>,
    ) {
      const wanted = () =>
        [traits.label, traits.value ?? "", ...(traits.hints ?? [])].some((text) => fold(text).includes(query));
      if (away && !wanted() && !(traits.naming && FIELDS.test(traits.type))) return undefined;
      if (listed.size >= MAX_ELEMENTS || (away && ++offscreen > MAX_OFFSCREEN)) {
        more = true;
        return undefined;
      }
      const element: PageElement = {
        ...traits,
        ...where,
        ref,
        interactive,
        ...(away && { states: [...(traits.states ?? []), "offscreen"] }),
      };
      listed.set(candidate, element);
      return element;
    }

    const isControl = ({ run, type, inferred }: Candidate) => !run && (type !== "image" || inferred);
    const allControls = found.filter(isControl);
    for (const { element, type } of allControls) record(element).type = type;
    // From the inside out, so that a wrapper which only repeats its control can be told.
    const inner = new Map<Candidate, PageElement[]>();
    for (const candidate of allControls.reverse()) {
      const { element, clip, inferred, within } = candidate;
      if (byElement.has(element) || (!query && !clip)) continue;
      const disabled = controls.isDisabled(element);
      const where = place(
        surfaces(element),
        clip,
        (point) =>
          disabled || controls.isListBox(element)
            ? sight.shows(element, point, hitTest)
            : hits(element, hitTest.elementAt(...point)),
        element instanceof SVGElement ? 3 : undefined,
      );
      const traits = where && controls.traitsOf(element, candidate.type);
      // A card that can be clicked or dragged is named by its heading, and its text is listed piece by piece.
      if (traits && inferred && !traits.naming && element.clientHeight > CARD_HEIGHT)
        traits.label = names.headline(element) || traits.label;
      const children = inner.get(candidate) ?? [];
      const wrapper =
        inferred &&
        traits &&
        children.length > 0 &&
        (traits.naming === "guess" ||
          children.length > 8 ||
          children.some(({ type }) => type === "input") ||
          names.tidy(
            children
              .map(({ label }) => label)
              .reverse()
              .join(" "),
          ) === traits.label);
      if (wrapper) record(element).type = undefined;
      const made =
        where && traits && !wrapper ? list(candidate, String(tree.numberOf(element)), traits, true, where) : undefined;
      if (made) byElement.set(element, made);
      if (within) inner.set(within, [...(inner.get(within) ?? []), ...(made ? [made] : children)]);
    }

    /** Whether a listed control's label or value already says this. */
    function repeats({ element, within }: Candidate, text: string): boolean {
      const owners = [byElement.get((element.closest("label") as HTMLLabelElement | null)?.control as Element)];
      for (let outer = within; outer; outer = outer.within) owners.push(listed.get(outer));
      return owners.some((owner) => owner && [owner.label, owner.value ?? ""].some((said) => said.includes(text)));
    }

    for (const candidate of found) {
      const { element, clip, run, type } = candidate;
      if (run) {
        const nodes = run.pieces.filter((piece) => piece instanceof Text);
        const boxes = clip || query ? nodes.flatMap(sight.boxesOf) : [];
        const parent = tree.parentOf(nodes[0] as Text) ?? element;
        if (!query && !(clip && sight.cut(sight.around(boxes), clip))) continue;
        const label = excerpt(run.pieces, clip?.[1] ?? 0, query);
        if (!label || repeats(candidate, label) || !sight.rendered(parent) || controls.isSecret(parent)) continue;
        const where = place([boxes], clip, (point) => showsText(nodes, point, hitTest), 3);
        if (where && list(candidate, `${tree.numberOf(element)}/${run.ordinal}`, { type, label }, false, where))
          record(element).runs.set(run.ordinal, nodes);
      } else if ((type === "image" || element.localName === "img") && sight.rendered(element)) {
        const where = place([sight.boxesOf(element)], clip, (point) => sight.shows(element, point, hitTest), 3);
        if (!where || /^i?frame$/.test(element.localName)) continue;
        const drawn = element.localName !== "img" && element.role !== "img";
        if (!where.away && (drawn ? where.box[2] > 24 && where.box[3] > 12 : where.box[2] >= 100 && where.box[3] >= 20))
          blind.push(where.box);
        const label = names.shorten(
          names.tidy(element.getAttribute("alt") ?? element.ariaLabel ?? element.getAttribute("title")) ||
            (drawn ? element.localName : ""),
        );
        if (label && !isControl(candidate) && !repeats(candidate, label))
          list(candidate, String(tree.numberOf(element)), { type: "image", label }, false, where);
      }
    }

    const unchecked = hosts.filter((host) => !checkedHosts.has(host)).slice(0, 100);
    for (const host of unchecked) checkedHosts.add(host);
    return { elements: [...listed.values()], blind, more, hosts: unchecked.map(tree.numberOf) };
  }

  return scan;
}
