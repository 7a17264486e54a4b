import { milliseconds } from "./table.ts";

const [COLUMN, LABEL, BAR, LINE, PANEL] = [420, 104, 190, 16, 112];
// Mid tones, which have contrast on white and on black alike.
const [INK, OURS, THEIRS] = ["#768390", "#2f81f7", "#8b949e"];

/** One row's bars, on a scale of their own. A hollow bar is a reply that mostly lacked the work. */
function panel(names, { row, figures }, at) {
  const longest = Math.max(...Object.values(figures).map(({ ms }) => ms));
  const bars = names.map((name, line) => {
    const y = 18 + line * LINE;
    const label = `<text x="${LABEL - 6}" y="${y}" text-anchor="end">${name}</text>`;
    if (!figures[name]) return `${label}<text x="${LABEL}" y="${y}" font-style="italic">cannot</text>`;
    const { ms, missed, rounds } = figures[name];
    const [width, hollow] = [Math.max(1, Math.round((BAR * ms) / longest)), missed >= rounds / 2];
    const colour = name === "glovebox" ? OURS : THEIRS;
    const bar = `<rect x="${LABEL}" y="${y - 9}" width="${width}" height="10" stroke="${colour}" fill="${hollow ? "none" : colour}"/>`;
    const note = hollow ? `, ${row.miss ?? "change missed"}` : "";
    return `${label}${bar}<text x="${LABEL + width + 6}" y="${y}">${milliseconds(ms)}${note}</text>`;
  });
  const title = `<text font-weight="bold" font-size="13">${row.title.replaceAll("`", "")}</text>`;
  return `<g transform="translate(${8 + (at % 2) * COLUMN} ${20 + (at >> 1) * PANEL})">${title}${bars.join("")}</g>`;
}

export function chart(names, results) {
  const [width, height] = [2 * COLUMN, Math.ceil(results.length / 2) * PANEL + 26];
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="12" fill="${INK}">
<title>Median time of each kind of work, for glovebox and its peers</title>
${results.map((result, at) => panel(names, result, at)).join("\n")}
<text x="8" y="${height - 8}">Median time; shorter is better. Each panel has its own scale.</text>
</svg>
`;
}
