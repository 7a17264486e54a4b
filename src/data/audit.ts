import { randomBytes } from "node:crypto";
import { appendFileSync } from "node:fs";
import { resolve } from "node:path";
import { expandHome } from "../base/settings/folders.ts";
import type { Settings } from "../base/settings/settings.ts";
import { logKind } from "./root.ts";
import { Refusal } from "./wording.ts";

const FORMAT_VERSION = 1;

/** One line of JSON for each call: on stderr, and in GLOVEBOX_AUDIT_LOG. */
export class AuditLog {
  readonly path: string | undefined;
  private readonly session = randomBytes(16).toString("hex");

  constructor({ audit_log }: Settings) {
    this.path = audit_log && resolve(expandHome(audit_log));
  }

  record(fields: object): void {
    const record = { version: FORMAT_VERSION, ts: new Date().toISOString(), session: this.session, ...fields };
    const line = `${JSON.stringify(record)}\n`;
    this.append(line);
    console.error(line.trimEnd());
  }

  /** The file is opened each time, so that it can be rotated. */
  append(text: string): void {
    try {
      if (this.path) appendFileSync(this.path, text, { mode: 0o600 });
    } catch (cause) {
      logKind("writing the audit log", cause);
      throw new Refusal("unaudited");
    }
  }
}
