// How this document loaded, from the entries that the browser keeps whether or not anyone observes them.
import { nodeOf } from "./naming.ts";

interface Shift extends PerformanceEntry {
  value: number;
  hadRecentInput: boolean;
  sources: { node: Node | null }[];
}

/** CLS is the sum of the worst burst of shifts: they are at most this far apart, and it lasts at most this long. */
const [GAP_MS, BURST_MS] = [1000, 5000];
const MAX_SHIFTED = 3;

/** Undefined where the browser does not measure this type. */
function entriesOf<Entry extends PerformanceEntry>(type: string): Entry[] | undefined {
  if (!PerformanceObserver.supportedEntryTypes.includes(type)) return undefined;
  const observer = new PerformanceObserver(() => {});
  observer.observe({ type, buffered: true });
  const entries = observer.takeRecords();
  observer.disconnect();
  return entries as Entry[];
}

const sumOf = (shifts: Shift[]) => shifts.reduce((sum, { value }) => sum + value, 0);

function worstBurst(shifts: Shift[]): Shift[] {
  let [worst, burst]: [Shift[], Shift[]] = [[], []];
  for (const shift of shifts.filter(({ hadRecentInput }) => !hadRecentInput)) {
    const after = (other: Shift | undefined) => shift.startTime - (other?.startTime ?? 0);
    burst = after(burst.at(-1)) < GAP_MS && after(burst[0]) < BURST_MS ? [...burst, shift] : [shift];
    if (sumOf(burst) > sumOf(worst)) worst = burst;
  }
  return worst;
}

export function loadTimings() {
  const rounded = (ms: number | undefined) => (ms ? Math.round(ms) : null);
  const [load] = entriesOf<PerformanceNavigationTiming>("navigation") ?? [];
  const largest = entriesOf<PerformanceEntry & { element: Element | null }>("largest-contentful-paint")?.at(-1);
  const shifts = entriesOf<Shift>("layout-shift");
  const burst = shifts && worstBurst(shifts);
  const tasks = entriesOf("longtask");
  const moved = (burst ?? [])
    .toSorted((a, b) => b.value - a.value)
    .flatMap(({ sources }) =>
      sources.flatMap(({ node }) => (node instanceof Element ? node : (node?.parentElement ?? []))),
    );
  return {
    timings: {
      ttfb_ms: rounded(load?.responseStart),
      fcp_ms: rounded(performance.getEntriesByName("first-contentful-paint")[0]?.startTime),
      lcp_ms: rounded(largest?.startTime),
      load_ms: rounded(load?.loadEventEnd),
      cls: burst ? Math.round(sumOf(burst) * 1000) / 1000 : null,
      long_tasks: tasks?.length ?? null,
      longest_task_ms: rounded(Math.max(0, ...(tasks ?? []).map(({ duration }) => duration))),
    },
    largest: largest?.element ? nodeOf(largest.element) : undefined,
    shifted: [...new Set(moved)].slice(0, MAX_SHIFTED).map(nodeOf),
  };
}
