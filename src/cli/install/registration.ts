// Puts glovebox's entry into a client's file.
import * as fs from "node:fs";
import { logDropped } from "../../base/debug.ts";
import { editableText, encodingOf, isUtf16 } from "../../base/encoding.ts";
import { Failure, messageOf } from "../../base/errors.ts";
import { replaceFile } from "../../base/files.ts";
import { log } from "../command.ts";
import type { Client } from "./clients.ts";
import { editJson, editToml, isRecord } from "./config-edits.ts";
import { mergeEntry, type ServerEntry } from "./entry.ts";

const MAX_BYTES = 64 * 1024 * 1024;
/** How a kind of entry meets an earlier one, and the advice where it cannot. */
const LOCAL = {
  merge: mergeEntry,
  fix: "Correct the file and run this again, or change the entry by hand. `glovebox install` writes a new one to mcp-config.json.",
};

interface Edited {
  bytes: Buffer;
  changes: string[];
  warnings: string[];
}

export interface Plan extends Edited {
  path: string;
  /** The file as it is, and where it lies behind any symbolic links. */
  old?: { bytes: Buffer; stats: fs.Stats; realPath: string };
}

/**
 * A client's file with the entry in it. A home that comes only from this shell's GLOVEBOX_HOME is not put into an
 * earlier entry, since that would leave behind the config.json that holds its limits.
 */
export function editClientFile(
  before: Buffer,
  { path, key, fields }: Client,
  wanted: ServerEntry,
  homeIsFlag: boolean,
  merge = mergeEntry,
): Edited {
  const encoding = encodingOf(before);
  const { text, bytewise, toBytes } = editableText(before, encoding);
  const [changes, warnings]: [string[], string[]] = [[], []];
  const edited = (path().endsWith(".toml") ? editToml : editJson)(text, [key, "glovebox"], (old) => {
    const { GLOVEBOX_HOME: home, ...others } = wanted.env;
    const keepsHome = isRecord(old) && !homeIsFlag && home !== undefined;
    if (keepsHome && (!isRecord(old.env) || old.env.GLOVEBOX_HOME !== home))
      warnings.push(`its server "glovebox" keeps its own home. Give --home to move it to ${home}.`);
    const merged = merge(old, keepsHome ? { ...wanted, env: others } : wanted, fields);
    changes.push(...merged.changes);
    warnings.push(...merged.warnings);
    return merged.entry;
  });
  if (bytewise && /\P{ASCII}/u.test(changes.join()))
    throw new Error("it is not valid UTF-8, and the entry has characters outside ASCII");
  if (bytewise || isUtf16(encoding)) warnings.push("it is not valid UTF-8, and stays so. The client may not read it.");
  return { bytes: toBytes(edited), changes, warnings };
}

function readOld(path: string): Plan["old"] {
  const stats = fs.statSync(path, { throwIfNoEntry: false });
  if (!stats && fs.lstatSync(path, { throwIfNoEntry: false })) throw new Error("it is a link to a missing file");
  if (!stats) return undefined;
  if (!stats.isFile() || stats.size > MAX_BYTES) throw new Error("it is not a file of at most 64 MB");
  return { bytes: fs.readFileSync(path), stats, realPath: fs.realpathSync(path) };
}

/** Works out a client's new file, and changes nothing. */
export function planRegistration(
  client: Client,
  entry: ServerEntry,
  homeIsFlag: boolean,
  { merge, fix } = LOCAL,
): Plan {
  const path = client.path();
  try {
    const old = readOld(path);
    return { path, old, ...editClientFile(old?.bytes ?? Buffer.alloc(0), client, entry, homeIsFlag, merge) };
  } catch (cause) {
    throw new Failure("usage", `${path} was left untouched: ${messageOf(cause)}`, fix);
  }
}

function backupPath(path: string): string {
  for (let number = 1; ; number++) {
    const backup = `${path}.glovebox-backup-${number}`;
    if (!fs.lstatSync(backup, { throwIfNoEntry: false })) return backup;
  }
}

/** Gives a new file the old one's owner and mode. */
function copyAccess(path: string, { mode, uid, gid }: fs.Stats): void {
  try {
    fs.chownSync(path, uid, gid);
  } catch (cause) {
    // Only root can give a file away.
    logDropped("keeping a file's owner", cause);
  }
  fs.chmodSync(path, mode & 0o777);
}

/** Writes the new file, and gives the path at which the old one was saved. */
function write({ path, old, bytes }: Plan): string | undefined {
  if (!old) return void replaceFile(path, bytes);
  const backup = backupPath(old.realPath);
  fs.writeFileSync(backup, old.bytes, { flag: "wx", mode: 0o600, flush: true });
  copyAccess(backup, old.stats);
  // Through a link, so that a file that lives among somebody's dotfiles stays there.
  replaceFile(old.realPath, bytes);
  copyAccess(old.realPath, old.stats);
  return backup;
}

/** Carries out a plan, unless this is a dry run, and says what it changes. */
export function register(name: string, plan: Plan, dry: boolean): void {
  const { path, old, changes, warnings } = plan;
  const listed = changes.map((change) => `\n  ${change}`).join("");
  if (changes.length === 0)
    log.success(`${name} has ${warnings.length ? "an entry" : "glovebox"} already, in ${path}.`);
  else if (dry) {
    log.info(`Would register with ${name} in ${path}.${listed}`);
    if (old) log.info(`Would save the old file as ${backupPath(old.realPath)}.`);
  } else {
    const backup = write(plan);
    log.success(`Registered with ${name} in ${path}. Restart it.${listed}`);
    if (backup) log.info(`The old file is saved as ${backup}.`);
  }
  for (const warning of warnings) log.warn(`${path}: ${warning}`);
}
