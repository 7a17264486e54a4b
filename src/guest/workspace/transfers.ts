// The files that a person drops on the live view, or downloads from it. They travel in pieces, by their names alone.
import { createHash } from "node:crypto";
import { closeSync, constants, fstatSync, openSync, readSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, parse } from "node:path";
import { setImmediate } from "node:timers/promises";
import { errno, Failure, quote } from "../../base/errors.ts";
import { FILE_PIECE_BYTES, type FilePiece, MAX_FILE_BYTES, requireFileName } from "../../protocol/viewing.ts";
import type { Staging } from "./staging.ts";

const { O_APPEND, O_CREAT, O_EXCL, O_NOFOLLOW, O_NONBLOCK, O_RDONLY, O_WRONLY } = constants;

/** Without O_NONBLOCK, opening a named pipe would stop the whole guest. */
function withFile<Result>(path: string, flags: number, work: (file: number) => Result): Result {
  const file = openSync(path, flags | O_NOFOLLOW | O_NONBLOCK);
  try {
    return work(file);
  } finally {
    closeSync(file);
  }
}

const changedInside = () =>
  new Failure("backend", "the file was changed inside the instance as it arrived", "Send it again.");

/** Its ending marks it as `partial` in a list. */
const draftPath = (staging: Staging, draft: string) => join(staging.ensure(), `.glovebox-${draft}.part`);

export function readStaged(staging: Staging, name: string, offset: number): FilePiece {
  const notFile = new Failure("refused", `${quote(name)} is a link or a folder`, "Only plain files are downloaded.");
  try {
    return withFile(join(staging.folder, requireFileName(name)), O_RDONLY, (file) => {
      if (!fstatSync(file).isFile()) throw notFile;
      const piece = Buffer.alloc(FILE_PIECE_BYTES);
      const bytes = piece.subarray(0, readSync(file, piece, 0, piece.length, offset));
      const { size, mtimeMs } = fstatSync(file);
      return { size, modifiedMs: mtimeMs, bytes };
    });
  } catch (cause) {
    if (errno(cause) === "ELOOP") throw notFile;
    if (errno(cause) !== "ENOENT") throw cause;
    throw new Failure("not-found", `${quote(name)} is not in the staging folder`, "Look at the list again.");
  }
}

/** Piece by piece, so that the guest goes on answering meanwhile. */
export async function hashStaged(staging: Staging, name: string): Promise<string> {
  const hash = createHash("sha256");
  for (let offset = 0; offset <= MAX_FILE_BYTES; await setImmediate()) {
    const { bytes } = readStaged(staging, name, offset);
    if (!bytes?.length) break;
    hash.update(bytes);
    offset += bytes.length;
  }
  return hash.digest("hex");
}

export async function requireDraftHash(staging: Staging, draft: string, sha256: string | undefined): Promise<void> {
  if ((await hashStaged(staging, basename(draftPath(staging, draft)))) !== sha256) throw changedInside();
}

export function appendToDraft(staging: Staging, draft: string, offset: number, bytes: Uint8Array): void {
  withFile(draftPath(staging, draft), O_WRONLY | O_APPEND | O_CREAT, (file) => {
    if (fstatSync(file).size !== offset) throw changedInside();
    writeFileSync(file, bytes);
  });
}

/** Gives a draft its name, with a number where that is taken. Without a name, it is deleted. */
export function finishDraft(staging: Staging, draft: string, wanted: string | undefined): string {
  if (wanted === undefined) {
    rmSync(draftPath(staging, draft), { force: true });
    return "";
  }
  const { name: stem, ext } = parse(requireFileName(wanted));
  for (let copy = 1; ; copy++) {
    const name = copy > 1 ? `${stem}-${copy}${ext}` : wanted;
    const path = join(staging.ensure(), name);
    try {
      closeSync(openSync(path, O_WRONLY | O_CREAT | O_EXCL));
    } catch (cause) {
      if (errno(cause) === "EEXIST") continue;
      throw cause;
    }
    try {
      renameSync(draftPath(staging, draft), path);
    } catch (cause) {
      rmSync(path, { force: true });
      throw cause;
    }
    return name;
  }
}
