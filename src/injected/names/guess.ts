// Names for controls that have none, from what their markup gives away.
import { memoized } from "../dom/memo.ts";
import { firstText, shownText, tidy } from "../dom/text.ts";
import { shadowOf } from "../dom/tree.ts";
import { declaredName } from "./accessible.ts";

const HUES = "red orange yellow green green green cyan blue blue purple magenta pink".split(" ");
/** A class of a well-known icon set. Its group is the icon's name, unless that is an `ICON_STYLE`. */
const ICON_CLASS =
  /^(?:fa|bi|mdi|glyphicon|ion|ti|ri|la|bx|pi|oi|ph|feather|lucide|octicon|codicon|dashicons|ui-icon|tc-image|icon|ico)[-_]+([a-z][\w-]*)$/i;
const ICON_STYLE =
  /^(solid|regular|light|brands|fw|lg|sm|xs|xl|spin|pulse|inverse|button|only|left|right|wrapper|container|\d.*)$/i;
/** Words that say nothing about what a control does. */
const FILLER =
  /^(ui|js|ql|el|is|has|btn|button|icon|icons|ico|img|image|svg|png|nav|link|item|tool|tc|fa|fas|far|fab|active|default|primary|secondary|state|corner|all|widget|wrapper|container|clickable|sm|md|lg|xs|min|css)$/i;
/** Layout classes, as in Tailwind and Bootstrap. */
const UTILITY =
  /^(flex|grid|block|inline|hidden|relative|absolute|fixed|rounded|border|shadow|text|bg|font|cursor|items|justify|align|float|pull|col|row|transition|group|overflow|hover|focus|[a-z]|[mp][trblxyse])(-|$)/;

const FIELDS = "input:not([type=hidden]),select,textarea";
const GROUP_DEPTH = 8;
const PANEL_DEPTH = 6;

/** The meaningful words in a class, id or file name: `btn-saveDraft` gives `save draft`. */
export function words(token: string | null | undefined): string {
  const parts = (token ?? "").replace(/([a-z])([A-Z])/g, "$1 $2").split(/[^\p{L}\d]+/u);
  return parts
    .filter((part) => /^\p{L}{2,}\d{0,2}$/u.test(part) && !FILLER.test(part))
    .join(" ")
    .toLowerCase();
}

const fileName = (url: string | null | undefined) =>
  url && !url.includes("data:") ? words(/([^/#"]+?)(\.\w+)?(\?[^"]*)?"?\)?$/.exec(url.slice(-300))?.[1]) : "";

const withDescendants = (element: Element) => [
  element,
  ...[...(shadowOf(element) ?? element).querySelectorAll("*")].slice(0, 12),
];

export const iconName = (element: Element) =>
  firstText(withDescendants(element), (one) => {
    const named = [...one.classList]
      .map((token) => ICON_CLASS.exec(token)?.[1])
      .find((name) => name && !ICON_STYLE.test(name));
    return (
      named?.replace(/[-_]+/g, " ") ||
      words(one.getAttribute("data-icon")) ||
      (one.localName === "use" ? fileName(one.getAttribute("href") ?? one.getAttribute("xlink:href")) : "")
    );
  });

/** The colour and shape of a control that is only that: a swatch, or a shape in a drawing. */
export function appearance(element: Element): string {
  if (element.hasChildNodes()) return "";
  const { fill, backgroundColor, backgroundImage, maskImage } = getComputedStyle(element);
  const drawn = element instanceof SVGGeometryElement;
  const paint = drawn ? fill : backgroundImage === "none" && maskImage === "none" ? backgroundColor : "";
  const [red, green = 0, blue = 0] = /^rgb\((\d+), (\d+), (\d+)\)$/.exec(paint)?.slice(1).map(Number) ?? [];
  const shape = drawn && element.localName !== "path" ? element.localName : "";
  if (red === undefined) return shape;
  const [most, least] = [Math.max(red, green, blue), Math.min(red, green, blue)];
  const hue = (Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI;
  const grey = most < 50 ? "black" : least > 230 ? "white" : "grey";
  return `${most - least < 24 ? grey : HUES[Math.round((hue + 360) / 30) % 12]} ${shape}`.trim();
}

/** For a control with no text. */
export function guessName(element: Element): string {
  const all = withDescendants(element);
  const classes = (one: Element) => [
    ...new Set(
      [...one.classList]
        .filter((token) => !UTILITY.test(token) && !/\d/.test(token))
        .flatMap((token) => words(token).split(" ")),
    ),
  ];
  return (
    firstText(
      all,
      (one) =>
        one.getAttribute("aria-label") ??
        one.getAttribute("title") ??
        (one.localName === "title" ? one.textContent : ""),
    ) ||
    firstText([...element.attributes], ({ name, value }) =>
      /^data-.*(tooltip|title|action|widget|testid|dismiss)$/.test(name) ? words(value) : "",
    ) ||
    iconName(element) ||
    // The shapes of a map or chart share their class, and differ by id.
    (element instanceof SVGElement ? words(element.id) : "") ||
    firstText(all, (one) => (one instanceof HTMLImageElement ? fileName(one.getAttribute("src")) : "")) ||
    // A shape that is alone in its group is told apart by that, as an input port from an output.
    firstText(
      element.matches("g > :only-child") && element.parentElement ? [element.parentElement, ...all] : all,
      (one) => classes(one).filter(Boolean).slice(0, 4).join(" "),
    ) ||
    words(element.id || element.getAttribute("name")) ||
    firstText(all, (one) =>
      fileName(/url\(.*?\)/.exec(`${getComputedStyle(one).backgroundImage}${getComputedStyle(one).content}`)?.[0]),
    ) ||
    fileName(element.getAttribute("href"))
  );
}

/** Kept, since each field of a long table asks this of the whole table. */
const countFields = memoized((element) => element.querySelectorAll(FIELDS).length);

/** A `<label>` that names no control, written just before this one or its wrapper. */
export function unlinkedLabel(field: Element): string {
  let node: Element | null = field;
  for (let depth = 0; node && depth < 3; depth++, node = node.parentElement) {
    if (node !== field && countFields(node) > 1) break;
    let before = node.previousElementSibling;
    if (before?.localName === "br") before = before.previousElementSibling;
    if (before instanceof HTMLLabelElement && !before.control) return shownText(before);
  }
  return "";
}

/** The short text of a row or group that holds this field and no other, in a form of several. */
export function groupText(field: Element): string {
  let group = field;
  for (let depth = 0; group.parentElement && countFields(group.parentElement) === 1 && depth < 3; depth++)
    group = group.parentElement;
  const isRow =
    group !== field &&
    group.parentElement &&
    countFields(group.parentElement) > 1 &&
    !group.querySelector("button, a, h1, h2, h3");
  const text = isRow ? shownText(group) : "";
  return text.length <= 40 && /\p{L}/u.test(text) ? text : "";
}

/** The name of a group that holds nothing else to read or fill, as a notebook's cell holds its editor. */
export function ownGroupName(field: Element): string {
  const own = shownText(field);
  let group = field.parentElement;
  for (let depth = 0; group && depth < GROUP_DEPTH; depth++, group = group.parentElement) {
    if (!group.ariaLabel) continue;
    const others = [...group.querySelectorAll(`${FIELDS},[contenteditable=true]`)].filter((one) => one !== field);
    return others.length === 0 && !/\p{L}/u.test(shownText(group).replace(own, "")) ? tidy(group.ariaLabel) : "";
  }
  return "";
}

/** For an editor that is a frame's whole document: the label of the text area that it replaces, else the frame's title. */
export function framedEditorName(field: Element): string {
  const frame = field === document.body ? frameElement : null;
  for (let outer = frame, depth = 0; outer && depth < GROUP_DEPTH; outer = outer.parentElement, depth++) {
    // These are of another window, so `instanceof` does not know them.
    const { labels } = (outer.previousElementSibling ?? {}) as Partial<HTMLTextAreaElement>;
    if (outer.previousElementSibling?.localName === "textarea" && labels?.length) return tidy(labels[0]?.textContent);
  }
  return tidy(frame?.getAttribute("title"));
}

/** For an editor that is all of a tab's panel, as a file's is: the name of that panel. */
export function panelName(field: Element): string {
  let panel = field.parentElement;
  for (let depth = 0; panel && panel.role !== "tabpanel" && depth < PANEL_DEPTH; depth++) panel = panel.parentElement;
  const isOnly = panel?.role === "tabpanel" && panel.querySelectorAll("[contenteditable=true]").length === 1;
  return panel && isOnly && countFields(panel) === 0 ? declaredName(panel) : "";
}
