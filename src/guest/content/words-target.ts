import { bestOccurrences, findWords } from "../../base/content/words.ts";
import { until } from "../../base/deadline.ts";
import { afterScrolling, gone } from "../../base/element-errors.ts";
import { Failure } from "../../base/errors.ts";
import { area, type Box, intersect } from "../../base/geometry.ts";
import { shorten } from "../../base/text.ts";
import type { Target } from "../../protocol/desktop.ts";
import type { Ref } from "../atspi/bus.ts";
import { placesLines, readLineKey } from "../atspi/content/passages.ts";
import type { NativeWindows } from "../atspi/native-windows.ts";
import { boxOf, spaceNow, textBoxOf } from "../atspi/node.ts";
import { ROLE } from "../atspi/roles.ts";
import { excerpt, offsetsIn, readWholeText, tidy } from "../atspi/text.ts";
import type { Accessible } from "../atspi/tree.ts";
import type { Actor } from "../elements/actor.ts";
import { NativeTarget } from "../elements/native-target.ts";
import type { Clickable, ClickPoint } from "../elements/target.ts";
import { findHolder, pointIn, requireUnblocked } from "./holder.ts";
import type { ContentParts } from "./selection.ts";

/** AtspiScrollType: wherever takes the least scrolling. */
const ANYWHERE = 6;
const MAX_LABEL = 200;

/** A part of the text of `ref`, by the toolkit's offsets. It shows in `pane`, which may be the same node. */
export interface Stretch {
  ref: Ref;
  pane: Accessible;
  start: number;
  end: number;
}

export const refOf = (key: string): Ref => [key.split(" ")[1] ?? "", key.split(/\s/)[2] ?? ""];

/** The box of a stretch that shows. Of one that runs over several lines, that of its first character. */
async function shownBox({ bus }: NativeWindows, { ref, pane, start, end }: Stretch): Promise<Box | undefined> {
  const space = await spaceNow(bus, pane);
  const [whole, first, own] = await Promise.all([
    textBoxOf(bus, ref, space, start, end),
    textBoxOf(bus, ref, space, start, Math.min(end, start + 1)),
    boxOf(bus, ref, space),
  ]);
  // A paragraph that Writer has not placed is one pixel large, and its words seem to lie at the top of the view.
  if (!whole || !first || !pane.visible || !own || area(own) <= 1) return undefined;
  const box = whole[3] > 1.5 * first[3] ? first : whole;
  const shown = intersect([box[0], box[1], Math.max(1, box[2]), box[3]], pane.visible);
  return shown && shown[3] > box[3] / 2 ? shown : undefined;
}

/** Scrolls to a stretch if need be. Resolves to its box, or to nothing where it does not come into view. */
export async function reveal(native: NativeWindows, stretch: Stretch): Promise<{ box?: Box; scrolled: boolean }> {
  const { bus, contents } = native;
  const { ref, pane, start, end } = stretch;
  const inView = await shownBox(native, stretch);
  if (inView) return { box: inView, scrolled: false };
  let last = "";
  const rests = async () => {
    const box = await shownBox(native, stretch);
    if (!box && pane.role === ROLE.documentText) await contents.flows.nudge(pane);
    const isStill = String(box) === last;
    last = String(box);
    return isStill && box;
  };
  const waited = () => until(rests, { ms: 1000, every: 50 });
  const box = (await bus.call<boolean>(ref, "Text.ScrollSubstringTo", "iiu", start, end, ANYWHERE)) && (await waited());
  if (box) return { box, scrolled: true };
  // Older toolkits scroll only to their caret.
  await bus.call(ref, "Text.SetCaretOffset", "i", start);
  return { box: await waited(), scrolled: true };
}

/** Words in a native text, or a passage of a document, which may be out of view. */
export class WordsTarget implements Clickable {
  readonly name: string;

  private constructor(
    private readonly parts: ContentParts,
    private readonly actor: Actor,
    private readonly target: Target,
    /** The key of the document or text view that it lies in. */
    private readonly holder: string | undefined,
  ) {
    this.name = target.name;
  }

  static of(parts: ContentParts, actor: Actor, target: Target): WordsTarget | undefined {
    const { key, words } = target;
    if (!key.startsWith("atspi ")) return undefined;
    const place = parts.scene.trees?.native.contents.places.get(key);
    const holder = readLineKey(key)?.view ?? (place?.cell ? undefined : place?.holder);
    return holder || words ? new WordsTarget(parts, actor, target, holder) : undefined;
  }

  async locate(): Promise<ClickPoint> {
    const { parts, actor, holder, name } = this;
    if (!holder) return this.inPlainText();
    const held = await findHolder(parts, actor, holder, name);
    requireUnblocked(held, name);
    const { stretch, label } = (await this.stretchIn(held.native, held.node)) ?? {};
    if (!stretch) throw gone(name, "is gone or has changed");
    const { bus } = held.native;
    if (
      readLineKey(this.target.key) &&
      !(await placesLines(bus, stretch.ref, held.node.space, (await readWholeText(bus, stretch.ref)) ?? ""))
    )
      throw new Failure("refused", `the app does not tell where ${name} lies, so nothing was done`, "Use select_text.");
    const { box, scrolled } = await reveal(held.native, stretch);
    try {
      return { point: pointIn(held, box, name), label, scrolled };
    } catch (cause) {
      throw scrolled ? afterScrolling(cause) : cause;
    }
  }

  /** A label or a terminal. Where it does not tell where its words are, its middle is all that is known. */
  private async inPlainText(): Promise<ClickPoint> {
    const { parts, actor, target, name } = this;
    const whole = new NativeTarget(parts.scene, actor, target.key, name);
    const middle = await whole.locate();
    const { stack, element } = await whole.find();
    const native = parts.scene.trees?.native;
    const found = native && (await this.stretchIn(native, element.node));
    const box = native && found && (await shownBox(native, found.stretch));
    if (box) return { ...middle, point: pointIn({ stack, layer: element.layer }, box, name) };
    actor.warnings.push(
      "The app does not tell where those words are, so the pointer went to the middle of their text.",
    );
    return middle;
  }

  private async stretchIn({ bus }: NativeWindows, pane: Accessible) {
    const { key, words } = this.target;
    const ref = refOf(key);
    const whole = await readWholeText(bus, ref);
    const line = readLineKey(key)?.line;
    const lines = line === undefined ? [whole] : (whole?.split("\n") ?? []);
    const text = lines[line ?? 0];
    if (whole === undefined || text === undefined) return undefined;
    const skipped = lines.slice(0, line ?? 0).reduce((sum, one = "") => sum + one.length + 1, 0);
    const found = words ? bestOccurrences(findWords(text, words), words)[0] : { start: 0, end: text.length };
    if (!found) return undefined;
    const offsetOf = await offsetsIn(bus, ref, whole);
    const stretch = { ref, pane, start: offsetOf(skipped + found.start), end: offsetOf(skipped + found.end) };
    return { stretch, label: shorten(tidy(excerpt(text, words ?? "", MAX_LABEL)), MAX_LABEL) };
  }
}
