// Which GPU there is, found without loading a driver library.

import { execFile } from "node:child_process";
import { globSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { dropped } from "../../base/debug.ts";
import { readIfPresent } from "../../base/files.ts";
import { findProgram } from "../../base/system/programs.ts";

export interface Gpu {
  vendor: "nvidia" | "amd" | "intel";
  name: string;
  /** Null where it shares the system's memory, or does not say. */
  totalMb: number | null;
  freeMb: number | null;
}

const QUERY_MS = 3000;
/** Other vendors' cards are virtual or server consoles, on which Vulkan runs in software. */
const VENDORS: Record<string, [Gpu["vendor"], string]> = {
  "0x10de": ["nvidia", "NVIDIA"],
  "0x1002": ["amd", "AMD"],
  "0x8086": ["intel", "Intel"],
};

const megabytes = (text: string | undefined, unit = 1): number | null =>
  text && /^\s*\d+\s*$/.test(text) ? Math.round(Number(text) / unit) : null;

async function fromNvidiaSmi(): Promise<Gpu | undefined> {
  const program = findProgram("nvidia-smi");
  if (!program) return undefined;
  const query = ["--query-gpu=name,memory.total,memory.free", "--format=csv,noheader,nounits"];
  const answer = await promisify(execFile)(program, query, { timeout: QUERY_MS, killSignal: "SIGKILL" }).catch(
    dropped("asking nvidia-smi"),
  );
  const [, name, total, free] = /^(.+),(.+),(.+)$/m.exec(answer?.stdout ?? "") ?? [];
  return name ? { vendor: "nvidia", name, totalMb: megabytes(total), freeMb: megabytes(free) } : undefined;
}

function fromKernel(drm: string): Gpu | undefined {
  const gpus = globSync(join(drm, "renderD*")).flatMap((node): Gpu[] => {
    const field = (name: string) => readIfPresent(join(node, "device", name))?.trim();
    const [vendor, brand] = VENDORS[field("vendor") ?? ""] ?? [];
    if (!vendor) return [];
    const totalMb = megabytes(field("mem_info_vram_total"), 2 ** 20);
    const usedMb = megabytes(field("mem_info_vram_used"), 2 ** 20);
    const freeMb = totalMb === null || usedMb === null ? null : totalMb - usedMb;
    return [{ vendor, name: field("product_name") || `${brand} GPU ${field("device")}`, totalMb, freeMb }];
  });
  return gpus.sort((a, b) => (b.totalMb ?? 0) - (a.totalMb ?? 0))[0];
}

export const findGpu = async (drm = "/sys/class/drm"): Promise<Gpu | undefined> =>
  (await fromNvidiaSmi()) ?? fromKernel(drm);
