import { Failure } from "../../base/errors.ts";
import { unlessRefused } from "./errors.ts";
import type { Tab } from "./tab.ts";

const statesIn = async (tab: Tab) => {
  const asked = tab.driver.frames().map((frame) => unlessRefused("asking a frame", frame.call("secretState", [])));
  return (await Promise.all(asked)).filter((state) => state !== undefined);
};

/** The tabs in which a secret has been typed, at any time. Only these need be asked. */
export class SecretDocuments {
  private readonly tabs = new WeakSet<Tab>();

  note(tab: Tab): void {
    this.tabs.add(tab);
  }

  /** Refuses a script in a tab that holds a document that got a secret, or could reach one by sharing its origin. */
  async requireNoneInReach(tab: Tab, all: Tab[]): Promise<void> {
    for (const other of all.filter((one) => this.tabs.has(one))) {
      const origins = (await statesIn(other)).filter(({ gotSecret }) => gotSecret).map(({ origin }) => origin);
      if (origins.length === 0) continue;
      if (other !== tab && !(await statesIn(tab)).some(({ origin }) => origins.includes(origin))) continue;
      const fix = `Read the page with browser(action="text"), or reload or leave the page in tab ${other.number} first.`;
      throw new Failure("refused", "a secret was typed into a document that this script could read", fix);
    }
  }
}
