import { readdirSync } from "node:fs";
import { join } from "node:path";
import { builtInLanguageFile } from "../base/assets.ts";
import type { Settings } from "../base/settings.ts";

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
  } catch {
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

export const languageFile = ({ code, file }: Language): string => file ?? builtInLanguageFile(code);
