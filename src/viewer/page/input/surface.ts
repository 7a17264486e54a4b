import type { Point } from "../../../base/geometry.ts";
import type { Size } from "../../../protocol/desktop.ts";
import { byId } from "../dom.ts";

export type Place = Pick<MouseEvent, "clientX" | "clientY">;

/** Something in the page that shows the instance's screen and takes the pointer for it. */
export interface Surface {
  element: HTMLElement;
  /**
   * Where a place in the window lies on the screen, from 0 to 1 across and down. Beyond that is beside the screen: only a
   * drag that began on it goes on there, along its edge. Undefined where the surface cannot tell.
   */
  locate(at: Place): Point | undefined;
}

export function flatSurface(): Surface {
  const element = byId("frame");
  return {
    element,
    locate({ clientX, clientY }) {
      const box = element.getBoundingClientRect();
      return [(clientX - box.x) / box.width, (clientY - box.y) / box.height];
    },
  };
}

export const isOnScreen = (surface: Surface, at: Place): boolean =>
  surface.locate(at)?.every((share) => share >= 0 && share <= 1) ?? false;

/** The screen's pixel that is nearest to a place in the window. */
export function pointOf(surface: Surface, at: Place, size: Size | undefined): Point | undefined {
  const shares = surface.locate(at);
  const along = (share: number, length: number) => Math.max(0, Math.min(length - 1, Math.floor(share * length)));
  return shares && size && [along(shares[0], size.width), along(shares[1], size.height)];
}
