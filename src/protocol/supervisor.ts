import type { Box } from "../base/geometry.ts";
import type { Settings } from "../base/settings/settings.ts";
import type { InputApi, Launched, ReadApi, Size } from "./desktop.ts";
import type { Remembered } from "./elements.ts";
import type { DesktopSpec } from "./guest.ts";
import type { Nothing } from "./link.ts";
import type { NetworkApi } from "./network.ts";
import type { ViewingApi } from "./viewing.ts";

/** Raised whenever a message changes. `hello` and `stop` never do, so any release can list and close any instance. */
export const PROTOCOL = 2;

/** The instance that belongs to the person. */
export const PERSON = 1;
export const LARGEST_DISPLAY: Size = { width: 8192, height: 4320 };

export type Isolation = Settings["isolation"];

export interface Hello {
  protocol: number;
  instance: number;
  /** Random, and never reused: tells an instance from a later one with its number. */
  run: string;
  /** Null until the display is up. */
  display: string | null;
  name: string;
  command: string;
  /** Another release may name one that this one lacks. */
  isolation: string;
  /** The allowlist that it was started with. */
  allow: string[];
  /** The staging folder: on this machine where the runtime shares files, else inside the guest. */
  files_dir: string;
}

export interface InstanceSpec
  extends Size,
    Pick<DesktopSpec, "protocol" | "run" | "host" | "attach" | "devtools" | "browser" | "environment"> {
  person: boolean;
  name: string;
  command: string;
  /** Empty for a display with no app. */
  argv: string[];
  wayland?: boolean;
  maxInstances: number;
  debug: boolean;
  isolation: Isolation;
  allow: string[];
  /** The launcher's settings, from which a runtime takes its own. */
  settings: Settings;
  folders: { runtime: string; files: string; profiles: string; logs: string; config: string };
}

export interface Started extends Size {
  hello: Hello;
  app?: Launched;
  warnings: string[];
}

/** Between a new supervisor and the process that spawned it, on the supervisor's standard streams. */
export interface LaunchApi {
  start(params: InstanceSpec): Started;
  /** Until this is called, the instance ends when the link closes. */
  detach(params: Nothing): Nothing;
}

export interface Stillness {
  stable: boolean;
  /** The share of pixels that changed in the last interval. */
  change: number;
  frames: number;
}

export interface SupervisorApi extends InputApi, ReadApi, NetworkApi, ViewingApi {
  hello(params: Nothing): Hello;
  stop(params: Nothing): Nothing;
  restart(params: Nothing): Started;
  exports(params: Nothing): { exports: Record<string, string> };
  /** Whether the instance still needs its name's profile. */
  occupied(params: Nothing): { occupied: boolean };
  /** Waits for this connection's turn at the input. The turn lasts until the connection closes. */
  hold(params: Nothing): Nothing;
  /** The id of each element: the one that its key has had, else a new one. */
  identify(params: { elements: Remembered[] }): { ids: number[] };
  recall(params: { id: number }): Remembered;
  frame(params: { region?: Box }): Size & { bytes: Uint8Array };
  /** Rises whenever a pixel changes in the rows of these boxes, or anywhere. */
  version(params: { boxes?: Box[] }): Size & { version: number };
  png(params: Nothing): Size & { bytes: Uint8Array };
  /** With `since` (epoch ms), the requests and navigations begun after it must have ended too. */
  still(params: { quietMs: number; timeoutMs: number; threshold: number; since?: number }): Stillness;
}
