import { byId, make } from "../page/dom.ts";
import type { LiveScreen } from "../page/screen.ts";

/** Below this scale a browser skips pixels as it shrinks a canvas, and thin strokes vanish. */
const SMALL = 0.6;

/** Covers the live picture, while that is shown small, with a copy that is shrunk with care. */
export class SmallPicture {
  private readonly canvas = Object.assign(make("canvas", "small-picture"), { ariaHidden: "true" });
  private drawn = "";

  /** Without a screen, the copy is taken away. */
  show(screen: LiveScreen | undefined): void {
    const { canvas } = this;
    const laid = (name: string) =>
      Math.round(Number.parseInt(byId("frame").style.getPropertyValue(name), 10) * devicePixelRatio);
    const [width, height] = [laid("--desk-width"), laid("--desk-height")];
    if (!screen || !width || width > SMALL * screen.canvas.width) {
      this.drawn = "";
      canvas.remove();
      return;
    }
    const wanted = `${screen.listed.run} ${screen.pictures} ${width} ${height}`;
    if (wanted === this.drawn) return;
    this.drawn = wanted;
    Object.assign(canvas, { width, height });
    const pen = canvas.getContext("2d");
    if (!pen) return;
    pen.imageSmoothingQuality = "high";
    pen.drawImage(screen.canvas, 0, 0, canvas.width, canvas.height);
    if (!canvas.isConnected) byId("pixels").after(canvas);
  }
}
