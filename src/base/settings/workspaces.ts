// Workspaces are the window manager's virtual desktops, counted from 0.

/** An instance has this many, unless the `workspaces` setting names a higher one. */
export const USUAL_WORKSPACES = 4;
export const MAX_WORKSPACES = 9;

/** Reads a list such as `0,2` or `1-3`, and gives its numbers in order. Undefined where it is no such list. */
export function parseWorkspaces(text: string): number[] | undefined {
  const numbers = new Set<number>();
  const parts = text.replace(/\s+/g, " ").replace(/ ?- ?/g, "-").split(/[ ,]+/);
  for (const part of parts.filter(Boolean)) {
    const [, first, last = first] = /^(\d)(?:-(\d))?$/.exec(part) ?? [];
    if (!(Number(first) <= Number(last) && Number(last) < MAX_WORKSPACES)) return undefined;
    for (let number = Number(first); number <= Number(last); number++) numbers.add(number);
  }
  return numbers.size ? [...numbers].sort() : undefined;
}

export const workspaceCount = (allowed: number[] = []): number =>
  Math.max(USUAL_WORKSPACES, ...allowed.map((number) => number + 1));
