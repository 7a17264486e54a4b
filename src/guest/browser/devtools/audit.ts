import type { AccessibilityFault } from "../../../protocol/devtools.ts";
import type { GuestParams, GuestReply } from "../../../protocol/methods.ts";
import type { Frame } from "../driver.ts";
import type { Tab } from "../tab.ts";
import { inEachFrame, withKey, withTop } from "./in-page.ts";

const AXE_MS = 40_000;
const NAMED_PER_RULE = 5;
const IMPACTS = ["critical", "serious", "moderate", "minor"];

async function findFaults(tab: Tab, warnings: string[]): Promise<AccessibilityFault[]> {
  const driver = tab.devtools.require("runIsolated", "check accessibility");
  const { AXE_SOURCE } = await import("./axe-source.ts");
  const check = async (frame: Frame) => {
    if (!(await frame.call("hasAxe", []))) await driver.runIsolated(frame, `${AXE_SOURCE};0`);
    const faults = await frame.call("runAxe", [NAMED_PER_RULE], AXE_MS);
    return faults.map(({ nodes, ...fault }) => ({ ...fault, elements: nodes.map((node) => withKey(frame, node)) }));
  };
  const merged = new Map<string, AccessibilityFault>();
  for (const fault of (await inEachFrame(tab, warnings, check)).flat()) {
    const { count = 0, elements = [] } = merged.get(fault.rule) ?? {};
    const named = [...elements, ...fault.elements].slice(0, NAMED_PER_RULE);
    merged.set(fault.rule, { ...fault, count: count + fault.count, elements: named });
  }
  return [...merged.values()].sort((a, b) => IMPACTS.indexOf(a.impact) - IMPACTS.indexOf(b.impact));
}

function readTimings(tab: Tab) {
  return withTop(tab, async (top) => {
    const { timings, largest, shifted } = await top.call("loadTimings", []);
    const moved = shifted.length ? shifted.map((node) => withKey(top, node)) : undefined;
    return { timings, lcp_element: largest && withKey(top, largest), shifted: moved };
  });
}

export async function audit(tab: Tab, { only }: GuestParams<"audit">): Promise<GuestReply<"audit">> {
  const begun = Date.now();
  const warnings: string[] = [];
  // The timings come first, since axe-core's own work is a long task.
  const timed = only === "accessibility" ? undefined : await readTimings(tab);
  const faults = only === "timings" ? undefined : await findFaults(tab, warnings);
  if (tab.traffic.loadingSince(begun)) warnings.unshift("The page is still loading, so this is not its final state.");
  return { ...timed, faults, warnings };
}
