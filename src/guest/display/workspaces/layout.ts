// Which changes of the workspaces must be undone, so that an agent stays on those that it is allowed.

/** The workspace of a sticky window, which shows on all of them. */
export const STICKY = -1;

export interface Place {
  workspace: number;
  pid: number | null;
}

export interface Layout {
  count: number;
  shown: number;
  /** By X id. */
  windows: Map<number, Place>;
}

export const isAllowed = (allowed: number[], workspace: number): boolean =>
  workspace === STICKY || allowed.includes(workspace);

export interface Corrected {
  /** The layout to bring about. */
  layout: Layout;
  /** What was tried, in words that name no window. */
  refused: string[];
}

/**
 * Takes back what led across the limit between `before` and `now`, and keeps the rest. With `placesNew`, a new window
 * that has asked for a workspace beyond the limit is put on the one that is shown, unless its app is there already.
 * With `isInUse`, the screen stays on a workspace of the person's.
 */
export function correct(
  allowed: number[],
  before: Layout,
  now: Layout,
  placesNew: boolean,
  isInUse = false,
): Corrected {
  const within = (workspace: number) => isAllowed(allowed, workspace);
  // The window manager gathers the windows of removed workspaces on the last one that is left.
  const shrunk = now.count < before.count;
  const left = within(before.shown) && !within(now.shown);
  const taken = isInUse && !within(before.shown) && within(now.shown);
  const shown = shrunk || left || taken ? before.shown : now.shown;
  const refused: string[] = [];
  if (shrunk) refused.push("the removal of workspaces");
  else if (left) refused.push(`a switch to workspace ${now.shown}`);
  else if (taken) refused.push(`a switch from workspace ${before.shown}, on which the person is at work`);
  const isBeyond = (pid: number | null) =>
    before.windows.values().some((place) => place.pid === pid && !within(place.workspace));

  const placeOf = (id: number, { workspace, pid }: Place): number => {
    const known = before.windows.get(id);
    // A new app can get the ids of one that has just ended.
    if (known?.pid !== pid) {
      if (within(workspace) || !within(shown) || !placesNew || isBeyond(pid)) return workspace;
      refused.push(`a new window's request for workspace ${workspace}`);
      return shown;
    }
    if (shrunk) return known.workspace;
    if (within(known.workspace) === within(workspace)) return workspace;
    refused.push(
      within(workspace)
        ? `a window's move from workspace ${known.workspace}`
        : `a window's move to workspace ${workspace}`,
    );
    return known.workspace;
  };
  const windows = new Map([...now.windows].map(([id, place]) => [id, { ...place, workspace: placeOf(id, place) }]));
  return { layout: { count: Math.max(before.count, now.count), shown, windows }, refused: [...new Set(refused)] };
}
