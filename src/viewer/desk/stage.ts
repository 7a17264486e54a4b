import { Box2, Box3, Vector3, WebGLRenderer } from "three";
import type { Size } from "../../protocol/desktop.ts";
import { Animator } from "./animator.ts";
import { Playback } from "./playback.ts";
import { NetworkCable } from "./scene/cable.ts";
import { Laptop } from "./scene/laptop.ts";
import { Mouse } from "./scene/mouse.ts";
import { cornersOf, type Panel, Rig } from "./scene/rig.ts";
import { Room } from "./scene/room.ts";
import { Tablet } from "./scene/tablet.ts";

/** The router, the mouse pad and the desk in front of the laptop. */
const IN_VIEW = [new Vector3(-28.5, 0, -16), new Vector3(-21, 0, 12), new Vector3(27.5, 0, 7)];
/** More would cost time and show little: the screens are not drawn here. */
const MAX_PIXELS = 3_000_000;
/** The height of the buttons below, which must never cover the screen. */
const BAR_PX = 44;
const darkTheme = matchMedia("(prefers-color-scheme: dark)");

/**
 * The scene and its drawing. The two screens are elements of the page, laid over their places in the scene. So the
 * picture keeps its colours, text stays text, and a new picture costs no frame of WebGL.
 */
export class Stage {
  readonly animator = new Animator(() => this.draw());
  readonly laptop = new Laptop();
  readonly tablet = new Tablet();
  readonly cable = new NetworkCable();
  readonly rig: Rig;
  readonly playback: Playback;
  /** From the whole desk to the screen alone, angles round the laptop, and how far the plug is out. */
  readonly dials = { zoom: { value: 0 }, sideways: { value: 0 }, up: { value: 0 }, pulled: { value: 0 } };
  /** Where the picture lies on the laptop's screen. */
  readonly picture: Panel = { ...this.laptop.screen };
  onDrawn = () => {};
  private readonly room = new Room();
  private readonly renderer: WebGLRenderer;
  /** Round the keyboard and the mouse. */
  private readonly played: Box3;
  /** All else that the last frame was drawn from. */
  private setting = "";

  constructor(
    private readonly canvas: HTMLCanvasElement,
    context: WebGL2RenderingContext,
    private readonly overlays: { picture: HTMLElement; jobs: HTMLElement },
  ) {
    this.renderer = new WebGLRenderer({ canvas, context });
    this.rig = new Rig(canvas);
    const mouse = new Mouse();
    this.playback = new Playback(this.animator, this.laptop.keyboard, mouse);
    this.room.scene.add(this.laptop.object, this.tablet.object, this.cable.object, mouse.object).updateMatrixWorld();
    this.played = new Box3().expandByObject(this.laptop.keyboard.object).expandByObject(mouse.object);
    new ResizeObserver(() => this.animator.redraw()).observe(canvas);
    darkTheme.addEventListener("change", () => this.animator.redraw());
  }

  /** A picture of another shape than the laptop's screen gets a border. */
  fitPicture({ width, height }: Size): void {
    const { picture, laptop } = this;
    const scale = Math.min(laptop.screen.width / width, laptop.screen.height / height);
    if (picture.width === width * scale && picture.height === height * scale) return;
    Object.assign(picture, { width: width * scale, height: height * scale });
    this.animator.redraw();
  }

  draw(): void {
    const { canvas, rig, dials, renderer, room, overlays } = this;
    const { width, height } = rig.viewport();
    if (!width || !height) return;
    const ratio = Math.min(devicePixelRatio, Math.sqrt(MAX_PIXELS / (width * height)));
    const [wide, high] = [Math.round(width * ratio), Math.round(height * ratio)];
    const theme = darkTheme.matches ? "dark" : "light";
    const { picture, tablet, cable } = this;
    const setting = JSON.stringify([
      width,
      height,
      wide,
      theme,
      dials,
      picture.width,
      picture.height,
      tablet.object.visible,
      cable.state,
    ]);
    const isSame = setting === this.setting;
    this.setting = setting;
    if (!isSame) {
      if (canvas.width !== wide || canvas.height !== high) renderer.setSize(wide, high, false);
      cable.pull(dials.pulled.value);
      room.arrange(tablet.object.visible);
      room.setTheme(theme);
      rig.aim(dials.sideways.value, dials.up.value);
      rig.frame(this.bounds(), width, height, BAR_PX);
      rig.snapTo(picture);
    }
    this.playback.pose();
    // Most frames only move a key or the mouse, so the rest of the last frame is kept.
    renderer.setScissor(rig.covered(this.played));
    renderer.setScissorTest(isSame);
    renderer.render(room.scene, rig.camera);
    this.lay(overlays.picture, picture);
    this.lay(overlays.jobs, tablet.screen);
    this.onDrawn();
  }

  private bounds(): Box2 {
    const { rig, laptop, tablet, picture, dials } = this;
    const screens = [laptop.screen, ...(tablet.object.visible ? [tablet.screen] : [])];
    const far = rig.bounds([...IN_VIEW, ...screens.flatMap((screen) => cornersOf(screen, 2.2))]);
    const near = rig.bounds(cornersOf(picture, 0.9));
    return new Box2(far.min.lerp(near.min, dials.zoom.value), far.max.lerp(near.max, dials.zoom.value));
  }

  /** As variables, which only the desk's style sheet uses, so that the flat view is left as it was. */
  private lay(element: HTMLElement, panel: Panel): void {
    for (const [name, value] of Object.entries(this.rig.overlay(panel)))
      element.style.setProperty(`--desk-${name}`, value);
  }
}
