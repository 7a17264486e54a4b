// Set-of-marks: an outline and a numbered tag for each element, drawn over a screenshot.
import { area, type Box, center, contains, type Frame, intersect } from "../../base/geometry.ts";
import { grown, mapBox } from "./grid.ts";

export interface Mark {
  id: number;
  box: Box;
  interactive: boolean;
}

/** Digits as strokes in a 5 by 9 cell: SVG text needs a font, and a bare machine has none. */
const DIGITS = [
  "m2.5 0c-2 0-2.5 2-2.5 4.5s.5 4.5 2.5 4.5 2.5-2 2.5-4.5-.5-4.5-2.5-4.5",
  "m.5 2l2.2-2v9m-2.3 0h4.4",
  "m0 2c.3-2.8 5-2.8 4.8.4-.1 2-3.3 4-4.8 6.6h5",
  "m0 1c1.5-1.8 4.7-1.2 4.7 1.2 0 1.4-1.2 2.1-2.9 2.1 2 0 3.2.7 3.2 2.3 0 2.8-3.8 3-5 1.4",
  "m3.8 9v-9l-4 6.5h5.5",
  "m4.6 0h-4l-.4 4c2.3-1 4.8-.2 4.8 2.3 0 3-3.6 3.2-5 1.8",
  "m4.4.3c-3-1.2-4.4 1.2-4.4 4.7 0 2.8.8 4 2.6 4 3.2 0 3.2-5.4 0-5.4-1.2 0-2.1.6-2.6 1.7",
  "m0 0h5l-3.2 9",
  "m2.5 4.2c-3 0-3-4.2 0-4.2s3 4.2 0 4.2c-3.4 0-3.4 4.8 0 4.8s3.4-4.8 0-4.8",
  "m.6 8.7c3 1.2 4.4-1.2 4.4-4.7 0-2.8-.8-4-2.6-4-3.2 0-3.2 5.4 0 5.4 1.2 0 2.1-.6 2.6-1.7",
];
const DIGIT_ADVANCE = 7;
const TAG_HEIGHT = 13;
/** Neighbours differ in colour, which shows whose number a tag is. Controls are warm, and plain text is cool. */
const CONTROL_COLOURS = ["#d00000", "#b4009e", "#b84a00"];
const TEXT_COLOURS = ["#0050d0", "#00702e", "#006b7a"];
/** Larger frames are shrunk before they are sent, so their tags grow to stay legible. */
const UNSHRUNK_SIDE = 2000;

/** How much detail a tag here would hide: the number of sharp steps between neighbouring pixels. */
function detailUnder({ width, data }: Frame, [x, y, w, h]: Box): number {
  let steps = 0;
  for (let row = y; row < y + h; row++) {
    const end = (row * width + x + w - 1) * 4;
    for (let at = (row * width + x) * 4 + 1; at < end; at += 4) {
      if (Math.abs((data[at] ?? 0) - (data[at + 4] ?? 0)) > 24) steps++;
    }
  }
  return steps;
}

const overlap = (box: Box, others: Box[]): number =>
  others.reduce((sum, other) => sum + area(intersect(box, other) ?? [0, 0, 0, 0]), 0);

/** The place beside a box where its number hides least, and is least easily taken for another box's. */
function placeTag(frame: Frame, [x, y, w, h]: Box, width: number, height: number, taken: Box[], others: Box[]): Box {
  const middle = y + Math.min(0, Math.round((h - height) / 2));
  const corners = [
    [x - width, middle],
    [x, y - height],
    [x + w, middle],
    [x + w - width, y - height],
    [x, y + h],
    [x + w - width, y + h],
    [x, y],
    [x + w - width, y + h - height],
  ] as const;
  const around = grown([x, y, w, h], width, height);
  const rivals = taken.filter((other) => intersect(other, around));
  // A tag that touches a second box could be taken for that one's.
  const neighbours = others.filter((other) => intersect(other, around) && !contains(other, center([x, y, w, h])));
  let best: { box: Box; cost: number } = { box: [0, 0, 0, 0], cost: Number.POSITIVE_INFINITY };
  for (const [rank, [left, top]] of corners.entries()) {
    if (best.cost <= 3 * rank) break;
    const box: Box = [
      Math.max(0, Math.min(left, frame.width - width)),
      Math.max(0, Math.min(top, frame.height - height)),
      Math.min(width, frame.width),
      Math.min(height, frame.height),
    ];
    const cost =
      detailUnder(frame, box) + 4 * overlap(box, rivals) + overlap(grown(box, 8, 2), neighbours) / 4 + 3 * rank;
    if (cost < best.cost) best = { box, cost };
  }
  return best.box;
}

export function marksAsSvg(frame: Frame, marks: Mark[]): string {
  const scale = Math.max(1, Math.max(frame.width, frame.height) / UNSHRUNK_SIDE);
  const boxes = marks.map(({ box }) => box);
  const taken: Box[] = [];
  const outlines: string[] = [];
  const tags: string[] = [];
  let digits = "";
  for (const [index, { id, box, interactive }] of marks.entries()) {
    const visible = intersect(mapBox(box, Math.round), [0, 0, frame.width, frame.height]);
    if (!visible) continue;
    const colour = (interactive ? CONTROL_COLOURS : TEXT_COLOURS)[index % 3];
    // Just outside the box, whose edge the letters of a text touch.
    const [x, y, w, h] = [visible[0] - 2, visible[1] - 2, visible[2] + 4, visible[3] + 4];
    outlines.push(`<path d="M${x + 0.5} ${y + 0.5}h${w - 1}v${h - 1}h${1 - w}z" stroke="${colour}"/>`);
    const number = [...String(id)];
    const width = Math.round((number.length * DIGIT_ADVANCE + 2) * scale);
    const tag = placeTag(frame, [x, y, w, h], width, Math.round(TAG_HEIGHT * scale), taken, boxes);
    taken.push(tag);
    tags.push(`<path d="M${tag[0]} ${tag[1]}h${tag[2]}v${tag[3]}h${-tag[2]}z" fill="${colour}"/>`);
    for (const [place, digit] of number.entries()) {
      digits += `M${tag[0] / scale + 2 + place * DIGIT_ADVANCE} ${tag[1] / scale + 2}${DIGITS[Number(digit)] ?? ""}`;
    }
  }
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${frame.width}" height="${frame.height}" fill="none">
    <g stroke-width="${scale}">${outlines.join("")}</g>${tags.join("")}
    <path d="${digits}" transform="scale(${scale})" stroke="#fff" stroke-width="1.4" stroke-linejoin="round" stroke-linecap="round"/>
  </svg>`;
}
