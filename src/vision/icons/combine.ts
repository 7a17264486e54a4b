// Joins the icons that the detector finds with what an engine has found by shape and by OCR.
import { area, type Box, intersect, shareInside } from "../../base/geometry.ts";
import { Grid, grown } from "../image/grid.ts";
import type { Icon, Reading, Word } from "../reading.ts";
import { SHAPE_CONFIDENCE } from "./shapes.ts";

/** The detector takes some short words for icons, but is less sure of those. */
const SURE_ICON = 0.95;
const SURE_WORD = 0.85;
/** Pictures that are letters or signs themselves, so that OCR may be right about them too. */
const WRITTEN =
  /^(bold|italic|underline|strikethrough|text|heading|help|info|warning|add|minus|close|percent|dollar|at sign|hashtag|braces|code|sum|function|paragraph|more|quote|.* arrow|.* swatch)$/;

const isProse = ({ text, confidence }: Word) => confidence >= SURE_WORD && /[\p{L}\p{N}]{3}/u.test(text);

/** The detector's icons that shapes have missed, and the shapes that are not mere pieces of those. */
export function withDetected({ icons, lines }: Reading, detected: Icon[]): { added: Icon[]; kept: Icon[] } {
  const words = new Grid<Word>();
  for (const word of lines.flat()) words.add(word.box, word);
  const shapes = Grid.of(icons.map(({ box }) => box));
  const pieces = new Set<Box>();
  const added = detected.flatMap(({ box, confidence }): Icon[] => {
    const met = words.near(box).filter((word) => shareInside(box, word.box) > 0.3 || shareInside(word.box, box) > 0.3);
    if (met.length > 0 && (confidence < SURE_ICON || met.some(isProse))) return [];
    const inside = shapes.near(box).filter((shape) => shareInside(shape, grown(box, 3)) > 0.8);
    // Where the two agree, the shape has the more exact box.
    if (inside.some((shape) => area(shape) > 0.45 * area(box))) return [];
    for (const shape of inside) pieces.add(shape);
    return [{ box, confidence: SHAPE_CONFIDENCE }];
  });
  return { added, kept: icons.filter(({ box, caption }) => caption || !pieces.has(box)) };
}

/**
 * Without the words that are these icons misread: a magnifier as `Q`, or a whole toolbar as `B-5-B-`. A password looks
 * much the same, so their lines are kept whole among the unsure words, which are searched for secrets.
 */
export function withoutMisread({ lines, unsure = [] }: Reading, icons: Icon[]): Pick<Reading, "lines" | "unsure"> {
  const grid = new Grid<Icon>();
  for (const icon of icons) grid.add(icon.box, icon);
  const isMisread = (word: Word) => {
    const over = grid.near(word.box).filter(({ box }) => intersect(box, word.box));
    if (over.reduce((sum, { box }) => sum + shareInside(word.box, box), 0) < 0.5 || isProse(word)) return false;
    return word.confidence < SURE_WORD || over.length > 1 || over.some(({ name }) => name && !WRITTEN.test(name));
  };
  const doubted = lines.filter((line) => line.some(isMisread));
  const kept = lines.flatMap((line) => {
    const parts: Word[][] = [[]];
    for (const word of line) isMisread(word) ? parts.push([]) : parts.at(-1)?.push(word);
    return parts.filter(({ length }) => length > 0);
  });
  return { lines: kept, unsure: [...unsure, ...doubted.flat()] };
}
