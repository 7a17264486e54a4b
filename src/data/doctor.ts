// `--doctor` and `--print-config`, which keep the fields and the exit codes of mcp-glovebox.
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { errno, Failure } from "../base/errors.ts";
import type { Settings } from "../base/settings/settings.ts";
import { VERSION } from "../base/version.ts";
import { AuditLog } from "./audit.ts";
import { ReaderProcess } from "./reader-process.ts";
import { DEFAULT_ROOT, logKind, rootPath } from "./root.ts";

const READER_START_MS = 20_000;

const limitsOf = (settings: Settings) => ({
  max_output_bytes: settings.max_output_bytes,
  max_search_file_bytes: settings.max_search_file_bytes,
  search_budget: Math.max(0, settings.search_budget) || null,
  min_cell: settings.min_cell,
  min_file_rows: settings.min_file_rows || null,
  redact_filenames: settings.redact_filenames,
  audit_log: new AuditLog(settings).path ?? null,
});

function probe(folder: string): string {
  try {
    readdirSync(folder);
    return "ok";
  } catch (cause) {
    return errno(cause) ?? "failed";
  }
}

export function configOf(settings: Settings) {
  const path = rootPath(settings);
  const exists = existsSync(path);
  const isFolder = exists && statSync(path).isDirectory();
  const listed = isFolder ? probe(path) : null;
  return {
    glovebox_version: VERSION,
    environment: { GLOVEBOX_ROOT: settings.root ?? DEFAULT_ROOT, GLOVEBOX_ROOT_unset: settings.root === undefined },
    glovebox_root_resolved: exists ? realpathSync(path) : path,
    glovebox_root_exists: exists,
    glovebox_root_is_directory: isFolder,
    glovebox_mount_readable_as_dir: listed === "ok",
    glovebox_mount_listdir_probe: listed,
    ...limitsOf(settings),
  };
}

/** `chooseTools` throws where a server with these settings would not start. */
export async function examine(settings: Settings, chooseTools: () => unknown) {
  const root = rootPath(settings);
  const checks: [what: string, run: () => unknown, fix?: string][] = [
    [
      `the root, ${root}, is a readable folder`,
      () => readdirSync(root),
      "Set GLOVEBOX_ROOT to a folder that you can read.",
    ],
    ["no other tool can reach the root", chooseTools],
    [
      "the audit log can be written",
      () => new AuditLog(settings).append(""),
      "Set GLOVEBOX_AUDIT_LOG to a file in a folder that exists and that you can write to.",
    ],
    [
      "the reader starts",
      () => new ReaderProcess().call("compile", { pattern: "." }, AbortSignal.timeout(READER_START_MS)),
      "Let glovebox start a second process, and check its memory limit.",
    ],
  ];
  const lines = [`glovebox ${VERSION}, data toolset`, ""];
  const failures: Failure[] = [];
  for (const [what, run, fix] of checks) {
    try {
      await run();
      lines.push(`[OK]   ${what}`);
    } catch (cause) {
      logKind(`checking that ${what}`, cause);
      const failure = new Failure("backend", `this check failed: ${what}`, fix ?? Failure.from(cause).fix);
      failures.push(failure);
      lines.push(`[FAIL] ${what}`, `       ${failure.fix}`);
    }
  }
  const ok = failures.length === 0;
  const limits = Object.entries(limitsOf(settings)).map(([name, value]) => `${name.padEnd(22)} ${value ?? "off"}`);
  return { ok, failures, text: [...lines, "", ...limits, "", `Doctor: ${ok ? "OK" : "FAIL"}`].join("\n") };
}
