import { dropped } from "../../../base/debug.ts";
import { Failure } from "../../../base/errors.ts";
import type { WindowInfo } from "../../../protocol/desktop.ts";
import type { Emulation } from "../../../protocol/devtools.ts";
import type { TabDriver } from "../driver.ts";
import { Records } from "./records/records.ts";
import { Rules } from "./rules.ts";
import type { Stage } from "./stage.ts";
import type { Takeovers } from "./takeovers.ts";

/** What the tabs of one instance share. */
export interface DevtoolsContext {
  takeovers: Takeovers;
  nextRecord(): number;
}

/** One tab's records, rules and emulation. All three rest while a person has control. */
export class TabDevtools {
  readonly records: Records;
  readonly rules = new Rules();
  emulation: Emulation = {};
  stage: Stage | undefined;
  private readonly takeovers: Takeovers;

  constructor(
    private readonly driver: TabDriver,
    { takeovers, nextRecord }: DevtoolsContext,
    private readonly program: string,
  ) {
    this.takeovers = takeovers;
    const readBody = async (key: string) => driver.readBody?.(key, "response").catch(dropped("keeping a body"));
    this.records = new Records(takeovers, nextRecord, readBody);
    driver.record?.((record) => this.records.add(record));
    if (takeovers.active) driver.withdraw?.(true).catch(dropped("handing a new tab over"));
  }

  /** The driver, if it has this capability. `doing` completes "glovebox cannot". */
  require<Name extends keyof TabDriver>(name: Name, doing: string): TabDriver & Required<Pick<TabDriver, Name>> {
    const { driver } = this;
    // The compiler does not narrow by a key that is a type parameter.
    if (driver[name] !== undefined) return driver as TabDriver & Required<Pick<TabDriver, Name>>;
    const error = `glovebox cannot ${doing} in ${driver.browserName ?? this.program}`;
    throw new Failure("refused", error, 'Open the page in Chromium, with launch_app(command="chromium URL").');
  }

  async applyRules(): Promise<void> {
    const applies = this.rules.list.length > 0 && !this.takeovers.active;
    await this.driver.intercept?.(applies ? this.rules.decide : undefined);
  }

  async applyEmulation(): Promise<void> {
    const { active } = this.takeovers;
    await this.driver.emulate?.(active ? {} : this.emulation, active ? 1 : (this.stage?.fit(this.emulation) ?? 1));
  }

  /** Fits an emulated page to a window that has been resized. */
  async followWindow(window: WindowInfo): Promise<void> {
    if (this.stage?.follow(window)) await this.applyEmulation();
  }

  /** Follows a change of who has control. */
  async handOver(): Promise<void> {
    const { active } = this.takeovers;
    if (active) this.records.cutOff();
    await Promise.all([this.applyRules(), this.applyEmulation(), this.driver.withdraw?.(active)]);
  }
}
