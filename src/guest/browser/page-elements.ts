import { logDropped } from "../../base/debug.ts";
import { type Box, contains, intersect } from "../../base/geometry.ts";
import { PAGE_MS } from "../../base/timeouts.ts";
import type { FoundElement, Scan } from "../../protocol/elements.ts";
import type { Frame } from "./driver.ts";
import { PageFrozen, unlessRefused } from "./errors.ts";
import type { Placement } from "./placement.ts";

const MAX_FRAMES = 40;
/** How often a frame is scanned again because closed shadow roots were found in it. */
const MAX_ROOT_ROUNDS = 6;

export type Found = Omit<Scan, "layers">;

export const joinFound = (parts: Found[]): Found => ({
  elements: parts.flatMap(({ elements }) => elements),
  blind: parts.flatMap(({ blind }) => blind),
  warnings: parts.flatMap(({ warnings }) => warnings),
  unlisted: parts.some(({ unlisted }) => unlisted),
});

/** The result for content that exists, but is neither listed nor to be read from pixels. */
export const leftOut = (warning: string): Found => ({ elements: [], blind: [], warnings: [warning], unlisted: true });

export const pageKey = (frame: Frame, ref: string | number): string => `dom ${frame.serial} ${ref}`;

/** Hands the injected script the closed shadow roots that a scan asks about. Resolves to whether there were any. */
async function exposeClosedRoots(frame: Frame, { hosts, search }: { hosts: number[]; search: boolean }) {
  const asked = search ? [frame.exposeAllClosedRoots()] : hosts.map((host) => frame.exposeClosedRoot(host));
  const exposed = await Promise.all(asked.map((one) => unlessRefused("opening a shadow root", one)));
  return exposed.includes(true);
}

async function scanOwn(placement: Placement, query: string, holes: Box[]): Promise<Found> {
  const { frame, shown } = placement;
  frame.exposeListeners();
  const ownHoles = holes.map((hole) => placement.boxToFrame(hole));
  // Asking costs two calls, which a page's many small frames would not repay.
  const renderCount = (frame.parent ? undefined : await frame.renderCount?.(PAGE_MS.scanCall)) ?? null;
  const look = () => frame.call("scan", [query, ownHoles, renderCount], PAGE_MS.scanCall);
  let scan = await look();
  let rounds = 0;
  for (; rounds < MAX_ROOT_ROUNDS && (await exposeClosedRoots(frame, scan)); rounds++) scan = await look();
  const rootsLeft = rounds === MAX_ROOT_ROUNDS || (rounds > 0 && scan.moreHosts);
  if (rounds === MAX_ROOT_ROUNDS) await exposeClosedRoots(frame, scan);
  const centers = scan.elements.map(({ center }) => placement.pointToScreen(center));
  const hits = await placement.hitTest(centers);
  const elements = scan.elements.flatMap(({ ref, states = [], ...element }, at): FoundElement[] => {
    const center = centers[at] ?? element.center;
    const box = placement.boxToScreen(element.box);
    const offscreen = states.includes("offscreen") || !shown || !contains(shown, center) || hits[at] === false;
    // A frame that is out of view is not drawn, and its hit test finds nothing.
    const covered = (shown && element.covered) || (!offscreen && hits[at] !== true) || undefined;
    if ((offscreen || covered) && !query) return [];
    const all = offscreen ? [...new Set([...states, "offscreen" as const])] : states;
    const visible = (!offscreen && shown && intersect(box, shown)) || box;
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
  const rest = scan.more ? [leftOut("The page is too large to be listed whole. Narrow `query`.")] : [];
  if (rootsLeft) rest.push(leftOut("Some of the page's closed shadow roots may not be listed yet. Parse again."));
  return joinFound([{ elements, blind, warnings: [] }, ...rest]);
}

/**
 * Has a tab's own document list its elements for the next scan. Resolves to how long that has put off the page's own
 * work, or to nothing where it has not been done.
 */
export async function scanAhead(placement: Placement, holes: Box[]): Promise<number | undefined> {
  const { frame } = placement;
  frame.exposeListeners();
  const renderCount = await frame.renderCount?.(PAGE_MS.scanCall);
  if (renderCount === undefined) return undefined;
  const ownHoles = holes.map((hole) => placement.boxToFrame(hole));
  return (await frame.call("scanAhead", [ownHoles, renderCount], PAGE_MS.scanCall)) ?? undefined;
}

/** The elements of a frame and of the frames in it. `holes` are the parts of the screen that other windows cover. */
export async function scanFrames(placement: Placement, query: string, holes: Box[]): Promise<Found> {
  const scanChild = (child: Placement) =>
    scanFrames(child, query, holes).catch((cause): Found => {
      logDropped("reading a frame", cause);
      const warnings = cause instanceof PageFrozen ? ["A frame is frozen, so only its pixels were read."] : [];
      return { elements: [], blind: child.shown ? [child.shown] : [], warnings, unlisted: true };
    });
  const scanChildren = async () => {
    const placed = await Promise.all(placement.frame.children().map((frame) => placement.child(frame)));
    const wanted = placed
      .filter((child): child is Placement => Boolean(child && (child.shown || query)))
      .sort((a, b) => Number(!a.shown) - Number(!b.shown));
    const rest = wanted.length > MAX_FRAMES ? [leftOut(`Only ${MAX_FRAMES} of the page's frames were read.`)] : [];
    return [...(await Promise.all(wanted.slice(0, MAX_FRAMES).map(scanChild))), ...rest];
  };
  const [own, others] = await Promise.all([scanOwn(placement, query, holes), scanChildren()]);
  return joinFound([own, ...others]);
}
