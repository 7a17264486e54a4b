import { rmSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "../../base/files.ts";
import { listRuns, runsFolder, STEPS_VERSION, type Step, screenPath, stepsPath } from "../../protocol/steps.ts";
import { AppLog } from "./app-log.ts";

const KEPT_RUNS = 5;
const RECENT_STEPS = 50;
/** The `start` step is logged before there is a display, and names this screen. No version of the framebuffer has the number. */
export const FIRST_SCREEN = 0;

/** Any typed text may be a password, so viewers learn neither how long it is nor how long it took. */
function forViewers(step: Step): Step {
  const detail = step.detail.replace(/=\(\d+ characters?\)/g, "=(text)").replace(/•( •)+…?/g, "•");
  return { ...step, detail, ms: 0 };
}

/** What was done to one run of an instance, and the screens of its trace. */
export class ActionLog {
  /** The latest steps, as viewers get them. */
  readonly recent: Step[] = [];
  readonly listeners = new Set<() => void>();
  private readonly folder: string;
  private readonly file: AppLog;
  private readonly screens: { screen: number; bytes: number }[] = [];

  constructor(logs: string, instance: number) {
    const runs = runsFolder(logs, instance);
    const earlier = listRuns(runs);
    for (const run of earlier.slice(KEPT_RUNS - 1)) rmSync(join(runs, String(run)), { recursive: true, force: true });
    this.folder = join(runs, String((earlier[0] ?? 0) + 1));
    this.file = new AppLog(stepsPath(this.folder));
  }

  add(fields: Omit<Step, "version" | "step" | "at">): void {
    const number = (this.recent.at(-1)?.step ?? 0) + 1;
    const step = { version: STEPS_VERSION, step: number, at: new Date().toISOString(), ...fields };
    this.file.append(Buffer.from(`${JSON.stringify(step)}\n`));
    if (this.recent.push(forViewers(step)) > RECENT_STEPS) this.recent.shift();
    for (const listener of this.listeners) listener();
  }

  /** Notes something that no tool did. */
  note(by: Step["by"], action: string, detail = ""): void {
    this.add({ by, action, detail, ok: true, ms: 0 });
  }

  /** Keeps a screen, once, and drops the oldest ones past the limit. */
  keep(screen: number, encode: () => Uint8Array, limit: number): void {
    if (this.screens.at(-1)?.screen === screen) return;
    const png = encode();
    if (png.length > limit) throw new Error("it is larger than GLOVEBOX_TRACE_MB");
    let total = this.screens.reduce((sum, { bytes }) => sum + bytes, png.length);
    for (let [oldest] = this.screens; oldest && total > limit; [oldest] = this.screens) {
      rmSync(screenPath(this.folder, oldest.screen), { force: true });
      total -= oldest.bytes;
      this.screens.shift();
    }
    replaceFile(screenPath(this.folder, screen), png);
    this.screens.push({ screen, bytes: png.length });
  }
}
