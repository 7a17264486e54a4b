import { Group, type Mesh, MeshBasicMaterial, MeshLambertMaterial } from "three";
import { type Key, ROW_WIDTH, ROWS } from "../key-layout.ts";
import { AGENT_COLOUR, mesh, painted, slab, unlit } from "./shapes.ts";

const [PITCH, GAP, HEIGHT, TRAVEL] = [1.98, 0.26, 0.22, 0.14];
const [WIDTH, DEPTH] = [ROW_WIDTH * PITCH, ROWS.length * PITCH];
const CELL_PX = 64;
const WELL = 0x14171a;

/** Each key with its middle, in keys from the top left corner. */
const PLACES = ROWS.flatMap((keys, row) =>
  keys.map((key, at) => ({
    key,
    across: keys.slice(0, at).reduce((sum, { width }) => sum + width, key.width / 2),
    down: row + 0.5,
  })),
);

function legends(background: string, ink: string) {
  const texture = painted(ROW_WIDTH * CELL_PX, ROWS.length * CELL_PX, (pen) => {
    pen.fillStyle = background;
    pen.fillRect(0, 0, pen.canvas.width, pen.canvas.height);
    Object.assign(pen, { fillStyle: ink, textAlign: "center", textBaseline: "middle" });
    for (const { key, across, down } of PLACES) {
      pen.font = `600 ${key.legend.length > 1 ? 19 : 30}px system-ui, sans-serif`;
      pen.fillText(key.legend, across * CELL_PX, down * CELL_PX + 2);
    }
  });
  return Object.assign(texture, { anisotropy: 4 });
}

export class Keyboard {
  readonly object = new Group();
  private readonly caps = new Map<Key, Mesh>();
  private readonly idle = new MeshLambertMaterial({
    map: legends("#33383d", "#e8edf0"),
  });
  private readonly lit = new MeshBasicMaterial({ map: legends(`#${AGENT_COLOUR.toString(16)}`, "#fff") });
  private readonly well = unlit(WELL);

  constructor() {
    this.object.add(mesh(slab(WIDTH + 0.4, DEPTH + 0.4, 0.03, 0.5), this.well));
    for (const { key, across, down } of PLACES) {
      const geometry = slab(key.width * PITCH - GAP, PITCH - GAP, HEIGHT, 0.22);
      geometry.translate(across * PITCH - WIDTH / 2, 0, down * PITCH - DEPTH / 2);
      // One picture of all the legends is projected onto the keys from above.
      const [position, uv] = [geometry.getAttribute("position"), geometry.getAttribute("uv")];
      for (let at = 0; at < uv.count; at++)
        uv.setXY(at, 0.5 + position.getX(at) / WIDTH, 0.5 - position.getZ(at) / DEPTH);
      const cap = mesh(geometry, this.idle);
      this.caps.set(key, cap);
      this.object.add(cap);
    }
  }

  press(key: Key, down: boolean): void {
    const cap = this.caps.get(key);
    if (!cap) return;
    cap.material = down ? this.lit : this.idle;
    cap.position.y = down ? -TRAVEL : 0;
  }

  /** Lights the gaps between all the keys, for typing of which nothing more is known. */
  glow(on: boolean): void {
    this.well.color.set(on ? 0x35e0c8 : WELL);
  }
}
