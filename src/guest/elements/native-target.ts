import { sleep } from "../../base/deadline.ts";
import { Failure } from "../../base/errors.ts";
import { center, type Point } from "../../base/geometry.ts";
import { type AccessibilityBus, AppFrozen } from "../atspi/bus.ts";
import type { NativeElement } from "../atspi/native-windows.ts";
import { has, ROLE } from "../atspi/roles.ts";
import type { Accessible } from "../atspi/tree.ts";
import { type Scene, type Stack, sight } from "./scene.ts";
import { covered, coveredByWindow, disabled, gone, outOfReach, type Reachable, type Spot } from "./target.ts";

const SCROLL_ANYWHERE = 6;
const SCROLL_TRIES = 6;

/** An element of an accessibility tree. It is found again by reading its app's windows afresh. */
export class NativeTarget implements Reachable {
  constructor(
    private readonly scene: Scene,
    readonly key: string,
    readonly name: string,
  ) {}

  get bus(): AccessibilityBus {
    if (!this.scene.native) throw gone(this.name);
    return this.scene.native.bus;
  }

  sibling(key: string, name: string): NativeTarget {
    return new NativeTarget(this.scene, key, name);
  }

  /** All that the element's app shows now. */
  async surroundings(beyond = false): Promise<{ stack: Stack; elements: NativeElement[] }> {
    const { scene, key, name } = this;
    const [stack, apps = []] = await Promise.all([scene.stack(), scene.native?.apps()]);
    const [pid, roots] = [...apps].find(([, roots]) => roots.some(([app]) => app === key.split(" ")[1])) ?? [];
    if (!roots) throw gone(name, "is gone with its app");
    const layers = stack.layers.filter((layer) => layer.pid === pid);
    const pages = await scene.pagesIn(stack, layers);
    const views = await Promise.all(roots.map((root) => scene.readNative(root, layers, "", pages, beyond))).catch(
      (cause) => {
        if (!(cause instanceof AppFrozen)) throw cause;
        throw new Failure(
          "backend",
          `the app of ${name} is frozen, so nothing was done`,
          'Wait, or end it with manage_window(action="kill").',
        );
      },
    );
    return { stack, elements: views.flatMap(({ elements }) => elements) };
  }

  async find(): Promise<{ stack: Stack; element: NativeElement }> {
    for (const beyond of [false, true]) {
      const { stack, elements } = await this.surroundings(beyond);
      const element = elements.find(({ key }) => key === this.key);
      if (element) return { stack, element };
    }
    throw gone(this.name, "is gone or no longer shown");
  }

  async locate(): Promise<Spot> {
    const { name } = this;
    let { stack, element } = await this.find();
    if (element.states?.includes("disabled")) throw disabled(name);
    let last: { value: number; y: number } | undefined;
    for (let tries = 0; !element.node.visible && tries < SCROLL_TRIES; tries++) {
      last = await this.scroll(element.node, last);
      await sleep(80);
      ({ stack, element } = await this.find());
    }
    const point: Point | undefined = sight(element, stack, false)?.center;
    if (!point)
      throw (
        (element.node.visible && coveredByWindow(name, stack, element.layer, center(element.node.visible))) ||
        outOfReach(name)
      );
    const own = stack.layers.find(({ id }) => id === element.layer);
    const modal = stack
      .above(element.layer)
      .find(({ pid, window }) => pid === own?.pid && window?.states.includes("modal"));
    if (modal)
      throw covered(name, `the modal dialog ${JSON.stringify(modal.window?.title)}`, "Answer that dialog first.");
    return { point, label: element.naming ? undefined : element.label };
  }

  gotClick = async (): Promise<boolean> => true;

  /** Moves the nearest vertical scroll bar. Its unit may be pixels or rows, so each try learns from the last. */
  private async scroll(node: Accessible, last: { value: number; y: number } | undefined) {
    const { bus } = this;
    const isBar = ({ role, states, box }: Accessible) =>
      role === ROLE.scrollBar && (has(states, "vertical") || box[3] > box[2]);
    let [pane, bar]: (Accessible | undefined)[] = [node.parent];
    for (; pane; pane = pane.parent) {
      bar = pane.visible && [...pane.children, ...pane.children.flatMap(({ children }) => children)].find(isBar);
      if (bar) break;
    }
    const value = bar && (await bus.get<number>(bar.ref, "Value.CurrentValue"));
    if (!bar || !pane || value === undefined) {
      if (!(await bus.call<boolean>(node.ref, "Component.ScrollTo", "u", SCROLL_ANYWHERE)))
        await bus.call(node.ref, "Component.GrabFocus");
      return undefined;
    }
    const [y, wanted] = [center(node.box)[1], center(pane.box)[1]];
    const perPixel = last && last.y !== y ? Math.abs((value - last.value) / (last.y - y)) : 1;
    const most = (await bus.get<number>(bar.ref, "Value.MaximumValue")) ?? Number.POSITIVE_INFINITY;
    await bus.setValue(bar.ref, Math.max(0, Math.min(most, value + (y - wanted) * perPixel)));
    return { value, y };
  }
}
