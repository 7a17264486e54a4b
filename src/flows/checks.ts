// What a replay waits for between its calls. Each throws where its time runs out.

import type { Call } from "../api/call.ts";
import { Shown } from "../api/screen/shown.ts";
import { Failure, quote } from "../base/errors.ts";
import type { Check } from "./format.ts";
import { fillIn, patternOf, type Values } from "./template.ts";

const MAX_FILES = 200;
/** So many of the first looks leave out what is slow to read, unless they must see all. */
const QUICK_LOOKS = 5;

export class Checks {
  private readonly shown: Shown;

  constructor(
    private readonly call: Call,
    private readonly values: Values,
    private readonly timeoutMs: number,
  ) {
    this.shown = new Shown(call);
  }

  /** Keys go to the active window, whatever that is. */
  async window(template: string): Promise<void> {
    const pattern = patternOf(template, this.values);
    let title = "";
    const isActive = async () => {
      title = await this.shown.activeTitle();
      return pattern.match(title);
    };
    if (!(await this.shown.poll(this.timeoutMs, isActive)))
      throw this.unmet(`the active window is ${quote(title)}, and not ${this.quoted([template])}`);
  }

  /** `earlierFiles` were there before the step. */
  async expect({ text, gone, download }: Check, earlierFiles: string[]): Promise<void> {
    if (text && !(await this.look(text, (found) => found.length > 0, true)))
      throw this.unmet(`${this.quoted(text)} did not appear`);
    if (gone && !(await this.look(gone, (found, whole) => whole && found.length === 0)))
      throw this.unmet(`${this.quoted(gone)} has not gone`);
    if (!download) return;
    const pattern = patternOf(download, this.values);
    const arrived = async () =>
      (await this.files()).find((name) => !earlierFiles.includes(name) && pattern.match(name));
    if (!(await this.shown.poll(this.timeoutMs, arrived)))
      throw this.unmet(`${this.quoted([download])} was not downloaded`);
  }

  /** The values that stand in the place of a template's new names. */
  async read(template: string): Promise<Values> {
    const found = await this.look([template], (some) => some.length > 0);
    const different = [...new Set(found?.map((one) => JSON.stringify(one)))];
    if (found?.[0] && different.length === 1) return found[0];
    throw this.unmet(`${quote(template)} matches ${different.length || "no"} texts`);
  }

  /** The names of the staged files that are whole. */
  async files(): Promise<string[]> {
    const { files } = await this.call.ask("files", { limit: MAX_FILES });
    return files.filter(({ partial }) => !partial).map(({ name }) => name);
  }

  /** A run's own instance must not be closed in the middle of a download. */
  async downloadsEnded(): Promise<void> {
    const ended = async () =>
      (await this.call.ask("files", { limit: MAX_FILES })).files.every(({ partial }) => !partial) || undefined;
    if (!(await this.shown.poll(this.timeoutMs, ended))) throw this.unmet("a download has not ended");
  }

  settle(typed: boolean): Promise<void> {
    return this.shown.settle(typed);
  }

  /** Looks until `isMet` holds for the matches of some templates. */
  private look(templates: string[], isMet: (found: Values[], whole: boolean) => boolean, controlsFirst = false) {
    const patterns = templates.map((template) => patternOf(template, this.values));
    return this.shown.poll(this.timeoutMs, async (round) => {
      const { query = "" } = patterns[round % patterns.length] ?? {};
      const isQuick = round < QUICK_LOOKS && !isMet([], true);
      const { texts, whole } = await this.shown.texts(query, !isQuick, isQuick && controlsFirst);
      const found = texts
        .flatMap((text) => patterns.map((pattern) => pattern.match(text)))
        .filter((one) => one !== undefined);
      return isMet(found, whole) ? found : undefined;
    });
  }

  private quoted(templates: string[]): string {
    return templates.map((template) => quote(fillIn(template, this.values))).join(" or ");
  }

  private unmet(error: string): Failure {
    return new Failure("refused", error, "Look at the screen.");
  }
}
