import { join } from "node:path";
import { Failure } from "../base/errors.ts";
import type { Settings } from "../base/settings/settings.ts";
import type { LocalSetup, Setup } from "./engines/setup.ts";
import { fileStats, modelsFolder } from "./models/models.ts";
import { fileNames } from "./models/sources.ts";
import { chooseMode } from "./status.ts";
import { languagesFor, locateLanguages } from "./text/languages.ts";

export function localSetup(settings: Settings): LocalSetup {
  const folder = modelsFolder(settings);
  const { vision_device: device, vision_icons: icons, vision_caption_ms: captionMs } = settings;
  const stamps = fileNames(settings).map((name) => fileStats(join(folder, name))?.mtimeMs);
  return { mode: "local", folder, device, icons, captionMs, stamp: stamps.join() };
}

export function setupFor(settings: Settings): Setup {
  const { effective, ready, reason, fix } = chooseMode(settings);
  if (!ready || effective === "none") {
    throw new Failure("backend", `vision cannot read pixels: ${reason}`, fix ?? "Set GLOVEBOX_VISION to basic.");
  }
  if (effective === "local") return localSetup(settings);
  // Tesseract tries the first language first, and Slovenian, which has no q, would turn "square" into "sguare".
  const codes = settings.tess_lang ? languagesFor(settings).chosen : ["eng", "slv"];
  return { mode: "basic", languages: locateLanguages(codes), scale: settings.ocr_scale };
}
