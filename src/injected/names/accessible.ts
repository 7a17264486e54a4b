// A control's accessible name, as Chromium computes it (https://www.w3.org/TR/accname/). No script can ask the browser
// for it, and the libraries neither see into shadow roots nor leave out fields' values. Those are left out here because
// one may be a password, and because a name must not change as a form is filled in.
import { memoized } from "../dom/memo.ts";
import { isSecret } from "../dom/states.ts";
import { MAX_LABEL, textStyleOf, tidy } from "../dom/text.ts";
import { childrenOf, labelsOf, rootOf } from "../dom/tree.ts";

const NOT_READ = /^(script|style|title|desc|noscript|template)$/;
const HOLDS_VALUE = /^(textbox|searchbox|spinbutton|slider|combobox|listbox)$/;
/** What lies in a control without being part of its name, such as a tree item's subtree. */
const CONTAINERS = /^(group|menu|menubar|tree|treegrid|grid|tablist|tabpanel|toolbar|dialog|radiogroup)$/;
const CSS_STRING = /url\("(?:\\.|[^"\\])*"\)|"((?:\\.|[^"\\])*)"|(\/)/g;

interface Walk {
  /** The control that is being named. */
  control: Element;
  /** It is within an `aria-labelledby`, so no further one is followed. */
  referenced?: boolean;
  /** What was referred to is itself hidden, and then its hidden parts count. */
  readsHidden?: boolean;
  /** It is within a `<label>`, whose words count even where they are hidden from screen readers: a person reads them. */
  inLabel?: boolean;
  /** Leaves out the text that CSS adds. */
  withoutCss?: boolean;
}

/** The elements that its `aria-labelledby` names. */
export function labellingElements(element: Element): Element[] {
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  return ids.flatMap((id) => (id && rootOf(element).getElementById(id)) || []);
}

export const holdsValue = (element: Element) =>
  /^(input|select|textarea)$/.test(element.localName) ||
  HOLDS_VALUE.test(element.role ?? "") ||
  (element.hasAttribute("contenteditable") && element.getAttribute("contenteditable") !== "false");

let cssWords = 0;

/** How often a name has had text from a style sheet so far, other than an icon font's glyph. */
export const cssWordsRead = (): number => cssWords;

/** The text of `::before` or `::after`. What follows a slash in `content` is said in place of what is drawn. */
function cssText(element: Element, pseudo: string): string {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (!content.includes('"') || style.display === "none" || style.visibility === "hidden") return "";
  let text = "";
  let apart = style.display !== "inline";
  for (const [, string = "", slash] of content.matchAll(CSS_STRING)) {
    if (slash) [text, apart] = ["", true];
    else text += string.replace(/\\(?:[\da-f]{1,6} ?|(.))/g, (_, escaped = " ") => escaped);
  }
  if (tidy(text)) cssWords++;
  return apart && text ? ` ${text} ` : text;
}

function fromContent(element: Element, walk: Walk): string {
  const hasCss = !walk.withoutCss && element instanceof HTMLElement;
  let text = hasCss ? cssText(element, "::before") : "";
  for (const child of childrenOf(element)) {
    if (text.length > 4 * MAX_LABEL) return text;
    if (child instanceof Text) text += child.data.slice(0, 8 * MAX_LABEL).replace(/\s+/g, " ");
    else if (child instanceof Element) text += fromDescendant(child, walk);
  }
  return hasCss ? text + cssText(element, "::after") : text;
}

function fromDescendant(element: Element, walk: Walk): string {
  const { localName } = element;
  if (NOT_READ.test(localName)) return "";
  if (element === walk.control || localName === "br" || holdsValue(element)) return " ";
  const { display, visibility, secret } = textStyleOf(element);
  if (secret) return " ";
  const gap = /^(inline|contents|none)$/.test(display) ? "" : " ";
  const unspoken = element.ariaHidden === "true" && !(walk.inLabel && /\p{L}/u.test(element.textContent));
  const hidden = display === "none" || visibility === "hidden" || unspoken;
  if ((hidden && !walk.readsHidden) || (!walk.referenced && CONTAINERS.test(element.role ?? ""))) return gap;
  const own = fromReferences(element, walk) || fromMarkup(element);
  if (own) return ` ${own} `;
  const content = fromContent(element, walk);
  // A tooltip names only what has a role.
  const title =
    !content.trim() && element.matches("img:not([alt]), a[href], button, svg, [role]") && element.getAttribute("title");
  return title ? ` ${title} ` : gap + content + gap;
}

function fromReferences(element: Element, walk: Walk): string {
  if (walk.referenced) return "";
  const names = labellingElements(element).map((source) => {
    const readsHidden = !source.checkVisibility({ visibilityProperty: true }) || source.ariaHidden === "true";
    const inner = { ...walk, referenced: true, readsHidden };
    if (holdsValue(source) || isSecret(source))
      return source === element ? fromMarkup(source) || fromLabels(source, inner) : "";
    return fromMarkup(source) || tidy(fromContent(source, inner)) || source.getAttribute("title");
  });
  return tidy(names.join(" "));
}

function fromMarkup(element: Element): string {
  const label = tidy(element.ariaLabel);
  if (label) return label;
  if (element instanceof SVGElement) return tidy(element.querySelector(":scope > title")?.textContent);
  if (element instanceof HTMLOptionElement) return tidy(element.getAttribute("label"));
  return element instanceof HTMLImageElement ? tidy(element.alt) : "";
}

const fromLabels = (element: Element, walk: Walk) =>
  tidy(
    labelsOf(element)
      .map((label) => fromMarkup(label) || (isSecret(label) ? "" : fromContent(label, { ...walk, inLabel: true })))
      .join(" "),
  );

/** The name that the page gives a control through ARIA or a `<label>`; empty where it gives none. */
export function declaredName(control: Element, withoutCss = false): string {
  const walk = { control, withoutCss };
  return fromReferences(control, walk) || fromMarkup(control) || fromLabels(control, walk);
}

/** The name that a button, link or the like has from what is in it. */
export const contentName = memoized((control) => (isSecret(control) ? "" : tidy(fromContent(control, { control }))));
