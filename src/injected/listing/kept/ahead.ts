// Lists the elements while the screen is settling, so that the scan which follows finds them kept.
import type { Box } from "../../../base/geometry.ts";
import { nothingScheduled, takeIds } from "../../dom/scheduled.ts";
import { nextTask, queuedTasks } from "../../dom/wait.ts";
import { currentList } from "../scan.ts";
import { canKeepScan } from "./unchanged.ts";

/** A larger document could take up the time that the screen has to settle in. */
const MAX_ELEMENTS = 3000;
/** Tasks that take longer than this are work of the page's that had to wait. */
const BACKLOG_MS = 10;

/** Resolves to how long that has put off the page's own work, in milliseconds. Null where it is not worth doing. */
export async function scanAhead(holes: Box[], renderCount: number): Promise<number | null> {
  if (!canKeepScan() || document.getElementsByTagName("*").length > MAX_ELEMENTS) return null;
  const begun = performance.now();
  currentList("", holes, renderCount);
  const [ids, ended] = [takeIds(), performance.now()];
  // The timers that have come due run now. What they set in turn is late by as long as they were.
  await nextTask();
  await queuedTasks(BACKLOG_MS);
  const isDelayed = performance.now() - ended >= BACKLOG_MS || !nothingScheduled(ids, [0, 0, 0]);
  return isDelayed ? ended - begun : 0;
}
