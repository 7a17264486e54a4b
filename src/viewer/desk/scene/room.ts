import {
  Color,
  CylinderGeometry,
  DirectionalLight,
  Group,
  HemisphereLight,
  LatheGeometry,
  MeshBasicMaterial,
  PlaneGeometry,
  RepeatWrapping,
  Scene,
  SphereGeometry,
  TorusGeometry,
  Vector2,
} from "three";
import { glossy, matte, mesh, painted, shadow } from "./shapes.ts";

const DESK = { width: 400, back: -27, front: 30, thickness: 2.6 };
const THEMES = {
  light: { wall: 0xe3ece8, wood: 0xffffff, edge: 0xb98c5c, floor: 0x8d9995, light: 1 },
  dark: { wall: 0x2a3d3b, wood: 0x94867e, edge: 0x4a3423, floor: 0x0b100f, light: 0.62 },
};

/** Oak, with its grain from left to right. Its waves have whole periods, so that it can repeat. */
function wood() {
  const texture = painted(1024, 512, (pen) => {
    pen.fillStyle = "#dfb98b";
    pen.fillRect(0, 0, 1024, 512);
    const scatter = (seed: number) => Math.abs(Math.sin(seed * 12.9898) * 43758.5453) % 1;
    for (let line = 0; line < 260; line++) {
      pen.strokeStyle = line % 3 ? `rgb(140 90 44 / ${0.03 + 0.07 * scatter(line + 0.1)})` : "rgb(255 236 205 / 0.1)";
      pen.lineWidth = 0.8 + 5 * scatter(line + 0.2) ** 4;
      const y = 512 * scatter(line);
      pen.beginPath();
      for (let x = 0; x <= 1024; x += 16) {
        const turn = (x / 1024) * 2 * Math.PI;
        pen.lineTo(x, y + 7 * Math.sin(turn + y / 45) + 2.5 * Math.sin(3 * turn + y / 19));
      }
      pen.stroke();
    }
    const nearWall = pen.createLinearGradient(0, 0, 0, 200);
    nearWall.addColorStop(0, "rgb(60 30 5 / 0.3)");
    nearWall.addColorStop(0.2, "rgb(60 30 5 / 0.12)");
    nearWall.addColorStop(1, "rgb(60 30 5 / 0)");
    pen.fillStyle = nearWall;
    pen.fillRect(0, 0, 1024, 200);
  });
  texture.wrapS = RepeatWrapping;
  texture.repeat.x = 4;
  return texture;
}

/** The light on the wall: brightest behind the laptop, and darker where it meets the desk. */
const wallLight = () =>
  painted(512, 256, (pen) => {
    const pool = pen.createRadialGradient(246, 215, 10, 246, 215, 130);
    pool.addColorStop(0, "#fff");
    pool.addColorStop(1, "#c9cdcc");
    pen.fillStyle = pool;
    pen.fillRect(0, 0, 512, 256);
    const corner = pen.createLinearGradient(0, 244, 0, 256);
    corner.addColorStop(0, "#0000");
    corner.addColorStop(1, "#00000026");
    pen.fillStyle = corner;
    pen.fillRect(0, 244, 512, 12);
  });

const turned = (...outline: [radius: number, height: number][]) =>
  new LatheGeometry(
    outline.map((point) => new Vector2(...point)),
    28,
  );

function plant(): Group {
  const pot = mesh(turned([0, 0], [2.6, 0], [2.8, 0.3], [3.6, 6], [3.6, 6.3], [3.2, 6.3], [3.1, 5]), matte(0xd9825b));
  const soil = mesh(new CylinderGeometry(3.2, 3.2, 0.1, 16), matte(0x3a2a1e), 0, 5.6);
  const greens = [0x3f8f5f, 0x57a86f, 0x2f7a55].map(matte);
  const blade = new SphereGeometry(1, 8, 8).translate(0, 1, 0);
  const leaves = Array.from({ length: 13 }, (_, at) => {
    const leaf = mesh(blade, greens[at % 3] ?? matte(0), 0, 5);
    leaf.scale.set(1.05, 7.4 - at * 0.3, 0.2);
    // Each leaf is turned from the last by the golden angle, as on a real plant.
    leaf.rotation.set(0.06 + at * 0.052, at * 2.4, 0, "YXZ");
    return leaf;
  });
  return new Group().add(pot, soil, ...leaves, shadow(6.4, 6.4, 3.2, 2, 0.5));
}

function mug(): Group {
  const glaze = glossy(0x159486);
  const cup = turned([0, 0], [2.7, 0], [3.1, 0.5], [3.15, 1], [3.15, 6.6], [3, 6.8], [2.85, 6.6], [2.85, 5]);
  return new Group().add(
    mesh(cup, glaze),
    mesh(new CylinderGeometry(2.9, 2.9, 0.1, 20), glossy(0x3b2213), 0, 5.7),
    mesh(new TorusGeometry(1.75, 0.42, 8, 14, Math.PI).rotateZ(Math.PI / 2), glaze, -3, 3.6),
    shadow(6.2, 6.2, 3.1, 1.6, 0.5),
  );
}

/** The desk, the wall, the light, and what stands about. */
export class Room {
  readonly scene = new Scene();
  private readonly plant = plant();
  private readonly wall = new MeshBasicMaterial({ map: wallLight() });
  private readonly wood = new MeshBasicMaterial({ map: wood() });
  private readonly edge = new MeshBasicMaterial();
  private readonly sky = new HemisphereLight(0xffffff, 0xb89a7a);
  private readonly sun = new DirectionalLight(0xfff3e2);

  constructor() {
    const { width, back, front, thickness } = DESK;
    const coffee = mug();
    coffee.position.set(-36, 0, -8);
    this.sun.position.set(-0.6, 1, 0.55);
    const backdrop = [
      mesh(new PlaneGeometry(width, front - back).rotateX(-Math.PI / 2), this.wood, 0, 0, (front + back) / 2),
      mesh(new PlaneGeometry(width, thickness), this.edge, 0, -thickness / 2, front),
      mesh(new PlaneGeometry(width, 120), this.wall, 0, 60, back),
    ];
    // Drawn last, so that the pixels behind other things are skipped.
    for (const one of backdrop) one.renderOrder = 1;
    this.scene.add(...backdrop, this.plant, coffee, this.sky, this.sun);
  }

  /** The plant makes way for the tablet. */
  arrange(withTablet: boolean): void {
    this.plant.position.set(withTablet ? 43 : 23.5, 0, -21);
  }

  setTheme(name: keyof typeof THEMES): void {
    const { wall, wood, edge, floor, light } = THEMES[name];
    this.wall.color.set(wall);
    this.wood.color.set(wood);
    this.edge.color.set(edge);
    this.scene.background = new Color(floor);
    this.sky.intensity = 1.9 * light;
    this.sun.intensity = 1.5 * light;
  }
}
