import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Failure, quote } from "../../base/errors.ts";
import { replaceFile } from "../../base/files.ts";
import { configPath, saveConfig } from "../../base/settings/config-file.ts";
import { userId } from "../../base/settings/folders.ts";
import { SETTINGS, type Settings } from "../../base/settings/settings.ts";
import { NEEDS } from "../../base/system/needs.ts";
import { searchPath, selfCommand } from "../../base/system/programs.ts";
import { chooseMode } from "../../vision/status.ts";
import { confirm, defineCommand, log, variablesFor } from "../command.ts";
import { CLIENTS, clientNamed } from "./clients.ts";
import { installAdvice, installWithApt, missingNeeds, systemPackager } from "./packages.ts";
import { planRegistration, register } from "./registration.ts";

async function installPackages(settings: Settings, { dry, yes }: { dry: boolean; yes: boolean }): Promise<void> {
  let missing = missingNeeds(settings);
  if (missing.length && !dry && systemPackager() === "apt-get") {
    const question = `Install ${missing.join(", ")} with apt?`;
    const asks = !yes && process.stdin.isTTY && process.stdout.isTTY;
    if (!asks || (await confirm(question))) {
      installWithApt(missing, settings);
      missing = missingNeeds(settings);
    }
  }
  for (const [name, { optional, present, purpose }] of Object.entries(NEEDS))
    if (optional && !present()) log.info(`${name} is optional, for ${purpose}. ${installAdvice([name], settings)}`);
  if (missing.length === 0) return log.success("The system packages are installed.");
  const advice =
    missing.includes("browser") && missing.length > 1
      ? [missing.filter((name) => name !== "browser"), ["browser"]]
      : [missing];
  for (const needs of advice) log.warn(`Missing: ${needs.join(", ")}. ${installAdvice(needs, settings)}`);
}

/** The person behind `sudo glovebox install`, whose settings these are. A root shell opened with sudo has none. */
function sudoer(): string | undefined {
  const { SUDO_USER: user, SUDO_COMMAND: command = "" } = process.env;
  return userId() === 0 && user !== "root" && /\binstall\b/.test(command) ? user : undefined;
}

function runAs(user: string, words: string[]): number {
  const { SUDO_USER: _, ...env } = process.env;
  const argv = ["-u", user, "--", ...selfCommand(...words)];
  return (
    spawnSync("runuser", argv, { stdio: "inherit", env: { ...env, PATH: `${searchPath()}:/usr/sbin:/sbin` } }).status ??
    5
  );
}

export const install = defineCommand({
  description: "Install the system packages and models, save the vision mode, and write the client entry",
  args: {
    mode: {
      type: "positional",
      required: false,
      valueHint: "auto|none|basic|local",
      description: "auto, none, basic or local; else the saved mode stays",
    },
    client: {
      type: "string",
      valueHint: Object.keys(CLIENTS).join("|"),
      description: "Register with this client, or a comma list of them",
    },
    ssh: {
      type: "string",
      valueHint: "USER@HOST",
      description: "Install nothing, and write an entry that runs that machine's glovebox",
    },
    packages: {
      type: "boolean",
      default: true,
      description: "Install system packages",
      negativeDescription: "Leave the system packages alone",
    },
    container: {
      type: "boolean",
      description: "Also install Podman, unless there is an engine, and build the container image",
    },
    "dry-run": { type: "boolean", description: "Say what would be done, and change nothing" },
    yes: { type: "boolean", alias: "y", description: "Ask nothing" },
  },
  async run({ mode: written, client, ssh, packages, container, "dry-run": dry = false, yes = false }, settings, flags) {
    const { vision: flagged, ...others } = flags;
    const asked = written ?? flagged;
    const mode = asked === undefined ? undefined : SETTINGS.vision.kind.read(asked);
    if (asked !== undefined && !mode)
      throw new Failure("usage", `there is no vision mode ${quote(asked)}`, "Use auto, none, basic or local.");
    const clients = new Map(client?.split(",").map(clientNamed));
    const user = sudoer();
    if (ssh !== undefined) {
      if (user) throw new Failure("usage", "--ssh uses your own keys and files", "Run it without sudo.");
      if (written !== undefined || container)
        throw new Failure("usage", "--ssh installs nothing", "Run `glovebox install` on that machine for the rest.");
      const { installOverSsh } = await import("../remote/ssh-install.ts");
      return installOverSsh({ destination: ssh, clients, dry }, settings, flags);
    }
    const [command, ...args] = selfCommand();
    const entry = { command, args, env: variablesFor(others, settings) };
    const homeIsFlag = flags.home !== undefined;
    // Planned afresh, since the client may have saved its file while packages were being installed.
    const registerAll = () => {
      for (const [name, one] of clients) register(name, planRegistration(one, entry, homeIsFlag), dry);
    };
    // Before anything is done, so that a file that cannot be edited stops it all.
    if (!user) for (const one of clients.values()) planRegistration(one, entry, homeIsFlag);

    if (packages) await installPackages(container ? { ...settings, isolation: "container" } : settings, { dry, yes });
    if (user) {
      const given = Object.entries({
        ...flags,
        ...(client && { client }),
        ...(container && { container }),
        "dry-run": dry,
        yes,
        packages: false,
      });
      return runAs(user, ["install", ...(mode ? [mode] : []), ...given.map(([name, value]) => `--${name}=${value}`)]);
    }
    if ((mode ?? settings.vision) === "local")
      await (await import("./models.ts")).installModels(settings, { dryRun: dry, yes });
    const { config } = settings.folders;
    const entryFile = join(config, "mcp-config.json");
    if (dry) {
      if (container) log.info(`Would build the image ${settings.container_image} on ${settings.container_base}.`);
      if (mode) log.info(`Would save the vision mode ${mode} in ${configPath(config)}.`);
      log.info(`Would write the client entry to ${entryFile}.`);
      registerAll();
      return 0;
    }
    if (container) (await import("./container.ts")).installContainer(settings);
    const vision = chooseMode({ ...settings, vision: mode ?? settings.vision });
    if (!vision.ready) throw new Failure("backend", vision.reason, vision.fix ?? "Run `glovebox check`.");
    if (mode || !existsSync(configPath(config))) saveConfig(config, { vision: mode ?? "auto" });
    log.success(`Vision is ${vision.effective}: ${vision.reason}.`);
    replaceFile(entryFile, `${JSON.stringify({ mcpServers: { glovebox: entry } }, null, 2)}\n`);
    log.success(`The entry for an MCP client is in ${entryFile}.`);
    registerAll();
    return 0;
  },
});
