import { Failure } from "../base/errors.ts";
import type { Settings } from "../base/settings.ts";
import { type Language, languagesFor, locateLanguages } from "./languages.ts";
import { chooseMode } from "./status.ts";

/** All that an engine is loaded from. It travels with each request, since one service has callers of any settings. */
export type Setup = { mode: "basic"; languages: Language[]; scale: number };

export function setupFor(settings: Settings): Setup {
  const { effective, ready, reason, fix } = chooseMode(settings);
  if (!ready || effective === "none") {
    throw new Failure("backend", `vision cannot read pixels: ${reason}`, fix ?? "Set GLOVEBOX_VISION to basic.");
  }
  // Tesseract tries the first language first, and Slovenian, which has no q, would turn "square" into "sguare".
  const codes = settings.tess_lang ? languagesFor(settings).chosen : ["eng", "slv"];
  return { mode: "basic", languages: locateLanguages(codes), scale: settings.ocr_scale };
}
