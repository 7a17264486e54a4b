import { Group, Object3D } from "three";
import { type Panel, TILT } from "./rig.ts";
import { glossy, mesh, plate, shadow, slab, unlit } from "./shapes.ts";

const [WIDTH, HEIGHT] = [17.5, 20.5];

/** Stands beside the laptop, and shows the commands and edits. */
export class Tablet {
  readonly object = new Group();
  readonly screen: Panel = { anchor: new Object3D(), width: WIDTH - 1.1, height: HEIGHT - 1.1 };

  constructor() {
    const body = new Group().add(
      mesh(plate(WIDTH, HEIGHT, 0.5, 1.1, 0.12), glossy(0x555c62), 0, HEIGHT / 2, -0.5),
      mesh(plate(WIDTH - 0.3, HEIGHT - 0.3, 0.05, 0.95), unlit(0x0b0d0f), 0, HEIGHT / 2),
      mesh(plate(this.screen.width, this.screen.height, 0.05, 0.45), unlit(0x141c1e), 0, HEIGHT / 2, 0.03),
      this.screen.anchor,
    );
    this.screen.anchor.position.set(0, HEIGHT / 2, 0.08);
    body.position.y = 1;
    body.rotation.x = -TILT;
    const foot = mesh(slab(11, 5, 1.1, 0.6, 0.15), glossy(0xc3c8cd), 0, 0, -1);
    const under = shadow(WIDTH - 2, 6, 1, 2.2, 0.45);
    under.position.z = -2;
    this.object.add(body, foot, under).position.set(25.6, 0, -9.6);
    this.object.visible = false;
  }
}
