// Which vision mode is in effect and why. Nothing here loads a model or starts the service.
import type { Settings } from "../base/settings.ts";
import { findGpu } from "./gpu.ts";
import { languagesFor } from "./languages.ts";
import { serviceState, socketPath } from "./service-api.ts";

export interface Mode {
  requested: Settings["vision"];
  effective: "none" | "basic" | "local";
  ready: boolean;
  reason: string;
  /** Whether `auto` passed over a mode that was set up but is broken. */
  fallback: boolean;
  fix?: string;
}

export type Readiness = Pick<Mode, "ready" | "reason" | "fix">;

const SERVICE_ANSWER_MS = 3000;

function basicReadiness(settings: Settings): Readiness {
  const { available, chosen, missing } = languagesFor(settings);
  if (!missing.length) return { ready: true, reason: `tesseract reads ${chosen.join("+")}` };
  const packages = missing.map((code) => `tesseract-ocr-${code.toLowerCase().replaceAll("_", "-")}`).join(" ");
  return {
    ready: false,
    reason: `there is no OCR data for ${missing.join(", ")}`,
    fix: `Install it (\`apt install ${packages}\`), set TESSDATA_PREFIX to its folder, or choose GLOVEBOX_TESS_LANG from ${available.join(", ")}.`,
  };
}

const localReadiness = (): Readiness => ({
  ready: false,
  reason: "this build has no local backend",
  fix: "Set GLOVEBOX_VISION to basic.",
});

export function chooseMode(settings: Settings): Mode {
  const requested = settings.vision;
  const mode = { requested, fallback: false };
  if (requested === "none") return { ...mode, effective: "none", ready: true, reason: "no pixel model was asked for" };
  if (requested === "local") return { ...mode, effective: "local", ...localReadiness() };
  const basic = basicReadiness(settings);
  if (requested === "basic" || basic.ready) return { ...mode, effective: "basic", ...basic };
  return { ...mode, ...basic, effective: "none", ready: true, fallback: true };
}

export async function visionStatus(settings: Settings) {
  const { fix, reason, ...mode } = chooseMode(settings);
  const socket = socketPath(settings);
  const [gpu, service] = await Promise.all([findGpu(), serviceState(socket, SERVICE_ANSWER_MS).catch(() => {})]);
  const languages = languagesFor(settings);
  return {
    ...mode,
    reason: fix ? `${reason}. ${fix}` : reason,
    gpu: {
      present: gpu !== undefined,
      name: gpu?.name ?? null,
      vram_total_mb: gpu?.totalMb ?? null,
      vram_free_mb: gpu?.freeMb ?? null,
      enough: false,
      note: "the CPU is used",
    },
    omniparser: {
      weights: false,
      ready: false,
      reason: localReadiness().reason,
      loaded: false,
      service: { running: service !== undefined, pid: service?.pid ?? null, socket },
    },
    tesseract: { langs: languages.available, lang: languages.chosen.join("+"), ready: !languages.missing.length },
  };
}
