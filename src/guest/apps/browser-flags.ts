// The command line of a browser of Chromium's family.
import { existsSync } from "node:fs";
import { userId } from "../../base/settings/folders.ts";
import type { AppCommand } from "../../base/system/app-command.ts";
import type { DesktopSpec } from "../../protocol/guest.ts";

const FLAGS = [
  "--no-first-run",
  "--no-default-browser-check",
  "--password-store=basic",
  "--hide-crash-restore-bubble",
  "--disable-search-engine-choice-screen",
  "--ozone-platform=x11",
  "--start-maximized",
  // A tab would otherwise call itself hidden while another window lies over it.
  "--disable-backgrounding-occluded-windows",
  // Without the animation, a scroll is complete as soon as its input has been handled.
  "--disable-smooth-scrolling",
  // A prompt would otherwise drop, without a sign, any click within 500 ms of its appearing or of the click before.
  "--disable-input-event-activation-protection",
  // localStorage then reaches the disk within a second, and a fork can copy it. It would otherwise take 5 to 60 s.
  "--enable-aggressive-domstorage-flushing",
  // Keeps the bar about unusual flags off the page.
  "--test-type",
];

const DEVTOOLS_FLAGS = [
  "--remote-debugging-pipe",
  // With the pipe alone `navigator.webdriver` is true, and some sites then refuse a person's own login.
  "--disable-blink-features=AutomationControlled",
  // Reading the toolbar's tree would have each page build one too, which nobody reads.
  "--disable-renderer-accessibility",
];

/** The browser's own background requests would be reported to the agent as blocked hosts. */
const QUIET_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"];

const FEATURES = {
  enable: [
    // On Linux the network service has no sandbox, so a process of its own only costs memory and a start.
    "NetworkServiceInProcess2",
  ],
  disable: [
    // The address bar's suggestions are then drawn without a renderer of their own, which doubles the work of a start.
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    // A renderer is then started when a site needs it, and none waits in reserve.
    "SpareRendererForSitePerProcess",
  ],
};
const FEATURE_FLAG = /^--?(enable|disable)-features=(.*)$/s;

/** Those of the kernel's own drivers, of NVIDIA's, and of WSL. */
const GPU_DEVICES = ["/dev/dri", "/dev/nvidiactl", "/dev/dxg"];
const GRAPHICS_FLAG = /^--?[a-z-]*\b(gpu|gl|angle|vulkan|webgl|webgpu)\b/;

/**
 * Chromium reads only the last `--enable-features` and `--disable-features`, so these hold the command's lists and
 * ours. A feature that the command names is as it says.
 */
export function featureFlags(words: string[]): string[] {
  const given = words.flatMap((word) => {
    const [, side, list = ""] = FEATURE_FLAG.exec(word) ?? [];
    return list.split(",").flatMap((entry) => (entry.trim() ? [{ side, entry }] : []));
  });
  // An entry may also name a trial and parameters: `*Feature<Trial.Group:name/value`.
  const named = given.map(({ entry }) => /\w+/.exec(entry)?.[0]);
  // That sandbox needs a process to confine.
  if (named.includes("NetworkServiceSandbox")) named.push("NetworkServiceInProcess2");
  return Object.entries(FEATURES).map(([side, ours]) => {
    const theirs = given.filter((one) => one.side === side).map(({ entry }) => entry);
    return `--${side}-features=${[...ours.filter((name) => !named.includes(name)), ...theirs]}`;
  });
}

/** With no GPU, Chromium loads Mesa's software driver only to refuse it. This flag has it draw the same way at once. */
export const graphicsFlags = (words: string[], hasGpu = GPU_DEVICES.some(existsSync)): string[] =>
  hasGpu || words.some((word) => GRAPHICS_FLAG.test(word)) ? [] : ["--disable-gpu"];

/** Our flags for a command. Its own arguments follow them, as `withoutFeatures` gives them. */
export function browserFlags({ start, args }: AppCommand, folder: string, devtools: boolean): string[] {
  const words = [...start, ...args];
  return [
    `--user-data-dir=${folder}`,
    ...FLAGS,
    ...featureFlags(words),
    ...graphicsFlags(words),
    ...(userId() === 0 ? ["--no-sandbox"] : []),
    ...(devtools ? DEVTOOLS_FLAGS : []),
  ];
}

export const withoutFeatures = (args: string[]): string[] => args.filter((arg) => !FEATURE_FLAG.test(arg));

/** Sends all traffic, loopback too, through the proxy. Where the browser cannot make its own sandbox, turns that off. */
export function isolationFlags({ limitsNetwork, nestsSandboxes }: DesktopSpec, env: Record<string, string>): string[] {
  if (!limitsNetwork) return [];
  const proxy = [`--proxy-server=${env.http_proxy}`, "--proxy-bypass-list=<-loopback>"];
  return [...proxy, ...QUIET_FLAGS, ...(nestsSandboxes ? [] : ["--no-sandbox"])];
}
