import type { Box } from "../../base/geometry.ts";
import { PAGE_MS } from "../../base/timeouts.ts";
import type { ElementType } from "../../protocol/elements.ts";
import { boxOf, overlap, viewportBox } from "../dom/boxes.ts";
import { numberOf } from "../dom/numbers.ts";
import { childrenOf, labelsOf, shadowOf } from "../dom/tree.ts";
import { fieldKindOf } from "../fields/kinds.ts";
import { declaredType } from "./controls.ts";
import { drawingsOf } from "./drawn.ts";
import { mayHaveClosedRoot } from "./hosts.ts";
import { clickHandling, inferredType, PICTURES, type Surroundings } from "./infer.ts";
import type { Layout } from "./kept/changes.ts";

/** Among this many siblings, one that is out of view is taken to hold nothing that is in view. */
const LONG_LIST = 60;
const SKIPPED = /^(head|script|style|template|noscript|defs|title|desc|datalist|meta|link)$/;
const PHRASES = /^(span|b|i|em|strong|code|mark|small|sub|sup|u|s|font)$/;

/** A control, a picture or a run of text, before anything is known of what covers it. */
export interface Candidate {
  element: Element;
  type: ElementType;
  /** What its scrolling ancestors leave of the viewport; undefined where that is nothing. */
  clip: Box | undefined;
  /** It lies out of view, and was only come to for a query. */
  away?: boolean;
  /** It has no tag or role that makes it a control, and only behaves like one. */
  inferred?: boolean;
  /** The nearest control around it. */
  within?: Candidate;
  /** For a hidden input: what the page draws in its place. */
  drawings?: Element[];
  /** For text: its pieces (a string is a space between them), and which of the element's runs it is. */
  run?: { pieces: (Text | string)[]; ordinal: number };
}

interface Scope extends Surroundings {
  clip: Box | undefined;
  /** The clip without that of a box which only hides its content from sight. */
  paneClip: Box | undefined;
  away: boolean;
  within?: Candidate;
  /** The block that text belongs to, how many runs of text it has had, and the run that further text would join. */
  block: { element: Element; runs: number; open?: Candidate };
}

/** A text area with an editor in a frame in its place, which is listed there under the same label. */
const hasFramedEditor = (field: Element) =>
  field.localName === "textarea" && Boolean(field.nextElementSibling?.querySelector("iframe"));

/**
 * Goes through the rendered document once. With `mayMatch`, it also goes through what is out of view, wherever a query
 * could match. `hosts` may have closed shadow roots, `panes` can be scrolled, and `cut` says that the time ran out.
 */
export function walk(mayMatch: ((element: Element) => boolean) | undefined) {
  const found: Candidate[] = [];
  const hosts: Element[] = [];
  const panes: Element[] = [];
  const layout: Layout = new Map();
  const viewport = viewportBox();
  const { body, documentElement: root } = document;
  const end = performance.now() + PAGE_MS.walk;
  let visited = 0;
  let cut = false;

  function overdue(): boolean {
    cut ||= ++visited % 512 === 0 && performance.now() > end;
    return cut;
  }

  function addText(node: Text, scope: Scope): void {
    const { block } = scope;
    if (!block.open && !node.data.trim()) return;
    if (!block.open) {
      // In a long list, how many runs come before this one depends on what is skipped.
      const ordinal = block.element.childElementCount > LONG_LIST ? numberOf(node) : block.runs++;
      block.open = {
        element: block.element,
        type: "text",
        clip: scope.clip,
        away: scope.away,
        within: scope.within,
        run: { pieces: [], ordinal },
      };
      found.push(block.open);
    }
    block.open.away &&= scope.away;
    block.open.run?.pieces.push(node);
  }

  function addDrawn(element: Element, drawings: Element[], clip: Box | undefined, within: Candidate | undefined): void {
    found.push({ element, type: declaredType(element) ?? "input", clip, within, drawings });
  }

  /** Below an element that is out of view, only what is positioned back into view matters. */
  function skim(element: Element, scope: Scope): void {
    if (overdue() || element instanceof SVGElement) return;
    const count = element.childElementCount;
    for (let child = (shadowOf(element) ?? element).firstElementChild; child; child = child.nextElementSibling) {
      const rect = child.getBoundingClientRect();
      if (rect.top < viewport[1] + viewport[3] && rect.bottom > 0 && overlap(boxOf(rect), viewport))
        visit(child, scope, count);
      else if (rect.height > 0 ? count <= LONG_LIST : child.checkVisibility()) skim(child, scope);
    }
  }

  function visit(element: Element, outer: Scope, siblings: number): void {
    const { localName } = element;
    if (overdue() || SKIPPED.test(localName)) return;
    const box = boxOf(element.getBoundingClientRect());
    const inView = overlap(box, viewport) !== undefined;
    if (!inView && box[3] > 0 && siblings > LONG_LIST && !mayMatch?.(element)) {
      if (!PHRASES.test(localName)) outer.block.open = undefined;
      return;
    }
    const style = getComputedStyle(element);
    // Each read of a style costs a call into the browser, and this runs for every element.
    const { display } = style;
    const drawings = localName === "input" ? drawingsOf(element) : [];
    // One that has a label is found there, wherever it lies itself.
    if (drawings[0] && !labelsOf(element).includes(drawings[0]))
      addDrawn(element, drawings, outer.paneClip, outer.within);
    if (drawings.length) return;
    if (display === "none" || style.contentVisibility === "hidden") return;
    const { position, visibility, cursor } = style;
    // No scrolling brings it back: a drawer that is shut, or a toast that has slid away.
    if (
      !inView &&
      box[2] > 1 &&
      box[3] > 1 &&
      position === "fixed" &&
      !(element instanceof HTMLElement && element.offsetParent)
    ) {
      skim(element, outer);
      return;
    }
    if (inView && visibility === "visible")
      layout.set(element, { box, layering: style.pointerEvents + style.zIndex + style.clipPath });
    let clip = /fixed|absolute/.test(position) ? viewport : outer.clip;
    const isRoot = element === body || element === root;
    const large = isRoot || box[2] * box[3] > viewport[2] * viewport[3] * 0.4;

    let type = declaredType(element);
    let delegates = false;
    const tinyShape = element instanceof SVGElement && Math.max(box[2], box[3]) < 8;
    const inferred = !type && (inView || mayMatch !== undefined) && box[2] > 0 && !tinyShape;
    if (inferred && !(element instanceof HTMLLabelElement && element.control) && localName !== "form") {
      const handling = clickHandling(element, cursor, outer);
      delegates = handling === "children";
      if (handling === "itself" && (!large || PICTURES.test(localName)))
        type = inferredType(element, style, outer.delegated);
    }
    const away = outer.away && !inView;
    const control = type && { element, type, clip, away, inferred, within: outer.within };
    if (control) found.push(control);
    else if (PICTURES.test(localName) || (element.role === "img" && element.ariaLabel))
      found.push({ element, type: "image", clip, within: outer.within });
    // A checkbox or file input that is styled out of sight is worked through its label.
    const labelled = element instanceof HTMLLabelElement && element.control;
    const drawn = labelled ? drawingsOf(labelled) : [];
    if (labelled && drawn[0] === element) addDrawn(labelled, drawn, clip, outer.within);
    else if (labelled && drawn.length === 0 && !labelled.checkVisibility() && !hasFramedEditor(labelled))
      found.push({ element: labelled, type: declaredType(labelled) ?? "input", clip });
    if ((inView || mayMatch) && mayHaveClosedRoot(element, box)) hosts.push(element);

    const inline =
      /^(inline|contents)$/.test(display) &&
      !control &&
      !labelled &&
      localName !== "br" &&
      !(element instanceof SVGElement && localName !== "tspan");
    if (!inline) outer.block.open = undefined;
    const run = outer.block.open?.run;
    if (run && Number.parseFloat(style.marginLeft) + Number.parseFloat(style.paddingLeft) > 2) run.pieces.push(" ");
    if (PICTURES.test(localName) || (control && fieldKindOf(element)?.hidesChildren)) return;
    if (!inline && style.overflow !== "visible") {
      panes.push(element);
      if (!isRoot) clip = clip && overlap(clip, box);
    }
    const isSpeck = box[2] <= 2 && box[3] <= 2;
    const scope: Scope = {
      clip,
      paneClip: isSpeck ? outer.paneClip : clip,
      away: away || (mayMatch !== undefined && !inView && !inline && !isRoot && box[3] > 2),
      cursor,
      within: control || outer.within,
      delegated: delegates,
      block: inline ? outer.block : { element, runs: 0 },
    };
    if (
      !inView &&
      !inline &&
      box[3] > 0 &&
      !mayMatch &&
      !(isSpeck && element.firstElementChild?.localName === "input")
    ) {
      skim(element, scope);
      return;
    }
    const count = element.childElementCount;
    const closed = element instanceof HTMLDetailsElement && !element.open;
    for (const child of childrenOf(element)) {
      if (closed && !(child instanceof Element && child.localName === "summary")) continue;
      if (child instanceof Element) visit(child, scope, count);
      else if (child instanceof Text && visibility === "visible") addText(child, scope);
    }
  }

  if (root)
    visit(
      root,
      {
        clip: viewport,
        paneClip: viewport,
        away: false,
        cursor: "auto",
        delegated: false,
        block: { element: root, runs: 0 },
      },
      1,
    );
  return { found, hosts, panes, layout, cut };
}
