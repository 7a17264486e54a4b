import type { Holder } from "../../protocol/viewing.ts";
import type { ListedInstance } from "../messages.ts";
import { notify, report } from "./dom.ts";
import { LiveScreen } from "./screen.ts";
import type { ViewSocket } from "./socket.ts";

const ENDED = { ended: true, claim: undefined, lostInput: "" };

type ClaimMessage = { type: "takeControl"; request?: string } | { type: "giveBack" };

/** What the page knows: the instances, and which of them is on show. Each part of the page draws itself from this. */
export class View {
  /** By run. */
  readonly screens = new Map<string, LiveScreen>();
  /** It stays when it has ended: only the person puts another in its place. */
  chosen: LiveScreen | undefined;
  online = false;
  /** False for a watch-only link. */
  controls = false;
  /** The agent's request that is on show, once the person can have read it. */
  readRequest: string | undefined;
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
    socket.on("status", ({ run, status }) => {
      const screen = this.screens.get(run);
      if (screen) screen.status = status;
      this.changed();
    });
    socket.on("failure", ({ error, lostInput }) => {
      const claim = this.screens.get(lostInput ?? "")?.claim;
      if (claim === "held") this.haltInput(error);
      else if (claim === "leaving") notify(`Some of your input did not arrive. ${error}`);
      else if (lostInput === undefined) notify(error);
    });
    socket.onClose = () => {
      this.online = false;
      if (this.chosen) Object.assign(this.chosen, { claim: undefined, lostInput: "" });
      this.changed();
    };
  }

  /** The instance on show, while it can be reached. */
  get live(): LiveScreen | undefined {
    return this.online && !this.chosen?.ended ? this.chosen : undefined;
  }

  /** The number of the instance that the address names. */
  get wanted(): number | undefined {
    return Number(/^#(\d+)$/.exec(location.hash)?.[1]) || undefined;
  }

  /** Who has the instance on show. */
  get holder(): Holder {
    return this.live?.holder ?? "agent";
  }

  /** The instance that takes this page's input. Messages keep their order, so it does from the moment of the request. */
  get controlled(): LiveScreen | undefined {
    const { live } = this;
    return live?.claim && live.claim !== "leaving" && !live.lostInput ? live : undefined;
  }

  /** Also lets input go on after some was lost. */
  takeControl(): void {
    this.changeClaim({ type: "takeControl", request: this.readRequest }, "taking", "held");
  }

  giveBack(): void {
    if (this.live?.claim !== "leaving") this.changeClaim({ type: "giveBack" }, "leaving", undefined);
  }

  /** Stops this page's input until the person has read why some did not arrive. */
  haltInput(reason: string): void {
    if (this.live) this.live.lostInput ||= reason;
    this.changed();
  }

  /** No instance is left behind while this page holds it. */
  choose(screen: LiveScreen): void {
    if (this.holder === "you") return;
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
    if (this.chosen) {
      this.chosen = this.screens.get(this.chosen.listed.run) ?? Object.assign(this.chosen, ENDED);
    } else this.chosen = all.find(({ listed }) => listed.instance === (this.wanted ?? listed.instance));
    this.changed();
  }

  private changeClaim(message: ClaimMessage, during: LiveScreen["claim"], after: LiveScreen["claim"]) {
    const screen = this.live;
    if (!screen) return;
    const settle = (claim: LiveScreen["claim"]) => {
      if (screen.claim === during) screen.claim = claim;
      this.changed();
    };
    this.socket.request({ ...message, run: screen.listed.run }).then(
      () => settle(after),
      (cause) => {
        report(cause);
        settle(undefined);
      },
    );
    Object.assign(screen, { claim: during, lostInput: "" });
    this.changed();
  }
}
