import type { Cable } from "../../protocol/network.ts";
import { make } from "../page/dom.ts";
import type { View } from "../page/view.ts";

/** Says how the network of the instance on show stands, with a button that pulls its cable or plugs it in. */
export class CableButton {
  private readonly button = make("button", "small controls");
  private readonly status = Object.assign(make("span", ""), { role: "status" });
  readonly element = make("p", "cable", this.button, this.status);
  private state: Cable | undefined;

  constructor(private readonly view: View) {
    this.button.onclick = () => this.toggle();
  }

  get isUsable(): boolean {
    return this.view.controls && this.view.live !== undefined && (this.state === "plugged" || this.state === "pulled");
  }

  /** Only asks. What is shown changes once the instance says so. */
  toggle(): void {
    const run = this.view.live?.listed.run;
    if (run && this.isUsable) this.view.socket.send({ type: "cable", run, pulled: this.state === "plugged" });
  }

  show(state: Cable | undefined): void {
    this.state = state;
    this.element.hidden = !state;
    this.button.disabled = !this.isUsable;
    if (!state || this.element.dataset.state === state) return;
    this.element.dataset.state = state;
    this.button.textContent = state === "pulled" ? "Plug the cable in" : "Pull the cable";
    this.status.textContent = {
      plugged: "Allowed hosts only",
      pulled: "No network",
      unfiltered: "Cannot be cut: this instance's network is open",
    }[state];
  }
}
