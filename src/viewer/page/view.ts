import type { Holder } from "../../protocol/viewing.ts";
import type { ListedInstance } from "../messages.ts";
import { LiveScreen } from "./screen.ts";
import type { ViewSocket } from "./socket.ts";

/** What the page knows: the instances, and which of them is on show. Each part of the page draws itself from this. */
export class View {
  /** By run. */
  readonly screens = new Map<string, LiveScreen>();
  chosen: LiveScreen | undefined;
  online = false;
  /** False for a watch-only link. */
  controls = false;
  private readonly listeners: (() => void)[] = [];

  constructor(readonly socket: ViewSocket) {
    socket.on("instances", ({ controls, instances }) => {
      // A new connection starts from nothing.
      if (!this.online) this.screens.clear();
      [this.online, this.controls] = [true, controls];
      this.setInstances(instances);
      // Tells an MCP App that its frame works.
      if (!controls && parent !== window) parent.postMessage("glovebox-live", "*");
    });
    socket.onClose = () => {
      this.online = false;
      this.changed();
    };
  }

  /** Who has the instance on show. */
  get holder(): Holder {
    return this.online && this.chosen ? this.chosen.holder : "agent";
  }

  /** The instance that takes this page's input. */
  get controlled(): LiveScreen | undefined {
    return this.holder === "you" ? this.chosen : undefined;
  }

  choose(screen: LiveScreen): void {
    history.replaceState(null, "", `#${screen.listed.instance}`);
    this.chosen = screen;
    this.changed();
  }

  /** `listener` runs after every change, a new picture included. */
  onChange(listener: () => void): void {
    this.listeners.push(listener);
  }

  changed(): void {
    for (const listener of this.listeners) listener();
  }

  private setInstances(instances: ListedInstance[]): void {
    const all = instances.map((listed) =>
      Object.assign(this.screens.get(listed.run) ?? new LiveScreen(listed), { listed }),
    );
    this.screens.clear();
    for (const screen of all) this.screens.set(screen.listed.run, screen);
    if (!this.chosen || !all.includes(this.chosen))
      this.chosen = all.find(({ listed }) => `#${listed.instance}` === location.hash) ?? all[0];
    this.changed();
  }
}
