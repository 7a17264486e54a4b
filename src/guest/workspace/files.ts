import { createHash, randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { logDropped } from "../../base/debug.ts";
import { loadEncoder } from "../../base/encoding.ts";
import { errno, Failure, messageOf } from "../../base/errors.ts";
import { type Edit, type FileFacts, MAX_TEXT_FILE_BYTES } from "../../protocol/workspace.ts";
import type { Staging } from "./staging.ts";
import { decode, encode, replaceIn, spellingIn } from "./text.ts";

const BY_COMMAND = "Use terminal_execute, with head, sed or base64.";
const DRAFT = /^\.glovebox-[0-9a-f]{12}\.partial$/;

const factsOf = (path: string, bytes: Uint8Array): FileFacts => ({
  path,
  size_bytes: bytes.length,
  sha256: createHash("sha256").update(bytes).digest("hex"),
});

const withWarnings = (...warnings: string[]) => (warnings.length ? { warnings } : {});

function requireRegular(path: string, stats: fs.Stats): void {
  if (stats.isFile()) return;
  throw new Failure("usage", `${path} is ${stats.isDirectory() ? "a folder" : "not a regular file"}`, "Name a file.");
}

function readText(path: string) {
  // Opening a named pipe would block, and a file under /proc does not know its size.
  requireRegular(path, fs.statSync(path));
  const file = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  const buffer = Buffer.allocUnsafe(MAX_TEXT_FILE_BYTES + 1);
  let size = 0;
  try {
    for (let count = 1; count > 0 && size < buffer.length; size += count) {
      count = fs.readSync(file, buffer, size, buffer.length - size, null);
    }
  } finally {
    fs.closeSync(file);
  }
  if (size > MAX_TEXT_FILE_BYTES) throw new Failure("refused", `${path} is larger than 1 MiB`, BY_COMMAND);
  const bytes = buffer.subarray(0, size);
  const saved = decode(bytes);
  if (!saved) throw new Failure("refused", `${path} is not a text file`, BY_COMMAND);
  return { saved, facts: factsOf(path, bytes) };
}

/** Where a write through any symbolic links lands, whether or not a file is there yet. */
function destinationOf(path: string): string {
  if (fs.statSync(path, { throwIfNoEntry: false })) return fs.realpathSync(path);
  if (!fs.lstatSync(path, { throwIfNoEntry: false })) return path;
  return destinationOf(resolve(fs.realpathSync(dirname(path)), fs.readlinkSync(path)));
}

/** Writes by rename, and keeps the mode, owner and symbolic links of a file that is there. Returns whether it is new. */
function save(path: string, bytes: Uint8Array, beforeRename?: () => void): boolean {
  const old = fs.statSync(path, { throwIfNoEntry: false });
  if (old) {
    requireRegular(path, old);
    // A rename would replace a read-only file too.
    fs.accessSync(path, fs.constants.W_OK);
  }
  const destination = destinationOf(path);
  const draft = join(dirname(destination), `.glovebox-${randomBytes(6).toString("hex")}.partial`);
  const file = fs.openSync(draft, "wx", old ? 0o600 : 0o666);
  try {
    fs.writeFileSync(file, bytes);
    if (old) keepOwner(file, old);
    if (old) fs.fchmodSync(file, old.mode & 0o7777);
    fs.fsyncSync(file);
    beforeRename?.();
    fs.renameSync(draft, destination);
  } finally {
    fs.closeSync(file);
    fs.rmSync(draft, { force: true });
  }
  return !old;
}

function keepOwner(file: number, { uid, gid }: fs.Stats): void {
  try {
    fs.fchownSync(file, uid, gid);
  } catch (cause) {
    // Only root can give a file away.
    logDropped("keeping a file's owner", cause);
  }
}

/** Reads and writes files. The work on a file is synchronous, so two calls never overlap. */
export class Files {
  constructor(
    private readonly staging: Staging,
    private readonly confined: boolean,
  ) {
    // What a guest that was killed in the middle of a write has left.
    for (const name of fs.readdirSync(staging.ensure()).filter((one) => DRAFT.test(one)))
      fs.rmSync(join(staging.folder, name), { force: true, recursive: true });
  }

  read(written: string) {
    return this.at(written, (path) => {
      const { saved, facts } = readText(path);
      return { ...facts, text: saved.text, encoding: saved.encoding, ...withWarnings(...saved.warnings) };
    });
  }

  write(written: string, bytes: Uint8Array, makeParents: boolean) {
    return this.at(written, (path) => {
      if (makeParents) fs.mkdirSync(dirname(path), { recursive: true });
      else if (!fs.existsSync(dirname(path))) {
        throw new Failure("not-found", `${dirname(path)} does not exist`, "Pass create_parent_directories=true.");
      }
      return { ...factsOf(path, bytes), created: save(path, bytes), ...withWarnings(...this.onlyInside(path)) };
    });
  }

  async edit({ path: written, oldText, newText, all, sha256 }: Edit) {
    const encoder = await loadEncoder();
    return this.at(written, (path) => {
      const { saved, facts } = readText(path);
      const requireUnchanged = (now: string | undefined) => {
        if (now === undefined || now === facts.sha256) return;
        throw new Failure("refused", `${path} has changed since it was read`, "Read it again, and redo the edit.");
      };
      requireUnchanged(sha256);
      const spell = spellingIn(saved, encoder);
      const { text, replacements } = replaceIn(saved.editable.text, oldText, newText, all, MAX_TEXT_FILE_BYTES, spell);
      const bytes = encode(saved, text);
      if (bytes.length > MAX_TEXT_FILE_BYTES)
        throw new Failure("usage", "the edit would make the file too large", BY_COMMAND);
      save(path, bytes, () => requireUnchanged(readText(path).facts.sha256));
      return { ...factsOf(path, bytes), replacements, ...withWarnings(...saved.warnings, ...this.onlyInside(path)) };
    });
  }

  /** A path inside can look just like one of the person's. */
  private onlyInside(path: string): string[] {
    const { folder } = this.staging;
    if (!this.confined || fs.realpathSync(path).startsWith(`${fs.realpathSync(folder)}/`)) return [];
    return [
      `This file is only inside the instance, and nothing on the person's machine has changed. To hand a file over, write it in ${folder}.`,
    ];
  }

  private at<Result>(written: string, work: (path: string) => Result): Result {
    const path = resolve(this.staging.ensure(), this.staging.expand(written));
    try {
      return work(path);
    } catch (cause) {
      const code = errno(cause) ?? "";
      if (cause instanceof Failure) throw cause;
      if (code === "ENOENT") {
        throw new Failure("not-found", `${path} does not exist`, `Relative paths resolve in ${this.staging.folder}.`);
      }
      if (["EACCES", "EPERM", "EROFS"].includes(code)) {
        const why = code === "EROFS" ? "its file system is read-only" : "permission is denied";
        throw new Failure("refused", `${path} cannot be used: ${why}`, `Use a path in ${this.staging.folder}.`);
      }
      if (!["ENOTDIR", "EEXIST", "ELOOP", "ENAMETOOLONG"].includes(code)) throw cause;
      throw new Failure("usage", messageOf(cause).slice(0, 500), "Correct the path.");
    }
  }
}
