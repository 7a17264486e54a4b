import { diagnose } from "../../api/desktop/diagnosis.ts";
import { EXIT_CODES, Failure } from "../../base/errors.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { InstanceScope } from "../../instances/scope.ts";
import { requiredNeeds, wantedNeeds } from "../../runtimes/needs.ts";
import { runtimeOf } from "../../runtimes/registry.ts";
import { chooseTools } from "../../tools/catalog.ts";
import { isDataTool } from "../../tools/data.ts";
import { OTHER_DEVICE } from "../../vision/models/device.ts";
import { chooseMode } from "../../vision/status.ts";
import { defineCommand, type Flags, printable } from "../command.ts";
import { installAdvice, missingNeeds } from "../install/packages.ts";
import { checkBrowser } from "./check-browser.ts";
import type { Finding } from "./check-finding.ts";
import { describeIsolation } from "./check-isolation.ts";

type Diagnosis = Awaited<ReturnType<typeof diagnose>>;

async function attempt(name: string, describe: () => string | Promise<string>): Promise<Finding> {
  try {
    return { name, level: "ok", detail: await describe() };
  } catch (cause) {
    const { message, fix } = Failure.from(cause);
    return { name, level: "error", detail: message, fix };
  }
}

function display(settings: Settings, { headless, host_display }: Diagnosis): Finding {
  const name = "display";
  if (!runtimeOf(settings).hasWindow) return { name, level: "ok", detail: "isolated instances are headless" };
  if (host_display && !headless) return { name, level: "ok", detail: `instances are windows on ${host_display}` };
  if (settings.headless || (headless && !settings.host_display))
    return { name, level: "ok", detail: "instances are headless" };
  return {
    name,
    level: headless ? "warning" : "error",
    detail: `${settings.host_display ?? "the host display"} does not answer${headless ? ", so instances are headless" : ""}`,
    fix: `Set GLOVEBOX_HOST_DISPLAY to your desktop's display${headless ? "" : ", or unset GLOVEBOX_HEADLESS"}.`,
  };
}

function device({ vision: { gpu, ready } }: Diagnosis): Finding {
  const memory = gpu.vram_total_mb === null ? "" : `, ${gpu.vram_free_mb ?? "?"} of ${gpu.vram_total_mb} MB free`;
  const detail = `${gpu.present ? `${gpu.name}${memory}. ` : ""}${gpu.note}`;
  return { name: "vision device", detail, ...(ready ? { level: "ok" } : { level: "error", fix: OTHER_DEVICE }) };
}

function vision(settings: Settings, diagnosis: Diagnosis): Finding[] {
  const { effective, ready, fallback, reason, fix } = chooseMode(settings);
  const level = !ready ? "error" : fallback ? "warning" : "ok";
  const mode: Finding = { name: "vision", level, detail: `${effective}: ${reason}`, ...(level !== "ok" && { fix }) };
  return effective === "local" && ready ? [mode, device(diagnosis)] : [mode];
}

function needs(settings: Settings, { headless }: Diagnosis): Finding[] {
  const missing = missingNeeds(settings);
  return wantedNeeds(settings)
    .filter(([name]) => name !== "browser")
    .map(([name, { purpose, optional, present }]) => {
      if (optional ? present() : !missing.includes(name)) return { name, level: "ok", detail: purpose };
      const required = requiredNeeds(settings, headless).includes(name);
      const level = required ? "error" : optional ? "optional" : "warning";
      return { name, level, detail: `missing; it is for ${purpose}`, fix: installAdvice([name], settings) };
    });
}

async function describeData(settings: Settings): Promise<string> {
  const [failure] = (await (await import("../../data/doctor.ts")).examine(settings, () => {})).failures;
  if (failure) throw failure;
  return "the root can be read";
}

async function findings(settings: Settings, diagnosis: Diagnosis, flags: Flags): Promise<Finding[]> {
  const tools = await attempt("tools", () => `${chooseTools(settings).length} offered`);
  const offered = tools.level === "ok" ? chooseTools(settings) : [];
  const data = offered.some(isDataTool) ? [await attempt("data", () => describeData(settings))] : [];
  // The data toolset runs no display, so nothing that a display needs can keep it from working.
  if (data.length && offered.every(isDataTool)) return [tools, ...data];
  const isolation = await attempt("isolation", () => describeIsolation(settings));
  const found = [
    tools,
    ...data,
    isolation,
    display(settings, diagnosis),
    ...vision(settings, diagnosis),
    ...needs(settings, diagnosis),
  ];
  const canLaunch = found.every(({ level }) => level !== "error");
  return [...found, ...(await checkBrowser(settings, flags, canLaunch))];
}

export const check = defineCommand({
  description: "Say what works and how to mend what does not",
  args: {
    json: { type: "boolean", description: "Print the diagnosis as JSON" },
    ssh: { type: "string", valueHint: "USER@HOST", description: "Check the login to that machine, and its glovebox" },
  },
  async run({ json = false, ssh }, settings, flags) {
    if (ssh !== undefined) return (await import("../remote/ssh-check.ts")).checkOverSsh(ssh, json, flags);
    const diagnosis = await diagnose(settings, new InstanceScope(settings));
    const found = await findings(settings, diagnosis, flags);
    const ok = found.every(({ level }) => level !== "error");
    const problems = found.filter(({ level }) => level === "warning" || level === "error");
    if (json) console.log(JSON.stringify({ ok, ...diagnosis, problems }));
    else {
      const row = (level: string, name: string, detail: string) => `${level.padEnd(8)} ${name.padEnd(13)} ${detail}`;
      const lines = [
        `glovebox ${diagnosis.version}\n`,
        ...found.flatMap(({ level, name, detail, fix }) => [
          row(level, name, detail),
          ...(fix ? [row("", "", fix)] : []),
        ]),
        ...diagnosis.instances.map(({ instance, display, command, up }) =>
          row(up ? "running" : "frozen", `instance ${instance}`, `${display ?? ""} ${command}`),
        ),
        ok ? "\nThis set-up works." : "\nThis set-up cannot work until the errors are mended.",
      ];
      console.log(printable(lines.join("\n")));
    }
    return ok ? 0 : EXIT_CODES.backend;
  },
});
