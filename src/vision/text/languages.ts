import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { builtInLanguageFile } from "../../base/assets.ts";
import { logDropped } from "../../base/debug.ts";
import { errno, Failure } from "../../base/errors.ts";
import type { Settings } from "../../base/settings/settings.ts";

export const BUILT_IN_LANGUAGES = ["slv", "eng"];

const SYSTEM_FOLDERS = [
  "/usr/share/tesseract-ocr/5/tessdata",
  "/usr/share/tesseract-ocr/4.00/tessdata",
  "/usr/share/tesseract/tessdata",
  "/usr/share/tessdata",
  "/usr/local/share/tessdata",
];

function listed(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (cause) {
    if (errno(cause) !== "ENOENT") logDropped(`listing ${folder}`, cause);
    return [];
  }
}

/** Language data on this machine, by code. Older tesseracts took the parent of `tessdata` as the prefix. */
function installed(): Map<string, string> {
  const prefix = process.env.TESSDATA_PREFIX;
  const folders = [...(prefix ? [prefix, join(prefix, "tessdata")] : []), ...SYSTEM_FOLDERS];
  const files = new Map<string, string>();
  for (const folder of folders.reverse()) {
    for (const name of listed(folder)) {
      const code = /^(\w+)\.traineddata$/.exec(name)?.[1];
      if (code && code !== "osd" && !BUILT_IN_LANGUAGES.includes(code)) files.set(code, join(folder, name));
    }
  }
  return files;
}

export interface Languages {
  available: string[];
  chosen: string[];
  missing: string[];
}

export function languagesFor({ tess_lang }: Pick<Settings, "tess_lang">): Languages {
  const available = [...BUILT_IN_LANGUAGES, ...installed().keys()].sort();
  const chosen = tess_lang ? [...new Set(tess_lang.split("+"))] : BUILT_IN_LANGUAGES;
  return { available, chosen, missing: chosen.filter((code) => !available.includes(code)) };
}

/** A language with its data file, which a built-in one leaves out. The service may not share its caller's variables. */
export interface Language {
  code: string;
  file?: string;
}

export function locateLanguages(codes: string[]): Language[] {
  const files = installed();
  return codes.map((code) => ({ code, file: files.get(code) }));
}

/** The file starts with a count and that many offsets, of which the 18th is the neural network's. */
function holdsNetwork(data: Buffer): boolean {
  const count = data.length > 4 ? data.readInt32LE(0) : 0;
  if (count < 18 || 4 + 8 * count > data.length) return false;
  const offsets = Array.from({ length: count }, (_, index) => data.readBigInt64LE(4 + 8 * index));
  return (offsets[17] ?? 0n) > 0n && offsets.every((offset) => offset <= data.length);
}

/** Checked here, since tesseract goes on without a language that it cannot load. */
export function languageFile({ code, file }: Language): string {
  if (!file) return builtInLanguageFile(code);
  const data = readFileSync(file);
  if (holdsNetwork(data[0] === 0x1f && data[1] === 0x8b ? gunzipSync(data) : data)) return file;
  const fix = "Install that language's data again, or leave it out of GLOVEBOX_TESS_LANG.";
  throw new Failure("backend", `${file} is cut short, or is not data for tesseract 4 or later`, fix);
}
