import { printTable } from "../measure.ts";

export const milliseconds = (ms) => `${Math.round(ms).toLocaleString("en")} ms`;
const size = (bytes) => (bytes < 1000 ? `${bytes} B` : `${(bytes / 1000).toFixed(bytes < 10_000 ? 1 : 0)} kB`);

function cell(figures, { needs, miss = "change missed" }) {
  if (!figures) return "cannot";
  const { ms, cpu, bytes, missed, rounds } = figures;
  const details = [`CPU ${Math.round(cpu)}`, needs && size(bytes), `n=${rounds}`, missed && `**${miss}: ${missed}**`];
  return `**${milliseconds(ms)}**<br>${details.filter(Boolean).join(", ")}`;
}

/** glovebox against the fastest peer that did the work in most rounds. glovebox itself must never have missed. */
function verdict({ glovebox, baseline: _, ...peers }, { target, bytesTarget, against }) {
  const able = Object.entries(peers)
    .filter(([name, { missed, rounds }]) => missed < rounds / 2 && name === (against ?? name))
    .sort(([, a], [, b]) => a.ms - b.ms);
  if (!glovebox || !able.length) return ["", ""];
  const [name, theirs] = able[0];
  const ratios = [[theirs.ms / glovebox.ms, target, `the speed of ${name}`]];
  if (bytesTarget) {
    const [tersest] = able.toSorted(([, a], [, b]) => a.bytes - b.bytes);
    for (const [peer, { bytes }] of new Set([able[0], tersest]))
      ratios.push([bytes / glovebox.bytes, peer === name ? bytesTarget : undefined, `fewer bytes than ${peer}`]);
  }
  const outcome = ([ratio, wanted]) =>
    wanted && `${wanted}×: ${ratio >= wanted && !glovebox.missed ? "met" : "**missed**"}`;
  return [ratios.map(([ratio, , what]) => `${ratio.toFixed(2)}× ${what}`), ratios.map(outcome).filter(Boolean)].map(
    (lines) => lines.join("<br>"),
  );
}

export function printResults(names, results) {
  printTable([
    ["Work", ...names, "Ratio", "Target"],
    ...results.map(({ row, figures }) => [
      row.title,
      ...names.map((name) => cell(figures[name], row)),
      ...verdict(figures, row),
    ]),
  ]);
}
