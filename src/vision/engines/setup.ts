import type { Settings } from "../../base/settings/settings.ts";
import type { Language } from "../text/languages.ts";

export interface LocalSetup {
  mode: "local";
  folder: string;
  device: Settings["vision_device"];
  icons: Settings["vision_icons"];
  captionMs: number;
  /** Changes with the files, so that new ones are loaded. */
  stamp: string;
}

/** All that an engine is loaded from. It travels with each request, since one service has callers of any settings. */
export type Setup = { mode: "basic"; languages: Language[]; scale: number } | LocalSetup;
