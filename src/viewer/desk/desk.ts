// The desk's script. It holds Three.js, so the page fetches it only when the desk is asked for.
import type { Activity } from "../../protocol/desk/activity.ts";
import { byId, make } from "../page/dom.ts";
import type { Surface } from "../page/input/surface.ts";
import type { View } from "../page/view.ts";
import { followActivity } from "./activity.ts";
import { CableButton } from "./cable-button.ts";
import { faceFront, GLIDE_MS, handleDesk } from "./handling.ts";
import { JobList } from "./job-list.ts";
import { SmallPicture } from "./small-picture.ts";
import { Stage } from "./stage.ts";

/** The instance on show, as a laptop on a desk. */
export class Desk {
  private readonly jobs = new JobList();
  private readonly smallPicture = new SmallPicture();
  private readonly zoom = Object.assign(make("button", "small", "Zoom in"), { ariaPressed: "false" });
  private readonly cable: CableButton;
  private readonly stage: Stage;
  private readonly element: HTMLElement;
  private readonly checkActivity: () => void;
  private activity: Activity | undefined;
  private hadControl = false;

  constructor(
    private readonly view: View,
    canvas: HTMLCanvasElement,
    context: WebGL2RenderingContext,
  ) {
    this.cable = new CableButton(view);
    this.stage = new Stage(canvas, context, { picture: byId("frame"), jobs: this.jobs.element });
    this.stage.onDrawn = () => this.showPicture();
    Object.assign(canvas, { role: "img", ariaLabel: "A laptop on a desk" });
    this.element = make(
      "div",
      "desk",
      canvas,
      this.jobs.element,
      make("div", "desk-bar", this.cable.element, this.zoom),
    );
    this.zoom.onclick = () => this.setZoom(this.zoom.ariaPressed !== "true");
    handleDesk(canvas, this.stage, this.cable);
    this.checkActivity = followActivity(
      view,
      () => this.element.isConnected,
      (activity) => this.showActivity(activity),
    );
    view.onChange(() => this.element.isConnected && this.showView());
  }

  setOpen(open: boolean): void {
    if (open) byId("stage").prepend(this.element);
    else this.element.remove();
    this.checkActivity();
    this.showPicture();
    if (!open) return;
    this.showView();
    // At once, since the picture has no place until then.
    this.stage.draw();
  }

  readonly locate: Surface["locate"] = (at) => this.stage.rig.locate(at, this.stage.picture);

  private setZoom(near: boolean): void {
    this.zoom.ariaPressed = String(near);
    this.stage.animator.glide(this.stage.dials.zoom, Number(near), GLIDE_MS);
    if (near) faceFront(this.stage);
  }

  private showView(): void {
    const { chosen, holder } = this.view;
    if (this.hadControl !== (holder === "you")) this.setZoom(holder === "you");
    this.hadControl = holder === "you";
    this.cable.show(this.activity?.cable);
    this.showPicture();
    if (!chosen?.pictures) return;
    this.stage.fitPicture(chosen.canvas);
    if (holder === "agent" && chosen.pointer) this.stage.playback.follow(chosen.pointer, chosen.canvas);
  }

  private showPicture(): void {
    this.smallPicture.show(this.element.isConnected ? this.view.chosen : undefined);
  }

  private showActivity(activity: Activity | undefined): void {
    const { animator, cable, dials, playback, tablet } = this.stage;
    const { jobs = [], inputs = [], cable: state } = activity ?? {};
    const before = this.activity?.cable;
    this.activity = activity;
    this.jobs.show(jobs);
    this.cable.show(state);
    cable.show(state);
    animator.glide(dials.pulled, Number(state === "pulled"), before && state ? GLIDE_MS : 0);
    if (state !== before || tablet.object.visible !== jobs.length > 0) animator.redraw();
    tablet.object.visible = jobs.length > 0;
    const screen = this.view.chosen?.canvas;
    if (screen) for (const input of inputs) playback.play(input, screen);
  }
}
