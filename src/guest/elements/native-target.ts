import { until } from "../../base/deadline.ts";
import { afterScrolling, covered, disabled, gone, notInView } from "../../base/element-errors.ts";
import { Failure } from "../../base/errors.ts";
import { center, type Point } from "../../base/geometry.ts";
import type { AccessibilityBus } from "../atspi/bus.ts";
import { type Depth, SHALLOW } from "../atspi/content/depth.ts";
import { AppFrozen } from "../atspi/errors.ts";
import type { NativeElement, NativeView } from "../atspi/native-windows.ts";
import { ROLE } from "../atspi/roles.ts";
import { type Accessible, ancestors, descendants, isUnplaced } from "../atspi/tree.ts";
import type { Actor } from "./actor.ts";
import type { Scene } from "./scene.ts";
import { placeOnScreen, type Stack } from "./stack.ts";
import { type Clickable, type ClickPoint, coveredByWindow } from "./target.ts";

const SCROLL_TRIES = 14;
const MAX_NOTCHES = 100;

/** 0 is across, and 1 is down. */
type Axis = 0 | 1;

interface Found {
  stack: Stack;
  element: NativeElement;
}

/** An element of an accessibility tree. It is found again by reading its app's windows afresh. */
export class NativeTarget implements Clickable {
  private hasScrolled = false;

  constructor(
    private readonly scene: Scene,
    private readonly actor: Pick<Actor, "wheel">,
    readonly key: string,
    readonly name: string,
    /** A scan that ended after this time was the lookup of this very step, and need not be repeated. */
    private readonly lookedUpSince = Number.POSITIVE_INFINITY,
  ) {}

  get bus(): AccessibilityBus {
    if (!this.scene.trees) throw gone(this.name);
    return this.scene.trees.native.bus;
  }

  sibling(key: string, name: string): NativeTarget {
    return new NativeTarget(this.scene, this.actor, key, name);
  }

  /** All that the element's app shows now; with `beyond`, also what is scrolled out of view. */
  async readApp(
    beyond = false,
    depth?: Depth,
  ): Promise<{ stack: Stack; elements: NativeElement[]; views: NativeView[] }> {
    const { scene, key, name } = this;
    const { trees } = scene;
    const [stack, apps = []] = await Promise.all([scene.stack(), trees?.native.apps()]);
    const [pid, roots] = [...apps].find(([, roots]) => roots.some(([app]) => app === key.split(" ")[1])) ?? [];
    if (!roots || !trees) throw gone(name, "is gone with its app");
    const layers = stack.layers.filter((layer) => layer.pid === pid);
    const pages = await scene.pagesIn(stack, layers);
    const views = await Promise.all(roots.map((root) => trees.read(root, stack, "", pages, beyond, depth))).catch(
      (cause) => {
        if (!(cause instanceof AppFrozen)) throw cause;
        throw new Failure(
          "backend",
          `the app of ${name} is frozen, so nothing was done`,
          'Wait, or end it with manage_window(action="kill").',
        );
      },
    );
    return { stack, views, elements: views.flatMap(({ elements }) => elements) };
  }

  async find(): Promise<Found> {
    const scanned = this.scene.trees?.takeScanned(this.key.split(" ")[1] ?? "", this.lookedUpSince);
    const listed = scanned?.elements.find(({ key, node }) => key === this.key && node.visible);
    if (listed) return { stack: await this.scene.stack(), element: listed };
    for (const [beyond, depth] of [[false], [true], [true, { ...SHALLOW, wholeLists: true }]] as const) {
      const { stack, elements, views } = await this.readApp(beyond, depth);
      const element = elements.find(({ key }) => key === this.key);
      if (element) return { stack, element };
      if (beyond && !views.some(({ shallow }) => shallow)) break;
    }
    throw gone(this.name, "is gone or no longer shown");
  }

  async locate(): Promise<ClickPoint> {
    const found = await this.find();
    if (found.element.states?.includes("disabled")) throw disabled(this.name);
    try {
      return this.clickPointOf(await this.bringIntoView(found));
    } catch (cause) {
      throw this.hasScrolled ? afterScrolling(cause) : cause;
    }
  }

  private clickPointOf({ stack, element }: Found): ClickPoint {
    const { name } = this;
    const point: Point | undefined = placeOnScreen(element, stack, false)?.center;
    if (!point)
      throw (
        (element.node.visible && coveredByWindow(name, stack, element.layer, center(element.node.visible))) ||
        notInView(name)
      );
    const modal = stack.modalOver(element.layer);
    if (modal)
      throw covered(name, `the modal dialog ${JSON.stringify(modal.window?.title)}`, "Answer that dialog first.");
    return { point, label: element.naming ? undefined : element.label, scrolled: this.hasScrolled };
  }

  private async bringIntoView(found: Found): Promise<Found> {
    return this.scrollAlong(await this.scrollAlong(found, 1), 0);
  }

  /** Turns the wheel over the pane's scroll bar, where it cannot change a field's value, until the element shows. */
  private async scrollAlong(found: Found, axis: Axis): Promise<Found> {
    if (isUnplaced(found.element.node)) return this.bisect(found, axis);
    for (let [tries, perNotch] = [0, 50]; !found.element.node.visible && tries < SCROLL_TRIES; tries++) {
      const { node } = found.element;
      const { pane, point } = paneOf(node, axis) ?? {};
      if (!pane?.visible || !point || coveredByWindow("", found.stack, found.element.layer, point)) break;
      const distance = center(node.box)[axis] - center(pane.visible)[axis];
      if (Math.abs(distance) < pane.visible[axis ? 3 : 2] / 2) break;
      const notches = Math.min(MAX_NOTCHES, Math.ceil(Math.abs(distance) / perNotch));
      await this.actor.wheel(point, Math.sign(distance) * notches, axis === 0);
      found = await this.findWhenStill();
      perNotch = Math.abs(found.element.node.box[axis] - node.box[axis]) / notches;
      if (!perNotch) break;
    }
    return found;
  }

  /** With no position to go by, the order of the tree tells in which half of the scroll bar's range it lies. */
  private async bisect(found: Found, axis: Axis): Promise<Found> {
    const { bar } = paneOf(found.element.node, axis) ?? {};
    let [low, high] = [0, (bar && (await this.bus.get<number>(bar.ref, "Value.MaximumValue"))) ?? 0];
    for (let tries = 0; bar && !found.element.node.visible && tries < SCROLL_TRIES; tries++) {
      const middle = (low + high) / 2;
      await this.bus.setValue(bar.ref, middle);
      found = await this.findWhenStill();
      const { node } = found.element;
      const leaves = [...descendants(paneOf(node, axis)?.pane ?? node)].filter(
        ({ children, role }) => !children.length && role !== ROLE.scrollBar,
      );
      const below =
        leaves.findIndex((one) => [...ancestors(one)].includes(node)) > leaves.findIndex(({ visible }) => visible);
      [low, high] = below ? [middle, high] : [low, middle];
    }
    return found;
  }

  /** Scrolling is animated, so this waits until nothing moves. */
  private async findWhenStill(): Promise<Found> {
    this.hasScrolled = true;
    let last = "";
    const rests = async () => {
      const before = last;
      last = String((await this.readApp()).elements.map(({ node }) => node.box));
      return last === before;
    };
    await until(rests, { ms: 2000, every: 100 });
    return this.find();
  }
}

/** The nearest scrolling pane around a node, and a point on its scroll bar. */
function paneOf(node: Accessible, axis: Axis): { pane: Accessible; bar?: Accessible; point: Point } | undefined {
  const isBar = ({ role, visible }: Accessible) =>
    role === ROLE.scrollBar && visible && Number(visible[3] > visible[2]) === axis;
  for (const pane of ancestors(node.parent)) {
    if (!pane.visible) continue;
    const bar = [...pane.children, ...pane.children.flatMap(({ children }) => children)].find(isBar);
    if (bar?.visible) return { pane, bar, point: center(bar.visible) };
    if (axis === 1 && (pane.role === ROLE.scrollPane || pane.parent?.role === ROLE.comboBox))
      return { pane, point: [pane.visible[0] + pane.visible[2] - 4, center(pane.visible)[1]] };
  }
  return undefined;
}
