// Chooses where the models run.
import { existsSync, globSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../../base/settings/settings.ts";
import { findGpu, type Gpu } from "./gpu.ts";

export type Device = "cpu" | "cuda" | "webgpu";

export interface Hardware {
  gpu: Gpu | undefined;
  hasCuda: boolean;
  /** A Vulkan driver for a card. A software one is hundreds of times slower than the CPU. */
  hasVulkan: boolean;
}

export interface DeviceChoice {
  /** In the order to try. Empty where the one asked for cannot work. */
  devices: Device[];
  enough: boolean;
  note: string;
}

export const CUDA_LIBRARIES = ["libonnxruntime_providers_shared.so", "libonnxruntime_providers_cuda.so"];
export const OTHER_DEVICE = "Set GLOVEBOX_VISION_DEVICE to auto or cpu.";
const NEEDED_MB = { text: 1024, captions: 3072 };
const VULKAN_DRIVERS = { nvidia: /nvidia|nouveau/, amd: /radeon|amd/, intel: /intel/ };

export async function findHardware(folder: string): Promise<Hardware> {
  const gpu = await findGpu();
  const drivers = globSync(["/usr/share/vulkan/icd.d/*.json", "/etc/vulkan/icd.d/*.json"]);
  return {
    gpu,
    hasCuda: gpu?.vendor === "nvidia" && CUDA_LIBRARIES.every((name) => existsSync(join(folder, name))),
    // ONNX Runtime's build for arm64 has no WebGPU.
    hasVulkan: !!gpu && process.arch === "x64" && drivers.some((name) => VULKAN_DRIVERS[gpu.vendor].test(name)),
  };
}

export function chooseDevice(wanted: Settings["vision_device"], captions: boolean, found: Hardware): DeviceChoice {
  const { gpu, hasCuda, hasVulkan } = found;
  const needed = NEEDED_MB[captions ? "captions" : "text"];
  const enough = !!gpu && (gpu.freeMb ?? needed) >= needed;
  const without = (why: string): DeviceChoice =>
    wanted === "auto" || wanted === "cpu"
      ? { devices: ["cpu"], enough, note: `The CPU is used: ${why}.` }
      : { devices: [], enough, note: `${wanted} cannot be used: ${why}.` };
  if (!gpu) return without("there is no GPU");
  if (wanted === "cpu") return without(`GLOVEBOX_VISION_DEVICE is cpu; set it to auto to try the ${gpu.name}`);
  if (!enough) return without(`the ${gpu.name} has ${gpu.freeMb} MB free, and ${needed} are needed`);
  const lacks = {
    cuda: hasCuda ? "" : `CUDA needs an NVIDIA card, and ${CUDA_LIBRARIES.join(" and ")} in the models folder`,
    webgpu: hasVulkan ? "" : `WebGPU needs a Vulkan driver for the ${gpu.name}`,
  };
  const asked = wanted === "auto" ? (["cuda", "webgpu"] as const) : [wanted];
  const usable: Device[] = asked.filter((device) => !lacks[device]);
  if (!usable.length) return without(asked.map((device) => lacks[device]).join("; "));
  const devices: Device[] = wanted === "auto" ? [...usable, "cpu"] : usable;
  return { devices, enough, note: `The ${gpu.name} is used, through ${usable[0]}.` };
}
