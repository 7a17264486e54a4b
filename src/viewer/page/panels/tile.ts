import { make, plain } from "../dom.ts";
import type { LiveScreen } from "../screen.ts";

const WIDTH = 360;
const HOLDERS = { you: "yours", person: "taken" };

/** One instance in the list: a small picture, its window's title, its isolation and what its agent is doing. */
export class Tile {
  readonly element: HTMLButtonElement;
  /** Which picture it has, and when that was last looked for. */
  version: number | undefined;
  lookedAt = Number.NEGATIVE_INFINITY;
  private readonly picture = Object.assign(make("canvas", ""), { width: 1, height: 1 });
  private readonly title = make("span", "name");
  private readonly state = make("span", "doing");
  private shown = "";

  constructor(readonly screen: LiveScreen) {
    const { instance, isolation } = screen.listed;
    const label = make("span", "label", make("b", "", String(instance)), " ", this.title);
    const facts = make("small", "label", this.state, " ", make("span", "isolation", isolation));
    this.element = make("button", "tile", this.picture, label, " ", facts);
  }

  show(isChosen: boolean, isLocked: boolean): void {
    const { holder, status, title, name } = this.screen;
    const key = [isChosen, isLocked, holder, status?.agent, title].join();
    if (key === this.shown) return;
    this.shown = key;
    this.title.textContent = plain(title);
    this.state.textContent = holder === "agent" ? (status?.agent ?? "") : HOLDERS[holder];
    Object.assign(this.element, {
      title: plain(title === name ? name : `${title} (${name})`),
      ariaPressed: String(isChosen),
      disabled: isLocked && !isChosen,
    });
    this.element.dataset.state = holder === "agent" ? (status?.agent ?? "") : "held";
  }

  draw(source: ImageBitmap | HTMLCanvasElement): void {
    const { picture } = this;
    picture.width = Math.min(WIDTH, source.width);
    picture.height = Math.max(1, Math.round((picture.width * source.height) / source.width));
    const context = picture.getContext("2d");
    if (!context) return;
    context.imageSmoothingQuality = "medium";
    context.drawImage(source, 0, 0, picture.width, picture.height);
  }
}
