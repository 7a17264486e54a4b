import { type Box, contains, intersect } from "../../base/geometry.ts";
import type { Sighting } from "../../protocol/elements.ts";
import { PageFrozen, unlessRefused } from "./devtools.ts";
import type { Frame } from "./frame.ts";
import { childFrames, type Placement } from "./frames.ts";
import { probeSource } from "./page/agent.ts";
import type { Tab } from "./tab.ts";

const SCAN_MS = 6000;
const MAX_FRAMES = 40;

export interface Found {
  elements: Sighting[];
  blind: Box[];
  warnings: string[];
}

export const joinFound = (parts: Found[]): Found => ({
  elements: parts.flatMap(({ elements }) => elements),
  blind: parts.flatMap(({ blind }) => blind),
  warnings: parts.flatMap(({ warnings }) => warnings),
});

export const pageKey = (frame: Frame, ref: string | number): string => `dom ${frame.serial} ${ref}`;

function installProbe(tab: Tab, frame: Frame): void {
  const uniqueContextId = tab.mainContexts.get(frame.id);
  if (frame.probed || !uniqueContextId) return;
  frame.probed = true;
  // Commands run in order, so the scan that follows need not wait for this one's answer.
  frame
    .send("Runtime.evaluate", { expression: probeSource(), uniqueContextId, includeCommandLineAPI: true, silent: true })
    .catch(() => {});
}

/** Hands the agent the closed shadow roots of these elements. Resolves to whether there were any. */
async function openClosedRoots(frame: Frame, hosts: number[]): Promise<boolean> {
  const open = async (number: number) => {
    using host = await frame.handle("node", [number]);
    const described = host && (await frame.send("DOM.describeNode", { objectId: host.objectId, pierce: true }));
    const root = described?.node.shadowRoots?.find(({ shadowRootType }) => shadowRootType === "closed");
    if (!root) return false;
    using closed = await frame.resolve(root.backendNodeId);
    await frame.call("adoptRoot", [closed]);
    return true;
  };
  const opened = await Promise.all(hosts.map((number) => unlessRefused(open(number))));

  return opened.includes(true);
}

async function scanOwn(tab: Tab, placement: Placement, query: string, holes: Box[]): Promise<Found> {
  const { frame, shown } = placement;
  installProbe(tab, frame);
  const look = () => frame.call("scan", [query, holes.map((hole) => placement.boxToFrame(hole))], SCAN_MS);
  let scan = await look();
  for (let depth = 0; depth < 4 && (await openClosedRoots(frame, scan.hosts)); depth++) scan = await look();
  const centers = scan.elements.map(({ center }) => placement.pointToScreen(center));
  const reached = await placement.reachedAt(centers);
  const elements = scan.elements.flatMap(({ ref, states = [], ...element }, at): Sighting[] => {
    const center = centers[at] ?? element.center;
    const box = placement.boxToScreen(element.box);
    const away = states.includes("offscreen") || !shown || !contains(shown, center) || reached[at] === false;
    const covered = element.covered || (!away && reached[at] !== true) || undefined;
    if ((away || covered) && !query) return [];
    const all = away ? [...new Set([...states, "offscreen" as const])] : states;
    const visible = (!away && shown && intersect(box, shown)) || box;
    return [
      {
        ...element,
        covered,
        key: pageKey(frame, ref),
        source: "dom",
        center,
        box: visible,
        states: all.length ? all : undefined,
      },
    ];
  });
  const blind = scan.blind
    .map((box) => shown && intersect(placement.boxToScreen(box), shown))
    .filter((box) => box !== undefined);
  return { elements, blind, warnings: scan.more ? ["The page is too large to be listed whole. Narrow `query`."] : [] };
}

/** The elements of a frame and of the frames in it. `holes` are the parts of the screen that other windows cover. */
export async function scanFrames(tab: Tab, placement: Placement, query: string, holes: Box[]): Promise<Found> {
  const inner = childFrames(tab, placement.frame)
    .slice(0, MAX_FRAMES)
    .map(async (frame): Promise<Found[]> => {
      const child = await placement.child(frame);
      if (!child || (!child.shown && !query)) return [];
      return scanFrames(tab, child, query, holes).then(
        (found) => [found],
        (cause) => [
          {
            elements: [],
            blind: child.shown ? [child.shown] : [],
            warnings: cause instanceof PageFrozen ? ["A frame is frozen, so only its pixels were read."] : [],
          },
        ],
      );
    });
  const [own, ...others] = await Promise.all([scanOwn(tab, placement, query, holes), ...inner]);
  return joinFound([own, ...others.flat()]);
}
