import { printTable } from "../measure.ts";
import { ratioInterval } from "./interval.ts";

export const milliseconds = (ms) => `${Math.round(ms).toLocaleString("en")} ms`;
const size = (bytes) => (bytes < 1000 ? `${bytes} B` : `${(bytes / 1000).toFixed(bytes < 10_000 ? 1 : 0)} kB`);

function cell(figures, { needs, miss = "change missed" }) {
  if (!figures) return "cannot";
  const { ms, cpu, bytes, tokens, missed, rounds } = figures;
  const details = [
    `CPU ${Math.round(cpu)}`,
    tokens ? `${tokens} tokens` : needs && size(bytes),
    `n=${rounds}`,
    missed && `**${miss}: ${missed}**`,
  ];
  return `**${milliseconds(ms)}**<br>${details.filter(Boolean).join(", ")}`;
}

/** glovebox against the best peer that did the work in most rounds. */
function ratios({ glovebox, baseline: _, ...peers }, { against }) {
  const able = Object.entries(peers).filter(([, { missed, rounds }]) => missed < rounds / 2);
  if (!glovebox || !able.length) return "";
  const best = (field) => able.toSorted(([, a], [, b]) => a[field] - b[field])[0];
  const lines = [best("ms"), ...able.filter(([name]) => name === against)].map(([name, { ms, times }]) => {
    const interval = ratioInterval(times, glovebox.times).map((ratio) => ratio.toFixed(2));
    return `${(ms / glovebox.ms).toFixed(2)}× the speed of ${name} (${interval.join(" to ")})`;
  });
  const [tersest, { tokens }] = best("tokens");
  if (tokens) lines.push(`${(tokens / glovebox.tokens).toFixed(2)}× fewer tokens than ${tersest}`);
  return lines.join("<br>");
}

export function printResults(names, results) {
  printTable([
    ["Work", ...names, "Ratio"],
    ...results.map(({ row, figures }) => [
      row.title,
      ...names.map((name) => cell(figures[name], row)),
      ratios(figures, row),
    ]),
  ]);
}
