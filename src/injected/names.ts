import type { Tree } from "./tree.ts";

export type Names = ReturnType<typeof pageNames>;

/** Labels for controls: what the page calls them, and failing that what its markup gives away. */
export function pageNames(tree: Tree) {
  const LONGEST = 200;
  const HUES = "red orange yellow green green green cyan blue blue purple magenta pink".split(" ");
  const ICON_CLASS =
    /^(?:fa|bi|mdi|glyphicon|ion|ti|ri|la|bx|pi|oi|ph|feather|lucide|octicon|codicon|dashicons|ui-icon|tc-image|icon|ico)[-_]+([a-z][\w-]*)$/i;
  const ICON_STYLE =
    /^(solid|regular|light|brands|fw|lg|sm|xs|xl|spin|pulse|inverse|button|only|left|right|wrapper|container|\d.*)$/i;
  const FILLER =
    /^(ui|js|ql|el|is|has|btn|button|icon|icons|ico|img|image|svg|png|nav|link|item|tool|tc|fa|fas|far|fab|active|default|primary|secondary|state|corner|all|widget|wrapper|container|clickable|sm|md|lg|xs|min|css)$/i;
  const UTILITY =
    /^(flex|grid|block|inline|hidden|relative|absolute|fixed|rounded|border|shadow|text|bg|font|cursor|items|justify|align|float|pull|col|row|transition|group|overflow|hover|focus|[a-z]|[mp][trblxyse])(-|$)/;

  /** Icon fonts draw their glyphs with private-use characters. */
  const tidy = (text: string | null | undefined) => (text ?? "").replace(/[\s\p{Co}\u200b\ufeff]+/gu, " ").trim();
  const shorten = (text: string, longest = LONGEST) =>
    text.length > longest ? `${text.slice(0, longest - 1)}…` : text;

  /** As `fold` in grounding/match.ts, which a page cannot import. */
  const fold = (text: string) =>
    text.normalize("NFKC").toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/\s+/g, " ").trim();

  /** The text that an element shows, with its pictures' descriptions. It stops a little past `LONGEST`. */
  function textIn(root: Element, evenHidden = false): string {
    let text = "";
    const add = (node: Node) => {
      if (text.length > 4 * LONGEST) return;
      if (node instanceof Text) text += node.data.slice(0, 8 * LONGEST).replace(/\s+/g, " ");
      if (!(node instanceof Element) || /^(script|style|select|textarea|title|desc|noscript)$/.test(node.localName))
        return;
      const { display, visibility, marginLeft } = getComputedStyle(node);
      if (!evenHidden && node !== root && (display === "none" || visibility === "hidden")) return;
      const gap = display === "inline" && node.localName !== "br" && Number.parseFloat(marginLeft) < 2 ? "" : " ";
      text += gap;
      if (node instanceof HTMLImageElement) text += ` ${node.alt} `;
      for (const child of tree.childrenOf(node)) add(child);
      text += gap;
    };
    add(root);
    return tidy(text);
  }

  function words(token: string | null | undefined): string {
    const parts = (token ?? "").replace(/([a-z])([A-Z])/g, "$1 $2").split(/[^\p{L}\d]+/u);
    return parts
      .filter((part) => /^\p{L}{2,}\d{0,2}$/u.test(part) && !FILLER.test(part))
      .join(" ")
      .toLowerCase();
  }

  const fileName = (url: string | null | undefined) =>
    url && !url.includes("data:") ? words(/([^/#"]+?)(\.\w+)?(\?[^"]*)?"?\)?$/.exec(url.slice(-300))?.[1]) : "";
  const first = <T>(items: Iterable<T>, read: (item: T) => string | null | undefined) => {
    for (const item of items) {
      const text = tidy(read(item));
      if (text) return text;
    }
    return "";
  };
  const family = (element: Element) => [
    element,
    ...[...(tree.shadowOf(element) ?? element).querySelectorAll("*")].slice(0, 12),
  ];

  const iconName = (element: Element) =>
    first(family(element), (one) => {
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
  function looks(element: Element): string {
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
  function guess(element: Element): string {
    const all = family(element);
    const classes = (one: Element) => [
      ...new Set(
        [...one.classList]
          .filter((token) => !UTILITY.test(token) && !/\d/.test(token))
          .flatMap((token) => words(token).split(" ")),
      ),
    ];
    return (
      first(
        all,
        (one) =>
          one.getAttribute("aria-label") ??
          one.getAttribute("title") ??
          (one.localName === "title" ? one.textContent : ""),
      ) ||
      first([...element.attributes], ({ name, value }) =>
        /^data-.*(tooltip|title|action|widget|testid|dismiss)$/.test(name) ? words(value) : "",
      ) ||
      iconName(element) ||
      // The shapes of a map or chart share their class, and differ by id.
      (element instanceof SVGElement ? words(element.id) : "") ||
      first(all, (one) => (one instanceof HTMLImageElement ? fileName(one.getAttribute("src")) : "")) ||
      first(all, (one) => classes(one).filter(Boolean).slice(0, 4).join(" ")) ||
      words(element.id || element.getAttribute("name")) ||
      first(all, (one) =>
        fileName(/url\(.*?\)/.exec(`${getComputedStyle(one).backgroundImage}${getComputedStyle(one).content}`)?.[0]),
      ) ||
      fileName(element.getAttribute("href"))
    );
  }

  function declared(element: Element): string {
    const root = element.getRootNode() as Document;
    const sources = (element.getAttribute("aria-labelledby") ?? "")
      .split(/\s+/)
      .map((id) => id && root.getElementById(id));
    const labels = [...((element as HTMLInputElement).labels ?? [])];
    return (
      tidy(sources.map((source) => (source ? textIn(source, true) : "")).join(" ")) ||
      tidy(element.getAttribute("aria-label")) ||
      tidy(labels.map((label) => textIn(label)).join(" "))
    );
  }

  /** A `<label>` that names no control, written just before this one or its wrapper. */
  function strayLabel(field: Element): string {
    let node: Element | null = field;
    for (let depth = 0; node && depth < 3; depth++, node = node.parentElement) {
      if (node !== field && node.querySelectorAll("input:not([type=hidden]),select,textarea").length > 1) break;
      let before = node.previousElementSibling;
      if (before?.localName === "br") before = before.previousElementSibling;
      if (before instanceof HTMLLabelElement && !before.control) return textIn(before);
    }
    return "";
  }

  /** The short text of a row or group that holds this field and no other, in a form of several. */
  function groupText(field: Element): string {
    const count = (element: Element) => element.querySelectorAll("input:not([type=hidden]),select,textarea").length;
    let group = field;
    for (let depth = 0; group.parentElement && count(group.parentElement) === 1 && depth < 3; depth++)
      group = group.parentElement;
    const isRow =
      group !== field &&
      group.parentElement &&
      count(group.parentElement) > 1 &&
      !group.querySelector("button, a, h1, h2, h3");
    const text = isRow ? textIn(group) : "";
    return text.length <= 40 && /\p{L}/u.test(text) ? text : "";
  }

  /** `naming` says how far the label can be trusted. `hints` are other names that the control answers to. */
  function nameOf(element: Element, isField: boolean): { label: string; naming?: "hint" | "guess"; hints: string[] } {
    const attribute = (name: string) => tidy(element.getAttribute(name));
    const pressable = element instanceof HTMLInputElement && /^(button|submit|reset|image)$/.test(element.type);
    const shown = isField
      ? ""
      : pressable
        ? attribute("value") || attribute("alt") || { submit: "Submit", reset: "Reset" }[element.type as string] || ""
        : textIn(element);
    const stated =
      declared(element) || (isField ? strayLabel(element) || (attribute("placeholder") ? "" : groupText(element)) : "");
    const hint =
      attribute("placeholder") ||
      attribute("aria-placeholder") ||
      attribute("data-placeholder") ||
      attribute("title") ||
      attribute("alt");
    const worded = /\p{L}/u.test(shown);
    // A badge's count, or a cross, says little without its icon.
    const content = shown && !worded && !stated ? tidy(`${hint || iconName(element)} ${shown}`) : shown;
    // What a person reads on a control is what an agent will ask for, unless that is only a letter or two.
    const label =
      worded && shown.length > 2 && !pressable && !(stated && shown.length > LONGEST)
        ? shown
        : stated || content || hint;
    const hints = [...new Set([stated, shown, hint])]
      .filter((other) => other && other !== label)
      .map((other) => shorten(other));
    if (label) return { label: shorten(label), hints, naming: isField && !stated ? "hint" : undefined };
    const named = guess(element);
    // Siblings with one class are told apart by their looks.
    const alike = [element.previousElementSibling, element.nextElementSibling].some(
      (other) => other?.getAttribute("class") === element.getAttribute("class"),
    );
    const guessed = isField || (named && !alike) ? named : tidy(`${looks(element)} ${named}`);
    return {
      label: shorten((isField && words(element.getAttribute("name") || element.id)) || guessed),
      hints,
      naming: "guess",
    };
  }

  /** A card's first line. */
  const headline = (element: Element) =>
    shorten(first(((element as HTMLElement).innerText ?? "").split("\n"), (line) => line));

  return { headline, tidy, fold, shorten, textIn, nameOf };
}
