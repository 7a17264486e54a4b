// The browsers that glovebox can drive, and which of them it starts when no command names one.
import { spawnSync } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { join as joinWords, split } from "shlex";
import { logDropped } from "../debug.ts";
import { Failure, messageOf, quote } from "../errors.ts";
import { expandHome } from "../settings/folders.ts";
import { type AppCommand, parseAppCommand, SNAP_COMMANDS, type Snap, snapsCanRun } from "./app-command.ts";
import { findProgram, searchPath } from "./programs.ts";

/** The commands and Flatpak ids of the browsers that speak DevTools, by the folder name that each gives its profile. */
const FAMILIES: Record<string, string[]> = {
  chromium: [
    "chromium",
    "chromium-browser",
    "org.chromium.Chromium",
    "io.github.ungoogled_software.ungoogled_chromium",
  ],
  "google-chrome": ["google-chrome", "google-chrome-stable", "chrome", "com.google.Chrome", "com.google.ChromeDev"],
  "BraveSoftware/Brave-Browser": ["brave-browser", "brave-browser-stable", "brave", "com.brave.Browser"],
  "microsoft-edge": ["microsoft-edge", "microsoft-edge-stable", "msedge", "com.microsoft.Edge"],
  vivaldi: ["vivaldi", "vivaldi-stable", "com.vivaldi.Vivaldi"],
  opera: ["opera", "opera-stable", "com.opera.Opera"],
};
/** Debian's `firefox` only starts `firefox-esr`. */
const FIREFOXES = ["firefox-esr", "firefox", "org.mozilla.firefox"];
const FIREFOX = /^((firefox|librewolf|waterfox)(-[\w-]+)?|org\.mozilla\.firefox|io\.gitlab\.librewolf-community)$/;
const OTHER_MOZILLA = /^(thunderbird(-[\w-]+)?|org\.mozilla\.\w+)$/;
/** Where the programs lie that a sandbox can see. */
const SYSTEM_PROGRAM = /^\/(usr|opt|s?bin)\//;
const VERSION_MS = 20_000;
/** A wrapper script that drops `--version` starts the browser, which must find neither the person's screen nor profile. */
const NO_DESKTOP = { DISPLAY: "", WAYLAND_DISPLAY: "", CHROME_CONFIG_HOME: "/dev/null" };

export interface BrowserChoice {
  /** The `browser` setting. */
  browser?: string;
  /** Whether it must run in a sandbox, which shows only the system's folders, and runs no snap or Flatpak. */
  confined: boolean;
}

export interface FoundBrowser {
  argv: [string, ...string[]];
  /** A snap or a Flatpak. */
  packaged: boolean;
  /** Why it cannot run. */
  fault?: string;
}

export function browserFamily(program: string): string | undefined {
  const [, name = "", channel = ""] = /^(.*?)(-(?:beta|dev|unstable|nightly|snapshot))?$/.exec(basename(program)) ?? [];
  const family = Object.keys(FAMILIES).find((key) => FAMILIES[key]?.includes(name));
  return family && family + channel;
}

/** Whether it is Firefox, or a browser built on it. */
export const isFirefox = (name: string): boolean => FIREFOX.test(name);

export const isMozilla = (name: string): boolean => isFirefox(name) || OTHER_MOZILLA.test(name);

/** Some distributions mount snaps below /var/lib/snapd. */
const isInstalled = ({ name }: Snap) => ["/snap", "/var/lib/snapd/snap"].some((root) => existsSync(join(root, name)));

/** What can be told against a browser without starting it. */
function knownFault({ start: [program], packaged }: AppCommand, confined: boolean): string | undefined {
  if (packaged?.kind === "snap" && !isInstalled(packaged))
    return `it only starts the snap ${packaged.name}, which is not installed`;
  if (confined && packaged) return `a ${packaged.kind === "snap" ? "snap" : "Flatpak"} cannot run in a sandbox`;
  if (confined && !(SYSTEM_PROGRAM.test(program) && SYSTEM_PROGRAM.test(realpathSync(program))))
    return "a sandbox sees only the programs in /usr and /opt";
  if (packaged?.kind === "snap" && !snapsCanRun())
    return "a snap needs snapd and your own systemd (`loginctl enable-linger` starts that)";
  return undefined;
}

/** The folders that hold Flatpak's apps: the user's, then the system's. */
export const flatpakAppFolders = (): string[] => [
  join(process.env.XDG_DATA_HOME || join(homedir(), ".local/share"), "flatpak/app"),
  "/var/lib/flatpak/app",
];

/** The installed browsers that are built on Chromium, the best first. It starts nothing. */
export const installedChromiums = (confined: boolean): FoundBrowser[] =>
  installedAmong(Object.values(FAMILIES).flat(), confined);

/** Those, and then Firefox. */
export const installedBrowsers = (confined: boolean): FoundBrowser[] => [
  ...installedChromiums(confined),
  ...installedAmong(FIREFOXES, confined),
];

/** Ordinary packages, then snaps, then Flatpaks. */
function installedAmong(names: string[], confined: boolean): FoundBrowser[] {
  const folders = [...new Set([...searchPath().split(":"), SNAP_COMMANDS])].filter(
    (folder) => !confined || SYSTEM_PROGRAM.test(`${folder}/`) || folder === SNAP_COMMANDS,
  );
  const onPath = folders.filter((folder) => searchPath().split(":").includes(folder));
  const programs = names
    .filter((name) => !name.includes("."))
    .flatMap((name) => folders.flatMap((folder) => findProgram(join(folder, name)) ?? []))
    .map((program) => parseAppCommand(program, []));
  const flatpak = findProgram("flatpak");
  const flatpaks = names
    .filter((id) => flatpak && flatpakAppFolders().some((folder) => existsSync(join(folder, id, "current"))))
    .map((id) => parseAppCommand(flatpak ?? "", ["run", id]));
  const ordered = [...programs.filter((app) => !app.packaged), ...programs.filter((app) => app.packaged), ...flatpaks];
  // One browser often has several commands.
  const same = Map.groupBy(ordered, ({ start, packaged }) => JSON.stringify(packaged ?? realpathSync(start[0])));
  return [...same.values()].flatMap(([app]) => {
    if (!app) return [];
    const [program, ...rest] = app.start;
    const name = basename(program);
    const byName = onPath.map((folder) => findProgram(join(folder, name))).find(Boolean) === program;
    return [
      {
        argv: [byName ? name : program, ...rest],
        packaged: app.packaged !== undefined,
        fault: knownFault(app, confined),
      },
    ];
  });
}

/** Runs `--version`, which a stub fails. */
export function askVersion([name, ...args]: FoundBrowser["argv"]): { version?: string; fault?: string } {
  const { status, stdout, stderr, error } = spawnSync(findProgram(name) ?? name, [...args, "--version"], {
    env: { ...process.env, ...NO_DESKTOP, LC_ALL: "C" },
    stdio: ["ignore", "pipe", "pipe"],
    encoding: "utf8",
    timeout: VERSION_MS,
    killSignal: "SIGKILL",
  });
  const version = status === 0 && stdout.split("\n").find((line) => /\d+\.\d+/.test(line));
  if (version) return { version: version.trim() };
  const said = error?.message ?? `${stderr} ${stdout}`.replace(/\s+/g, " ").trim().slice(0, 300);
  return { fault: `it gives no version${said && `: ${said}`}` };
}

const wrongSetting = (browser: string, why: string, fix: string) =>
  new Failure("usage", `GLOVEBOX_BROWSER is ${quote(browser)}, but ${why}`, fix);

/** The words of the `browser` setting. */
export function browserWords(browser: string): FoundBrowser["argv"] {
  // A path may hold spaces without being quoted.
  if (findProgram(expandHome(browser))) return [expandHome(browser)];
  try {
    const [name = "", ...args] = split(browser);
    return [expandHome(name), ...args];
  } catch (cause) {
    throw wrongSetting(browser, `it cannot be split: ${messageOf(cause)}`, "Close each quote, as in a shell.");
  }
}

/** Whether a browser's command is Firefox's. */
export const startsFirefox = (command: string): boolean =>
  browserWords(command).some((word) => isFirefox(basename(word)));

function configuredBrowser(browser: string, confined: boolean): FoundBrowser["argv"] {
  const refuse = (why: string) => {
    const others = installedBrowsers(confined).flatMap(({ argv, fault }) => (fault ? [] : [joinWords(argv)]));
    const fix = "Set it to the command of Firefox or a browser built on Chromium, or unset it.";
    return wrongSetting(browser, why, others.length ? `${fix} Installed: ${others.join(", ")}.` : fix);
  };
  const [name, ...args] = browserWords(browser);
  if (name.includes("/") && !name.startsWith("/")) throw refuse("its path is not absolute");
  const onPath = findProgram(name);
  const program = onPath ?? findProgram(join(SNAP_COMMANDS, name));
  if (!program) throw refuse(`the program ${quote(name)} was not found`);
  const app = parseAppCommand(program, args);
  if (isMozilla(app.name) && !isFirefox(app.name)) throw refuse("that is no browser");
  // A sandbox looks a name up in the system's folders, whatever comes before them on the PATH.
  const listed = installedBrowsers(confined).find(({ argv }) => argv[0] === name && !app.packaged);
  const fault = listed ? listed.fault : knownFault(app, confined);
  if (fault) throw refuse(fault);
  return [onPath ? name : program, ...args];
}

/**
 * The command of the browser to start; undefined where none is installed that can run. A browser is asked for its
 * version only where there is another to fall back on, so a machine with one browser starts nothing here.
 */
export function chooseBrowser({ browser, confined }: BrowserChoice): FoundBrowser["argv"] | undefined {
  if (browser) return configuredBrowser(browser, confined);
  const usable = installedBrowsers(confined).filter(({ fault }) => !fault);
  // An installed snap or Flatpak is no stub, and may take seconds to answer.
  return usable.find(({ argv, packaged }, at) => packaged || at === usable.length - 1 || askVersion(argv).version)
    ?.argv;
}

/** Whether there is a browser to start, as far as can be told without starting one. */
export function hasBrowser({ browser, confined }: BrowserChoice): boolean {
  if (!browser) return installedBrowsers(confined).some(({ fault }) => !fault);
  try {
    configuredBrowser(browser, confined);
    return true;
  } catch (cause) {
    logDropped("looking for the browser of the setting", cause);
    return false;
  }
}
