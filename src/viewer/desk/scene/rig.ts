import {
  Box2,
  Box3,
  Matrix4,
  type Object3D,
  PerspectiveCamera,
  Plane,
  Raycaster,
  Vector2,
  Vector3,
  Vector4,
} from "three";
import type { Point } from "../../../base/geometry.ts";
import type { Place } from "../../page/input/surface.ts";

/** The screens lean back by as much as the camera looks down. They then face it squarely, and their text stays sharp. */
export const TILT = 0.4;
const TARGET = new Vector3(0, 9, -12);
const [DISTANCE, NEAR, FAR] = [105, 30, 400];

/** A rectangle in the scene, round the origin of `anchor` and in its x-y plane. */
export interface Panel {
  anchor: Object3D;
  width: number;
  height: number;
}

export const cornersOf = ({ anchor, width, height }: Panel, margin = 0): Vector3[] =>
  [-1, 1].flatMap((x) =>
    [-1, 1].map((y) => anchor.localToWorld(new Vector3(x * (width / 2 + margin), y * (height / 2 + margin), 0))),
  );

/** The camera, and the ways between the scene and the page. */
export class Rig {
  readonly camera = new PerspectiveCamera();
  private readonly raycaster = new Raycaster();

  constructor(private readonly canvas: HTMLCanvasElement) {}

  /**
   * Where the canvas is painted: a browser moves it to whole pixels of the display. `offset` is by how much. Without that,
   * a ray would miss what the person sees by up to half a pixel.
   */
  viewport() {
    const box = this.canvas.getBoundingClientRect();
    const snap = (length: number) => Math.round(length * devicePixelRatio) / devicePixelRatio;
    const [x, y] = [snap(box.x), snap(box.y)];
    return { x, y, width: snap(box.right) - x, height: snap(box.bottom) - y, offset: { x: x - box.x, y: y - box.y } };
  }

  /** Walks round the laptop, by angles from the usual place. */
  aim(sideways: number, up: number): void {
    this.camera.position.setFromSphericalCoords(DISTANCE, Math.PI / 2 - TILT - up, sideways).add(TARGET);
    this.camera.lookAt(TARGET);
    this.camera.updateMatrixWorld();
  }

  /** What the camera must take in to see these points, on its near plane. */
  bounds(points: Vector3[]): Box2 {
    const seen = points.map((point) => point.clone().applyMatrix4(this.camera.matrixWorldInverse));
    return new Box2().setFromPoints(seen.map(({ x, y, z }) => new Vector2(x, y).multiplyScalar(NEAR / -z)));
  }

  /** Shifts and zooms the lens, since turning the camera would slant the screens. `freeBelow` is in pixels. */
  frame(bounds: Box2, width: number, height: number, freeBelow: number): void {
    const [{ x, y: middle }, size] = [bounds.getCenter(new Vector2()), bounds.getSize(new Vector2())];
    const scale = Math.max(size.x / width, size.y / Math.max(height - freeBelow, height / 2)) / 2;
    const y = middle - scale * freeBelow;
    const { projectionMatrix, projectionMatrixInverse } = this.camera;
    projectionMatrix.makePerspective(
      x - scale * width,
      x + scale * width,
      y + scale * height,
      y - scale * height,
      NEAR,
      FAR,
    );
    projectionMatrixInverse.copy(projectionMatrix).invert();
  }

  /** Stretches the view by less than a pixel, so that a panel's edges lie on whole ones and its picture is not blurred. */
  snapTo(panel: Panel): void {
    const { width, height } = this.viewport();
    const { projectionMatrix, projectionMatrixInverse } = this.camera;
    const { min, max } = new Box3().setFromPoints(cornersOf(panel).map((corner) => corner.project(this.camera)));
    const along = (axis: "x" | "y", pixels: number) => {
      const snap = (at: number) => (Math.round(((at + 1) * pixels) / 2) * 2) / pixels - 1;
      const scale = (snap(max[axis]) - snap(min[axis])) / (max[axis] - min[axis]) || 1;
      return { scale, shift: snap(min[axis]) - scale * min[axis] };
    };
    const [x, y] = [along("x", width), along("y", height)];
    projectionMatrix.premultiply(new Matrix4().makeScale(x.scale, y.scale, 1).setPosition(x.shift, y.shift, 0));
    projectionMatrixInverse.copy(projectionMatrix).invert();
  }

  /** The canvas's pixels that a box covers, counted from the bottom left as WebGL does. */
  covered({ min, max }: Box3): Vector4 {
    const size = new Vector2(this.canvas.width, this.canvas.height);
    const seen = new Box2();
    for (const x of [min.x, max.x])
      for (const y of [min.y, max.y])
        for (const z of [min.z, max.z]) {
          const corner = new Vector3(x, y, z).project(this.camera);
          seen.expandByPoint(new Vector2(corner.x + 1, corner.y + 1).multiply(size).divideScalar(2).round());
        }
    const { x: width, y: height } = seen.expandByScalar(2).getSize(size);
    return new Vector4(seen.min.x, seen.min.y, width, height);
  }

  /** The CSS that lays an element on a panel. It is about as large as it appears, so it is hardly scaled. */
  overlay(panel: Panel): Record<string, string> {
    const { width, height, offset } = this.viewport();
    const toPage = new Matrix4()
      .makeScale(width / 2, -height / 2, 1)
      .setPosition(width / 2, height / 2, 0)
      .multiply(this.camera.projectionMatrix)
      .multiply(this.camera.matrixWorldInverse)
      .multiply(panel.anchor.matrixWorld);
    const span = (x: number, y: number) => {
      const [from, to] = [new Vector3(-x / 2, -y / 2, 0), new Vector3(x / 2, y / 2, 0)];
      return Math.max(1, Math.round(from.applyMatrix4(toPage).distanceTo(to.applyMatrix4(toPage))));
    };
    const [wide, high] = [span(panel.width, 0), span(0, panel.height)];
    const fromElement = new Matrix4()
      .makeScale(panel.width / wide, -panel.height / high, 1)
      .setPosition(-panel.width / 2, panel.height / 2, 0);
    const { elements } = toPage.multiply(fromElement);
    // Depth is dropped, and rounding lets the browser see when no perspective is left either.
    const flat = elements.map((value, at) =>
      at % 4 === 2 || (at >= 8 && at < 12) ? Number(at === 10) : (value / (elements[15] ?? 1)).toFixed(10),
    );
    const [left, top] = [`${offset.x}px`, `${offset.y}px`];
    return { left, top, width: `${wide}px`, height: `${high}px`, transform: `matrix3d(${flat})` };
  }

  /** Where the ray through a place in the window meets a panel's plane, from 0 to 1 across and down the panel. */
  locate(at: Place, { anchor, width, height }: Panel): Point | undefined {
    const ray = this.cast(at).ray.clone().applyMatrix4(anchor.matrixWorld.clone().invert());
    const hit = ray.intersectPlane(new Plane(new Vector3(0, 0, 1)), new Vector3());
    return hit ? [0.5 + hit.x / width, 0.5 - hit.y / height] : undefined;
  }

  hits(at: Place, objects: Object3D[]): boolean {
    return this.cast(at).intersectObjects(objects).length > 0;
  }

  private cast({ clientX, clientY }: Place): Raycaster {
    const { x, y, width, height } = this.viewport();
    const point = new Vector2((2 * (clientX - x)) / width - 1, 1 - (2 * (clientY - y)) / height);
    this.raycaster.setFromCamera(point, this.camera);
    return this.raycaster;
  }
}
