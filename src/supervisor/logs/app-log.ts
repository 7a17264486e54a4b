import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { logDropped } from "../../base/debug.ts";
import { replaceFile } from "../../base/files.ts";

const MAX_BYTES = 4 * 1024 * 1024;

/** What an instance's apps print. Past 4 MB the older half is dropped. */
export class AppLog {
  private size = 0;
  private failing = false;

  constructor(private readonly path: string) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, "", { mode: 0o600 });
  }

  append(bytes: Uint8Array | string): void {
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
