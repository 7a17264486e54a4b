// Takes the place of src/base/assets.ts in the executable. Each group is unpacked when it is first needed.
import { dlopen } from "bun:ffi";
import groups from "glovebox:packed";
import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { zstdDecompressSync } from "node:zlib";
import { Failure, messageOf } from "../src/base/errors.ts";
import { foldersFor, makePrivateFolder } from "../src/base/settings/folders.ts";
import type { PackedGroup } from "./pack.ts";

const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size;

/** Files arrive one by one, by rename, so that racing processes and a half-cleaned cache both end with a whole set. */
function unpackInto(parent: string, { folder, files }: PackedGroup): string {
  const root = join(parent, "unpacked", folder);
  for (const { name, size, packed } of files) {
    const path = join(root, name);
    if (sizeOf(path) === size) continue;
    mkdirSync(dirname(path), { recursive: true });
    const drafts = mkdtempSync(join(root, ".draft-"));
    try {
      writeFileSync(join(drafts, "file"), zstdDecompressSync(readFileSync(packed)), { flush: true });
      renameSync(join(drafts, "file"), path);
    } finally {
      rmSync(drafts, { recursive: true, force: true });
    }
  }
  return root;
}

function unpack(name: string): string {
  const { cache, runtime } = foldersFor(undefined);
  try {
    return unpackInto(cache, groups[name]);
  } catch (cause) {
    // Service accounts and containers often have no home that can be written.
    try {
      return unpackInto(makePrivateFolder(runtime), groups[name]);
    } catch {
      throw new Failure(
        "backend",
        `cannot unpack ${name} into ${cache}: ${messageOf(cause)}`,
        "Free some disk space, or set XDG_CACHE_HOME to a folder that you can write.",
      );
    }
  }
}

export const builtInLanguageFile = (code: string): string => join(unpack("tessdata"), `${code}.traineddata`);

export const ocrWorkerFile = (): string => join(unpack("tesseract"), "worker.cjs");

export const onnxFolder = (): string => unpack("onnxruntime");

export const trainedFolder = (): string => unpack("icons");

export function setNativeVariable(name: string, value: string): boolean {
  const libc = dlopen("libc.so.6", { setenv: { args: ["ptr", "ptr", "i32"], returns: "i32" } });
  return libc.symbols.setenv(Buffer.from(`${name}\0`), Buffer.from(`${value}\0`), 1) === 0;
}

/** Left to itself, glibc keeps each thread's freed pictures for good: 35 MB in an idle server. */
function returnLargeBlocks(): void {
  const M_MMAP_THRESHOLD = -3;
  const libc = dlopen("libc.so.6", { mallopt: { args: ["i32", "i32"], returns: "i32" } });
  libc.symbols.mallopt(M_MMAP_THRESHOLD, 128 * 1024);
}

export function loadAddon(group: "sharp" | "onnxruntime"): unknown {
  // The vision service reuses its memory all the time, and exits when it is idle.
  if (group === "sharp" && process.argv[2] !== "vision-service") returnLargeBlocks();
  const addon = { exports: {} };
  const path = join(unpack(group), groups[group].files[0].name);
  try {
    process.dlopen(addon, path);
  } catch (cause) {
    throw new Failure(
      "backend",
      `cannot load ${path}: ${messageOf(cause)}`,
      "Remove that folder, or set XDG_CACHE_HOME to a folder from which programs may run. libstdc++ must be installed.",
    );
  }
  return addon.exports;
}
