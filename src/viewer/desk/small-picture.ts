import { byId, make } from "../page/dom.ts";
import type { LiveScreen } from "../page/screen.ts";

/** Below this scale a browser skips pixels as it shrinks a canvas, and thin strokes vanish. */
const SMALL = 0.5;

function shrink(source: HTMLCanvasElement, target: HTMLCanvasElement, width: number, height: number) {
  Object.assign(target, { width, height }).getContext("2d")?.drawImage(source, 0, 0, width, height);
  return target;
}

/** Covers the live picture, while that is shown small, with a copy that is shrunk with care. */
export class SmallPicture {
  private readonly canvas = Object.assign(make("canvas", "small-picture"), { ariaHidden: "true" });
  private readonly halves: HTMLCanvasElement[] = [];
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
    // By halves, since Firefox reads only four pixels for each new one, whatever quality is asked for.
    let source = screen.canvas;
    for (let step = 0; source.width > 2 * width; step++) {
      const half = this.halves[step] ?? make("canvas", "");
      this.halves[step] = half;
      source = shrink(source, half, Math.ceil(source.width / 2), Math.ceil(source.height / 2));
    }
    shrink(source, canvas, width, height);
    if (!canvas.isConnected) byId("pixels").after(canvas);
  }
}
