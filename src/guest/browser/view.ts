// Where a page lies on the screen, and how large it is drawn.
import type { Box, Point } from "../../base/geometry.ts";
import type { Viewport } from "../../injected/input/viewport.ts";
import type { WindowInfo } from "../../protocol/desktop.ts";

/** How far the tree's size of a page may be from the page's own. */
export const SLACK_PX = 3;

export interface View {
  box: Box;
  /** The sizes of the window and the page. It changes whenever the page may have moved within its window. */
  sizes: string;
  /** Screen pixels to a CSS pixel. */
  scale: number;
  /** What the page said of itself. */
  viewport: Viewport;
  /** Something has come under the resting pointer, and the page has seen no motion since. */
  hoverIsStale: boolean;
}

/** A page's place in its window, for one `View.sizes`. */
export interface Measurement {
  sizes: string;
  offset: Point;
  /** The size at which it is drawn, where that is not the one that it gives: an emulated page knows only its device. */
  drawn?: Point | undefined;
}

/** The size on the screen that a page takes itself to have. */
export const statedSize = ({ width, height, pixelRatio, pinch }: Viewport): Point => [
  Math.round(width * pixelRatio * pinch),
  Math.round(height * pixelRatio * pinch),
];

export function viewAt(window: WindowInfo, viewport: Viewport, { offset, drawn }: Omit<Measurement, "sizes">): View {
  const stated = statedSize(viewport);
  const { width, height, pixelRatio, pinch, hoverIsStale } = viewport;
  return {
    box: [window.x + offset[0], window.y + offset[1], ...(drawn ?? stated)],
    sizes: String([window.width, window.height, ...stated]),
    // A device that does not fit is cut off on one side, and the other side still tells its scale.
    scale: drawn ? Math.max(drawn[0] / width, drawn[1] / height) : pixelRatio * pinch,
    viewport,
    hoverIsStale,
  };
}

/** The measurement for a page that was found to fill a box of the screen. */
export function measure(window: WindowInfo, { sizes, viewport }: View, [x, y, ...size]: Box): Measurement {
  const stated = statedSize(viewport);
  const isAsStated = Math.max(Math.abs(size[0] - stated[0]), Math.abs(size[1] - stated[1])) <= SLACK_PX;
  return { sizes, offset: [x - window.x, y - window.y], drawn: isAsStated ? undefined : size };
}

const shapeOf = ({ left, top, width, height, pixelRatio, pinch }: Viewport) =>
  String([left, top, width, height, pixelRatio, pinch]);

/** Whether a view still has the page's size, zoom and panning. */
export const fitsViewport = (view: View, viewport: Viewport): boolean => shapeOf(view.viewport) === shapeOf(viewport);
