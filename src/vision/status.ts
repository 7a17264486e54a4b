// Which vision mode is in effect and why. Nothing here loads a model or starts the service.

import { join } from "node:path";
import { dropped } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import type { Settings } from "../base/settings/settings.ts";
import { chooseDevice, findHardware, OTHER_DEVICE } from "./models/device.ts";
import { fileStats, modelsFolder, REINSTALL, readManifest, sizeProblem } from "./models/models.ts";
import { fileNames } from "./models/sources.ts";
import { serviceState, socketPath } from "./service/api.ts";
import { languagesFor } from "./text/languages.ts";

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

function localReadiness(settings: Settings): Readiness & { installed: boolean } {
  const [folder, names] = [modelsFolder(settings), fileNames(settings)];
  const installed = names.some((name) => fileStats(join(folder, name)));
  const unready = (reason: string, fix = REINSTALL) => ({ ready: false, installed, reason, fix });
  if (!installed) return unready(`there are no local models in ${folder}`);
  try {
    const manifest = readManifest(folder);
    const problem = names.map((name) => sizeProblem(folder, name, manifest)).find(Boolean) ?? manifest.failed;
    return problem ? unready(problem) : { ready: true, installed, reason: `the local models are in ${folder}` };
  } catch (cause) {
    return unready(Failure.from(cause).message, Failure.from(cause).fix);
  }
}

export function chooseMode(settings: Settings): Mode {
  const requested = settings.vision;
  const mode = { requested, fallback: false };
  if (requested === "none") return { ...mode, effective: "none", ready: true, reason: "no pixel model was asked for" };
  if (requested === "basic") return { ...mode, effective: "basic", ...basicReadiness(settings) };
  const { installed, ...local } = localReadiness(settings);
  if (requested === "local") return { ...mode, effective: "local", ...local };
  // Whoever names tesseract's languages may need a script that the local models lack.
  if (local.ready && !settings.tess_lang) return { ...mode, effective: "local", ...local };
  const basic = basicReadiness(settings);
  if (!basic.ready)
    return {
      requested,
      ...(local.ready ? local : basic),
      effective: local.ready ? "local" : "none",
      ready: true,
      fallback: true,
    };
  const passedOver = local.ready ? "GLOVEBOX_TESS_LANG is set" : local.reason;
  const broken = installed && !local.ready;
  const reason = `${basic.reason}, since ${passedOver}`;
  return { requested, effective: "basic", ready: true, reason, fallback: broken, ...(broken && { fix: local.fix }) };
}

const withFix = ({ reason, fix }: Readiness): string => (fix ? `${reason}. ${fix}` : reason);

export async function visionStatus(settings: Settings) {
  const [socket, weights] = [socketPath(settings), modelsFolder(settings)];
  const [hardware, service] = await Promise.all([
    findHardware(weights),
    serviceState(socket, SERVICE_ANSWER_MS).catch(dropped("asking the vision service for its state")),
  ]);
  const { devices, enough, note } = chooseDevice(settings.vision_device, settings.vision_caption_ms > 0, hardware);
  const noDevice = !devices.length && { ready: false, reason: `${note} ${OTHER_DEVICE}` };
  const chosen = chooseMode(settings);
  const mode = (chosen.effective === "local" && chosen.ready && noDevice) || chosen;
  const files = localReadiness(settings);
  const local = (files.ready && noDevice) || files;
  const languages = languagesFor(settings);
  const { gpu } = hardware;
  return {
    requested: chosen.requested,
    effective: chosen.effective,
    ready: mode.ready,
    reason: withFix(mode),
    fallback: chosen.fallback,
    gpu: {
      present: gpu !== undefined,
      name: gpu?.name ?? null,
      vram_total_mb: gpu?.totalMb ?? null,
      vram_free_mb: gpu?.freeMb ?? null,
      enough,
      note: service?.device && service.device !== devices[0] ? `${note} The service runs on ${service.device}.` : note,
    },
    omniparser: {
      weights,
      ready: local.ready,
      reason: withFix(local),
      loaded: service?.loaded.includes("local") ?? false,
      service: { running: service !== undefined, pid: service?.pid ?? null, socket },
    },
    tesseract: { langs: languages.available, lang: languages.chosen.join("+"), ready: !languages.missing.length },
  };
}
