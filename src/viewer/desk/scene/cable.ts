import {
  BoxGeometry,
  CatmullRomCurve3,
  CircleGeometry,
  CylinderGeometry,
  Group,
  SphereGeometry,
  TubeGeometry,
  Vector3,
} from "three";
import type { Cable } from "../../../protocol/network.ts";
import { BODY } from "./laptop.ts";
import { glossy, matte, mesh, shadow, slab, unlit } from "./shapes.ts";

const ROUTER = new Vector3(-22.6, 0, -19);
const PLUGGED = new Vector3(-BODY.width / 2, 0.64, -1);
const PULLED = new Vector3(-19.6, 0.56, 5.5);
const RADIUS = 0.27;
const LOOKS: Record<Cable, { cord: number; lamp: number }> = {
  plugged: { cord: 0x1f8fe8, lamp: 0x3dff9a },
  pulled: { cord: 0x1f8fe8, lamp: 0xff4d3d },
  unfiltered: { cord: 0x8a9296, lamp: 0xffc14d },
};

/** The network cable, from a router to the laptop's side. */
export class NetworkCable {
  readonly object = new Group();
  private readonly sheath = glossy(LOOKS.unfiltered.cord);
  private readonly lamp = unlit(0x333333);
  private readonly cord = mesh(new TubeGeometry(), this.sheath);
  private readonly cordShadow = mesh(this.cord.geometry, unlit(0x1c0e00), 0.25, 0.04, 0.2);
  /** Its origin is where it enters the laptop. */
  private readonly plug = new Group();
  /** Holds the plug in, where it cannot be pulled. */
  private readonly clamp = mesh(slab(1.3, 3.2, 1.45, 0.3, 0.1), glossy(0x4a5157), PLUGGED.x - 1.3, 0, PLUGGED.z);
  /** Unseen, and larger than the plug, so that it is easy to hit. */
  private readonly grip = mesh(new SphereGeometry(2.6, 8, 6), this.sheath, -1.6);
  state: Cable | undefined;
  readonly handles = [this.grip, this.cord];

  constructor() {
    this.grip.visible = false;
    this.plug.add(
      mesh(new BoxGeometry(1.3, 0.72, 1.15), glossy(0xe6eef2), 0.55),
      mesh(new BoxGeometry(0.4, 0.76, 0.9), glossy(0xe0b040), 1.02),
      mesh(slab(1.9, 1.45, 1.05, 0.3, 0.12), this.sheath, -0.95, -0.52),
      mesh(new CylinderGeometry(0.33, 0.48, 1.2, 10).rotateZ(Math.PI / 2), this.sheath, -2.4),
      this.grip,
    );
    Object.assign(this.cordShadow.material, { transparent: true, opacity: 0.2 });
    this.cordShadow.scale.y = 0.01;
    const aerial = (side: number) => {
      const made = mesh(new CylinderGeometry(0.2, 0.3, 8, 8).translate(0, 4, 0), matte(0x30363b), side * 3.4, 1, -3.2);
      made.rotation.z = side * -0.1;
      return made;
    };
    const router = new Group().add(
      mesh(slab(9.4, 6, 2.5, 1, 0.3), glossy(0xf1f3f4)),
      mesh(new BoxGeometry(7.2, 1.3, 0.1), unlit(0x1d2124), 0, 1.25, 3),
      ...[0.9, 1.8, 2.7].map((x) => mesh(new CircleGeometry(0.25, 12), this.lamp, x, 1.25, 3.07)),
      mesh(new BoxGeometry(1.2, 0.95, 1.4), this.sheath, -2.2, 1.25, 3.6),
      aerial(-1),
      aerial(1),
      shadow(9.4, 6, 1, 1.5, 0.55),
    );
    router.position.copy(ROUTER);
    this.object.add(router, this.cord, this.cordShadow, this.plug, this.clamp);
    this.show(undefined);
    this.pull(0);
  }

  /** Until the state is known, the router's lamps are off. */
  show(state: Cable | undefined): void {
    this.state = state;
    this.sheath.color.set(LOOKS[state ?? "unfiltered"].cord);
    this.lamp.color.set(state ? LOOKS[state].lamp : 0x333333);
    this.clamp.visible = state === "unfiltered";
  }

  /** From 0, in the laptop, to 1, on the desk. It comes straight out before it turns. */
  pull(share: number): void {
    const { plug } = this;
    plug.position.lerpVectors(PLUGGED, PULLED, share ** 2).setX(PLUGGED.x + (PULLED.x - PLUGGED.x) * share);
    plug.rotation.y = -0.75 * share ** 2;
    plug.updateMatrix();
    const behind = (length: number) => new Vector3(-length, 0, 0).applyMatrix4(plug.matrix);
    const fromRouter = (x: number, y: number, z: number) => new Vector3(x, y, z).add(ROUTER);
    const path = new CatmullRomCurve3([
      fromRouter(-2.2, 1.25, 4),
      fromRouter(-2.1, 1, 6),
      fromRouter(-2.2 + 1.5 * share, RADIUS, 10),
      fromRouter(-1.7 - 0.5 * share, RADIUS, 15 + share),
      behind(5.6).setY(RADIUS + 0.1),
      behind(2.8),
    ]);
    this.cord.geometry.dispose();
    this.cord.geometry = this.cordShadow.geometry = new TubeGeometry(path, 40, RADIUS, 7);
  }
}
