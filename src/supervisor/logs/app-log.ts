import { appendFileSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { logDropped } from "../../base/debug.ts";
import { replaceFile } from "../../base/files.ts";
import type { UsedSecrets } from "../secrets/used-secrets.ts";

const MAX_BYTES = 4 * 1024 * 1024;
const LONGEST_LINE = 256 * 1024;
/** How long a line that has no end yet is held back. */
const LINE_MS = 2000;

/** What an instance's apps print. Past 4 MB the older half is dropped. */
export class AppLog {
  private size = 0;
  private failing = false;
  private unfinishedLine = Buffer.alloc(0);
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly path: string,
    private readonly secrets?: Pick<UsedSecrets, "any" | "masker">,
    goesOn = false,
  ) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, "", { mode: 0o600, flag: goesOn ? "a" : "w" });
    this.size = statSync(path).size;
  }

  /** Takes what an app has printed as bytes, and whole lines of glovebox's own as text. */
  append(bytes: Uint8Array | string): void {
    if (typeof bytes === "string" || !this.secrets?.any) {
      this.write(typeof bytes === "string" && this.secrets ? this.secrets.masker.text(bytes) : bytes);
      return;
    }
    // A secret may come in two pieces, so a line is masked once it is whole.
    this.unfinishedLine = Buffer.concat([this.unfinishedLine, bytes]);
    const { length } = this.unfinishedLine;
    this.flush(length > LONGEST_LINE ? length : this.unfinishedLine.lastIndexOf("\n") + 1);
    clearTimeout(this.timer);
    if (this.unfinishedLine.length) this.timer = setTimeout(() => this.flush(), LINE_MS);
  }

  /** Writes what waits for the end of its line. */
  flush(length = this.unfinishedLine.length): void {
    const text = this.unfinishedLine.toString("utf8", 0, length);
    this.unfinishedLine = this.unfinishedLine.subarray(length);
    if (text && this.secrets) this.write(this.secrets.masker.text(text));
  }

  private write(bytes: Uint8Array | string): void {
    try {
      appendFileSync(this.path, bytes);
      this.failing = false;
      this.size += bytes.length;
      if (this.size <= MAX_BYTES) return;
      const kept = readFileSync(this.path).subarray(-MAX_BYTES / 2);
      replaceFile(this.path, kept.subarray(kept.indexOf("\n") + 1));
      this.size = kept.length;
    } catch (cause) {
      // A full disk must not stop the apps. The debug log is written here too, so only the first of a row is logged.
      const first = !this.failing;
      this.failing = true;
      if (first) logDropped("writing to a log", cause);
    }
  }
}
