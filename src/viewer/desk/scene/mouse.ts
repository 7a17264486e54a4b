import { CylinderGeometry, Group, SphereGeometry } from "three";
import { AGENT_COLOUR, glossy, matte, mesh, shadow, slab, unlit } from "./shapes.ts";

const PAD = { x: 22.6, z: 3, width: 10.5, depth: 15 };
/** How far the mouse goes for the whole screen. */
const REACH = { across: 4.5, down: 5.5 };
const SHELL = [2.5, 1.75, 4.1] as const;

/** A part of the shell, from one angle round to another. */
const shell = (from: number, to: number) =>
  new SphereGeometry(1, 12, 8, from * Math.PI, (to - from) * Math.PI, 0, Math.PI / 2).scale(...SHELL);

export class Mouse {
  readonly object = new Group();
  private readonly body = new Group();
  private readonly white = glossy(0xf1f3f4);
  private readonly dark = matte(0x30363b);
  private readonly lit = unlit(AGENT_COLOUR);
  /** By X's numbers: the wheel is the second. */
  private readonly buttons = [
    mesh(shell(1.5, 2.1), this.white, -0.04, 0.3, -0.06),
    mesh(new CylinderGeometry(0.62, 0.62, 0.5, 12).rotateZ(Math.PI / 2), this.dark, 0, 1.65, -1.5),
    mesh(shell(0.9, 1.5), this.white, 0.04, 0.3, -0.06),
  ].map((button) => ({ button, idle: button.material }));

  constructor() {
    const [wide, , long] = SHELL;
    this.body.add(
      mesh(shell(0.1, 0.9), this.white, 0, 0.3),
      mesh(shell(0, 2).scale(0.97, 0.97, 0.97), this.dark, 0, 0.3),
      mesh(new CylinderGeometry(1, 0.94, 0.3, 24).scale(wide, 1, long), this.dark, 0, 0.15),
      ...this.buttons.map(({ button }) => button),
      shadow(2 * wide, 2 * long, wide, 1, 0.6),
    );
    this.body.position.y = 0.18;
    const pad = mesh(slab(PAD.width, PAD.depth, 0.18, 1.4), matte(0x3b5552));
    this.object.add(pad, shadow(PAD.width, PAD.depth, 1.4, 0.4, 0.4), this.body).position.set(PAD.x, 0, PAD.z);
  }

  /** Puts it where it stands for a place on the screen, from 0 to 1 across and down. */
  place(across: number, down: number): void {
    this.body.position.x = (across - 0.5) * REACH.across;
    this.body.position.z = (down - 0.5) * REACH.down;
  }

  press(number: number, down: boolean): void {
    const one = this.buttons[number - 1];
    if (one) Object.assign(one.button, { material: down ? this.lit : one.idle });
  }
}
