// What a guest is told of the desktop that it is to start.
import { homedir } from "node:os";
import { searchPath, selfEnvironment } from "../base/system/programs.ts";
import type { DesktopSpec } from "../protocol/guest.ts";
import type { InstanceSpec } from "../protocol/supervisor.ts";
import type { Capabilities, GuestPlace } from "./runtime.ts";

/** All that apps inherit. Tokens, agents' sockets and editors' variables stay behind. */
const INHERITED =
  /^(USER|LOGNAME|SHELL|TZ|LANG|LANGUAGE|LC_\w+|XDG_(DATA|CONFIG)_DIRS|XDG_(DATA|CONFIG|CACHE|STATE)_HOME|FONTCONFIG_\w+|SSL_CERT_(FILE|DIR)|(https?|all|no)_proxy|(HTTPS?|ALL|NO)_PROXY)$/;

/** In a sandbox or container, where the machine's paths and proxies mean nothing. */
const INHERITED_INSIDE = /^(TZ|LANG|LANGUAGE|LC_\w+)$/;

/** These would lead an app to the person's desktop, so not even GLOVEBOX_PASS_ENV passes them. */
const WITHHELD = /^(WAYLAND_(DISPLAY|SOCKET)|AT_SPI_BUS_ADDRESS|SESSION_MANAGER)$/;

export function appEnvironment({ confined }: Capabilities, passed: string[] = []): Record<string, string> {
  const inherited = confined ? INHERITED_INSIDE : INHERITED;
  const passes = (name: string) => inherited.test(name) || (passed.includes(name) && !WITHHELD.test(name));
  const kept = Object.entries(selfEnvironment()).flatMap(([name, value]) =>
    value !== undefined && passes(name) ? [[name, value]] : [],
  );
  return { ...Object.fromEntries(kept), HOME: homedir(), PATH: searchPath() };
}

type Launch = Pick<
  InstanceSpec,
  "protocol" | "run" | "width" | "height" | "host" | "attach" | "devtools" | "browser" | "name" | "argv" | "settings"
>;

export function desktopSpec(launch: Launch, number: number, runtime: Capabilities, place: GuestPlace): DesktopSpec {
  const { protocol, width, height, host, attach, devtools, browser, name, argv } = launch;
  const { confined, limitsNetwork, nestsSandboxes, remote } = runtime;
  // A cluster's node may be this machine, where clearing up after the run must not find the guest's processes.
  const run = remote ? `remote-${launch.run}` : launch.run;
  const title = `Glovebox ${number}: ${name || argv[0]?.replace(/.*\//, "") || "desktop"}`;
  const capabilities = { confined, limitsNetwork, nestsSandboxes, keepsProfile: name !== "" };
  const shown = { width, height, host, attach, title, number };
  const { workspaces, sound } = launch.settings;
  return { protocol, run, devtools, browser, workspaces, sound, ...shown, ...capabilities, ...place.guest };
}
