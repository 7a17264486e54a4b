// Reads a page's content and selects its words. The page does the finding, in injected/content/.
import { noWords } from "../../base/content/errors.ts";
import { chooseOccurrence, type Occurrence } from "../../base/content/words.ts";
import { dropped } from "../../base/debug.ts";
import { Failure } from "../../base/errors.ts";
import type { Point } from "../../base/geometry.ts";
import { type CellRequest, type Content, MAX_CONTENT, type SelectRequest } from "../../protocol/content.ts";
import type { Frame } from "../browser/driver.ts";
import { readText } from "../browser/page-text.ts";
import { readPdfs } from "../browser/pdf-text.ts";
import { placeFrame } from "../browser/placement.ts";
import type { Actor } from "../elements/actor.ts";
import { PageTarget } from "../elements/page-target.ts";
import { KEYS } from "../input/keys.ts";
import { type ContentParts, fixedPoint, type Selection, SHIFT_CLICK, unknownWords } from "./selection.ts";

const READ_MS = 10_000;

/** An element of a page, or with an empty `ref` the page itself. */
const rootOf = (target: PageTarget) => (target.ref ? target.number : null);

async function readEditor(actor: Actor, editor: PageTarget): Promise<Content> {
  await actor.click(editor);
  await actor.press([KEYS.SelectAll]);
  const text = await editor.ask((frame) => frame.call("editorSelection", [editor.number], READ_MS));
  // With all of it selected, the next key would replace the text.
  await actor.press([KEYS.Right]);
  if (text !== null)
    return { text, warnings: ["The editor was read by selecting all, so its caret is now at the end."] };
  throw new Failure(
    "refused",
    `${editor.name} does not give out its whole text`,
    "parse_screen lists the lines in view.",
  );
}

export async function readPage(actor: Actor, target: PageTarget, request: CellRequest): Promise<Content> {
  const { tab, ref, name } = target;
  const begun = Date.now();
  const reading = await target.ask((frame) => frame.call("readContent", [ref || null, name, request], READ_MS));
  if ("failure" in reading) throw Failure.fromFields(reading.failure);
  if ("editor" in reading) return readEditor(actor, target.sibling(reading.editor, name));
  const ifLoading = () => (tab.traffic.loadingSince(begun) ? ["The page is still loading."] : []);
  if ("content" in reading) {
    const [{ content }, loading] = [reading, ifLoading()];
    return { ...content, unknown: content.unknown || loading.length > 0, warnings: [...content.warnings, ...loading] };
  }
  const [page, pdfs] = await target.ask((frame) =>
    Promise.all([readText(frame, MAX_CONTENT, reading.textOf), ref ? undefined : readPdfs(tab, actor.signal)]),
  );
  const warnings = [...page.warnings, ...(pdfs?.warnings ?? []), ...ifLoading()];
  const text = [page.text, ...(pdfs?.texts ?? [])].filter(Boolean).join("\n\n");
  return { text, unknown: warnings.length > 0, warnings };
}

type InFrame = Occurrence & { frame: Frame; root: number | null };

/** The occurrences in a frame, and then in the shown frames in it. An undefined one stands for a frame that failed. */
async function occurrencesIn(frame: Frame, words: string, root: number | null): Promise<(InFrame | undefined)[]> {
  const inChild = async (child: Frame) => {
    const owner = await child.ownerElement();
    if (owner !== undefined && !(await frame.call("isShown", [owner, root], READ_MS))) return [];
    return child.isPdfViewer ? [undefined] : occurrencesIn(child, words, null);
  };
  const [own, ...inner] = await Promise.all([
    frame.call("findOccurrences", [words, root], READ_MS),
    ...frame.children().map((child) => inChild(child).catch(dropped("searching a frame", [undefined]))),
  ]);
  return [...own.map((one) => ({ ...one, frame, root })), ...inner.flat()];
}

export async function selectInPage(
  parts: ContentParts,
  actor: Actor,
  target: PageTarget,
  { text, nth }: SelectRequest,
): Promise<Selection> {
  const { tab, name } = target;
  const begun = Date.now();
  const all = await target.ask((frame) => occurrencesIn(frame, text, rootOf(target)));
  const found = all.filter((one) => one !== undefined);
  const isWhole = found.length === all.length && !tab.traffic.loadingSince(begun);
  const chosen = chooseOccurrence(found, text, nth);
  if (!isWhole && (!chosen || chosen.partial))
    throw unknownWords(text, "the page is still loading, or has a PDF or frame that could not be searched");
  if (!chosen) throw noWords(text, name);

  const stack = await parts.scene.stack();
  const page = (await parts.scene.pagesIn(stack, stack.layers)).findLast((one) => one.tab === tab);
  const { window } = page?.layer ?? {};
  if (!page?.view || !window) {
    const fix = `Bring it to the front with browser(action="switch_tab", tab=${tab.number}).`;
    throw new Failure("refused", `${name} is in a tab that is not on the screen`, fix, { cause: "covered" });
  }
  // Keys that follow must get to the selection, and the address bar may have the keyboard.
  await parts.arranger.focus(window.id);
  await target.ask(() => tab.focus());
  const inFrame = new PageTarget(parts, tab, chosen.frame, "", name);
  const done = await inFrame.ask((frame) => frame.call("selectOccurrence", [text, chosen.root, chosen.start], READ_MS));
  if (!done) throw noWords(text, name);
  if ("selected" in done) return { occurrence: chosen, selected: done.selected };

  const view = (await parts.scene.viewOf(tab, page.layer, stack)) ?? page.view;
  const placement = await placeFrame(tab, chosen.frame, view);
  if (!placement) throw noWords(text, name);
  const at = (point: Point) => fixedPoint(name, placement.pointToScreen(point));
  await actor.clickAfresh(at(done.ends[0]));
  await actor.clickAfresh(at(done.ends[1]), SHIFT_CLICK);
  return { occurrence: chosen, selected: await inFrame.ask((frame) => frame.call("editorSelection", [done.editor])) };
}
