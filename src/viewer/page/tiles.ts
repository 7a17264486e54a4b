import { byId } from "./dom.ts";
import type { View } from "./view.ts";

/** A tile for each instance. */
export function showTiles(view: View): void {
  const list = byId("tiles");
  view.onChange(() => {
    const screens = [...view.screens.values()];
    for (const tile of [...list.children]) if (!screens.some((screen) => screen.tile === tile)) tile.remove();
    for (const [index, screen] of screens.entries()) {
      const { tile } = screen;
      if (list.children[index] !== tile) list.insertBefore(tile, list.children[index] ?? null);
      tile.onclick ??= () => view.choose(screen);
      tile.ariaPressed = String(screen === view.chosen);
      tile.disabled = view.holder === "you" && screen !== view.chosen;
    }
  });
}
