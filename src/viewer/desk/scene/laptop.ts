import { CircleGeometry, CylinderGeometry, Group, Object3D } from "three";
import { Keyboard } from "./keyboard.ts";
import { type Panel, TILT } from "./rig.ts";
import { glossy, matte, mesh, plate, shadow, slab, unlit } from "./shapes.ts";

export const BODY = { width: 32, depth: 21.5, height: 1.25 };

export class Laptop {
  readonly object = new Group();
  readonly keyboard = new Keyboard();
  /** The most that the picture may take. */
  readonly screen: Panel = { anchor: new Object3D(), width: 30.8, height: 19.25 };

  constructor() {
    const { width, depth, height } = BODY;
    const metal = glossy(0xc3c8cd);
    const lid = new Group().add(
      mesh(plate(width, 21.2, 0.5, 1, 0.12), metal, 0, 10.6, -0.5),
      mesh(plate(width - 0.36, 20.84, 0.05, 0.84), unlit(0x0b0d0f), 0, 10.6),
      mesh(new CircleGeometry(0.13, 10), unlit(0x2c3a48), 0, 20.7, 0.07),
      this.screen.anchor,
    );
    this.screen.anchor.position.set(0, 10.75, 0.06);
    lid.position.set(0, height, 0.45 - depth / 2);
    lid.rotation.x = -TILT;
    this.keyboard.object.position.set(0, height, -2.9);
    const lidShadow = shadow(width, 9, 2, 3.5, 0.3);
    lidShadow.position.z = -depth / 2 - 4;
    this.object.add(
      mesh(slab(width, depth, height, 1.1, 0.22), metal),
      mesh(new CylinderGeometry(0.42, 0.42, 26, 10).rotateZ(Math.PI / 2), matte(0x1d2124), 0, height, lid.position.z),
      mesh(slab(11.6, 6.1, 0.02, 0.6), matte(0x999fa5), 0, height, 6.9),
      mesh(slab(11.4, 5.9, 0.04, 0.52), glossy(0xb9bfc5), 0, height, 6.9),
      lid,
      this.keyboard.object,
      shadow(width, depth, 1, 2.6, 0.45),
      shadow(width, depth, 1, 0.6, 0.6),
      lidShadow,
    );
  }
}
