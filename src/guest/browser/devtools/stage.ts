import type { Box, Point } from "../../../base/geometry.ts";
import type { Size, WindowInfo } from "../../../protocol/desktop.ts";
import type { Emulation } from "../../../protocol/devtools.ts";

/** The place in a window where a page with an emulated size is drawn. Such a page cannot tell that itself. */
export class Stage {
  /** From the window's corner to the page's, in screen pixels. */
  private readonly offset: Point;
  /** How much wider and higher the window is than the room for its page. */
  private readonly margins: Point;
  private window: WindowInfo;

  /** `page` is where the page lay before, and `ratio` its screen pixels to a CSS pixel without the user's zoom. */
  constructor(
    window: WindowInfo,
    page: Box,
    private readonly ratio: number,
  ) {
    this.window = window;
    this.offset = [page[0] - window.x, page[1] - window.y];
    this.margins = [window.width - page[2], window.height - page[3]];
  }

  /** Whether the window still has the size that the page was fitted to. */
  isFor({ width, height }: Size): boolean {
    return width === this.window.width && height === this.window.height;
  }

  /** Takes note of the window as it is now, and returns whether its size has changed. */
  follow(window: WindowInfo): boolean {
    const resized = !this.isFor(window);
    this.window = window;
    return resized;
  }

  /** In CSS pixels. */
  room(): Size {
    const { window, margins, ratio } = this;
    const inCss = (length: number) => Math.max(1, Math.round(length / ratio));
    return { width: inCss(window.width - margins[0]), height: inCss(window.height - margins[1]) };
  }

  /** How much a page of this size is shrunk to fit. */
  fit({ width = 1, height = 1 }: Emulation): number {
    const room = this.room();
    return Math.min(1, room.width / width, room.height / height);
  }

  /** Where in the window a page of this size lies, and how large it is drawn. */
  place(emulation: Emulation): { offset: Point; drawn: Point } {
    const scaled = (length = 0) => Math.round(length * this.fit(emulation) * this.ratio);
    return { offset: this.offset, drawn: [scaled(emulation.width), scaled(emulation.height)] };
  }

  /** The same, on the screen. */
  box(emulation: Emulation): Box {
    const { offset, drawn } = this.place(emulation);
    return [this.window.x + offset[0], this.window.y + offset[1], ...drawn];
  }
}
