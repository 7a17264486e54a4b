import { sleep, within } from "../../../base/deadline.ts";
import { byId } from "../dom.ts";
import { decode, type LiveScreen } from "../screen.ts";
import type { View } from "../view.ts";
import { Tile } from "./tile.ts";

const EVERY_MS = 1000;
const IDLE_MS = 200;
/** After a new picture comes a pause so many times as long as it took, which leaves a slow link to the large screen. */
const PAUSE_FACTOR = 3;

/** Returns whether a picture came. */
async function refresh(view: View, tile: Tile): Promise<boolean> {
  const { screen } = tile;
  tile.lookedAt = performance.now();
  if (screen === view.chosen) {
    // Below zero, so that it is no version of the supervisor's.
    if (screen.pictures > 0 && tile.version !== -screen.pictures) tile.draw(screen.canvas);
    if (screen.pictures > 0) tile.version = -screen.pictures;
    return false;
  }
  const request = { type: "thumbnail", run: screen.listed.run, known: tile.version } as const;
  const { version, bytes } = await view.socket.request(request);
  if (bytes.length === 0) return false;
  const image = await decode(bytes);
  tile.draw(image);
  image.close();
  tile.version = version;
  return true;
}

/** Gives pictures to the tiles in view, one at a time, and first to the one that has waited longest. */
async function refreshInTurn(view: View, inView: () => Tile[]): Promise<never> {
  const pending = new Set<Tile>();
  for (;;) {
    const begun = performance.now();
    const due = inView().filter((tile) => begun - tile.lookedAt >= EVERY_MS && !pending.has(tile));
    const [tile] = view.online && !document.hidden ? due.sort((a, b) => a.lookedAt - b.lookedAt || 0) : [];
    if (!tile) {
      await sleep(IDLE_MS);
      continue;
    }
    const isFirst = tile.version === undefined;
    pending.add(tile);
    const refreshed = refresh(view, tile)
      .catch((cause) => console.warn(cause))
      .finally(() => pending.delete(tile));
    // A frozen instance must not hold up the others.
    if ((await within(EVERY_MS, refreshed)) && !isFirst) await sleep((performance.now() - begun) * PAUSE_FACTOR);
  }
}

/** A tile for each instance. */
export function showTiles(view: View): void {
  const list = byId("tiles");
  const tiles = new Map<LiveScreen, Tile>();
  const visible = new Set<Element>();
  const observer = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) visible[isIntersecting ? "add" : "delete"](target);
  });
  let revealed: LiveScreen | undefined;

  function add(screen: LiveScreen, place: number): Tile {
    const tile = new Tile(screen);
    tiles.set(screen, tile);
    tile.element.onclick = () => view.choose(screen);
    list.insertBefore(tile.element, list.children[place] ?? null);
    observer.observe(tile.element);
    return tile;
  }

  /** Scrolls the list alone, and never the page. */
  function reveal({ element }: Tile) {
    const [inner, outer] = [element.getBoundingClientRect(), list.getBoundingClientRect()];
    if (inner.top < outer.top || inner.bottom > outer.bottom) list.scrollTop += inner.top - outer.top - 16;
    if (inner.left < outer.left || inner.right > outer.right) list.scrollLeft += inner.left - outer.left - 16;
  }

  view.onChange(() => {
    const { screens, chosen, holder } = view;
    for (const [screen, { element }] of tiles) {
      if (screens.get(screen.listed.run) === screen) continue;
      tiles.delete(screen);
      observer.unobserve(element);
      visible.delete(element);
      element.remove();
    }
    for (const [place, screen] of [...screens.values()].entries())
      (tiles.get(screen) ?? add(screen, place)).show(screen === chosen, holder === "you");
    const tile = chosen !== revealed && chosen && tiles.get(chosen);
    if (tile) reveal(tile);
    revealed = chosen;
  });
  refreshInTurn(view, () => [...tiles.values()].filter(({ element }) => visible.has(element)));
}
