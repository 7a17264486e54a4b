// The text of an editor, as the editor holds it.
import { childrenOf } from "../dom/tree.ts";

const isEditable = (element: Element | null) => element instanceof HTMLElement && element.isContentEditable;

/** The outermost element of a `contenteditable` region. */
export const isEditingHost = (element: Element): boolean => isEditable(element) && !isEditable(element.parentElement);

/** Whether an empty block keeps the place of lines that are not drawn. */
export const leavesLinesOut = (host: Element): boolean =>
  [...host.children].some((one) => !one.hasChildNodes() && one.clientHeight > 100);

/**
 * One line for each paragraph and line break. `innerText` has two breaks between paragraphs, and counts the `<br>` that
 * only keeps an empty one open.
 */
export function linesOf(root: Element): string {
  const lines: string[] = [];
  let open: string | undefined;
  const endLine = () => {
    if (open !== undefined) lines.push(open);
    open = undefined;
  };
  const breakLine = () => {
    open ??= "";
    endLine();
  };
  const addText = (text: string, keepsSpace: boolean) => {
    const parts = keepsSpace ? text.split("\n") : [text.replace(/[ \t\n]+/g, " ")];
    for (const [at, part] of parts.entries()) {
      if (at > 0) breakLine();
      const shown = keepsSpace || open ? part : part.replace(/^ /, "");
      if (shown) open = (open ?? "") + shown;
    }
  };
  const add = (element: Element) => {
    const { display, whiteSpaceCollapse } = getComputedStyle(element);
    // What an editor hides from screen readers is its own: a placeholder, or a caret.
    if (display === "none" || (element !== root && element.ariaHidden === "true")) return;
    const isBlock = !/^(inline|contents)/.test(display);
    if (element.localName === "br") breakLine();
    else if (isBlock) endLine();
    for (const child of childrenOf(element)) {
      if (child instanceof Element) add(child);
      else if (child instanceof Text) addText(child.data, whiteSpaceCollapse !== "collapse");
    }
    if (isBlock) endLine();
  };
  add(root);
  endLine();
  return lines.join("\n").replaceAll("\u00a0", " ").replaceAll("\ufeff", "");
}

// An editor's own listeners take and give text through these events' data, so the real clipboard is never touched.
function clipboardEvent(type: "copy" | "paste"): { event: ClipboardEvent; data: DataTransfer } {
  const clipboardData = new DataTransfer();
  const event = new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true });
  // Firefox gives the event data of its own.
  return { event, data: event.clipboardData ?? clipboardData };
}

/** Offers an editor a text as a paste, which it takes with no indenting or closing of brackets. False where it did not. */
export function paste(input: Element, text: string, asParagraphs: boolean): boolean {
  const { event, data } = clipboardEvent("paste");
  data.setData("text/plain", text);
  if (asParagraphs) {
    const paragraphs = text.split("\n").map((line) => {
      const paragraph = Object.assign(document.createElement("p"), { textContent: line });
      paragraph.style.whiteSpace = "pre-wrap";
      return paragraph.outerHTML;
    });
    data.setData("text/html", paragraphs.join(""));
  } else {
    // An editor that misses this type looks for files on the real clipboard, for which the browser asks permission.
    // The list holds only a comment, since an empty line would be read as an address.
    data.setData("text/uri-list", "#");
  }
  return !input.dispatchEvent(event);
}

/** What an editor would copy of its selection. `isRich` says that it has markup too. Undefined where it gives nothing. */
export function copied(input: Element): { text: string; isRich: boolean } | undefined {
  const { event, data } = clipboardEvent("copy");
  input.dispatchEvent(event);
  if (!data.types.includes("text/plain")) return undefined;
  return { text: data.getData("text/plain").replaceAll("\r\n", "\n"), isRich: data.types.includes("text/html") };
}
