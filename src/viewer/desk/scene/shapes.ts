// What the things on the desk are made of. Lengths are in centimetres, and the desk's top is at y = 0.
import {
  type BufferGeometry,
  CanvasTexture,
  ExtrudeGeometry,
  type Material,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  MeshPhongMaterial,
  PlaneGeometry,
  Shape,
  SRGBColorSpace,
} from "three";

/** The colour of the agent's pointer in the flat view. Whatever the agent presses lights up in it. */
export const AGENT_COLOUR = 0xff3d81;

export const matte = (color: number) => new MeshLambertMaterial({ color });
export const glossy = (color: number) => new MeshPhongMaterial({ color, specular: 0x2a2a2a, shininess: 40 });
export const unlit = (color: number) => new MeshBasicMaterial({ color });

export function mesh<Look extends Material>(geometry: BufferGeometry, material: Look, x = 0, y = 0, z = 0) {
  const made = new Mesh(geometry, material);
  made.position.set(x, y, z);
  return made;
}

/** A plate with round corners that faces the viewer, with its back at z = 0. */
export function plate(width: number, height: number, thickness: number, radius: number, bevel = 0): BufferGeometry {
  const [x, y] = [width / 2 - radius, height / 2 - radius];
  const outline = new Shape();
  for (const [quarter, [atX, atY]] of (
    [
      [x, y],
      [-x, y],
      [-x, -y],
      [x, -y],
    ] as const
  ).entries())
    outline.absarc(atX, atY, radius - bevel, (quarter * Math.PI) / 2, ((quarter + 1) * Math.PI) / 2);
  return new ExtrudeGeometry(outline, {
    depth: thickness - 2 * bevel,
    curveSegments: radius < 0.5 ? 1 : 4,
    bevelEnabled: bevel > 0,
    bevelSegments: 2,
    bevelSize: bevel,
    bevelThickness: bevel,
  }).translate(0, 0, bevel);
}

/** The same, lying on y = 0. */
export const slab = (width: number, depth: number, height: number, radius: number, bevel = 0): BufferGeometry =>
  plate(width, depth, height, radius, bevel).rotateX(-Math.PI / 2);

export function painted(width: number, height: number, paint: (pen: CanvasRenderingContext2D) => void): CanvasTexture {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  // This keeps the painting on the processor, which is quicker for a picture that is painted once.
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  if (!pen) throw new Error("the browser gives no 2D canvas");
  paint(pen);
  return Object.assign(new CanvasTexture(canvas), { colorSpace: SRGBColorSpace });
}

/** The soft shadow of a footprint. It is painted once, since a shadow map is costly where WebGL runs in software. */
export function shadow(width: number, depth: number, radius: number, spread: number, opacity: number) {
  const [wide, deep, scale] = [width + 3 * spread, depth + 3 * spread, 6];
  const map = painted(Math.round(wide * scale), Math.round(deep * scale), (pen) => {
    // The footprint itself is drawn beside the canvas.
    const aside = pen.canvas.width;
    Object.assign(pen, { shadowColor: "#1c0e00", shadowBlur: spread * scale, shadowOffsetX: aside });
    pen.roundRect(1.5 * spread * scale - aside, 1.5 * spread * scale, width * scale, depth * scale, radius * scale);
    pen.fill();
  });
  const material = new MeshBasicMaterial({ map, opacity, transparent: true, depthWrite: false });
  return mesh(new PlaneGeometry(wide, deep).rotateX(-Math.PI / 2), material, spread * 0.2, 0.03, spread * 0.1);
}
