import * as z from "zod/mini";
import type { Size } from "./desktop.ts";
import type { Nothing } from "./link.ts";
import type { TunnelApi } from "./network.ts";
import { size } from "./shapes.ts";

/** An X server that somebody else runs, and the file that holds its cookie. */
export interface ForeignDisplay {
  display: string;
  authority?: string;
}

export interface DesktopSpec extends Size {
  protocol: number;
  run: string;
  number: number;
  title: string;
  /** Show the display in a window on this one. Without it, and without `attach`, the display is headless. */
  host?: ForeignDisplay;
  attach?: ForeignDisplay;
  devtools: boolean;
  /** The command of the browser that pages open in, where the person has chosen one. */
  browser?: string;
  /** The only workspaces that an agent may use. */
  workspaces?: number[];
  /** It has a sound server of its own. */
  sound?: boolean;
  /** The guest has a file system and processes of its own, and nothing of the person's session. */
  confined: boolean;
  /** The only way out is the supervisor's proxy. */
  limitsNetwork: boolean;
  /** Whether a browser can make its own sandbox here. */
  nestsSandboxes: boolean;
  /** The profile folder outlasts the instance. */
  keepsProfile: boolean;
  /** What apps inherit from whoever launched the instance. */
  environment: Record<string, string>;
  /** `runtime` goes with the instance, and so does `profile` where it lies inside. */
  folders: { runtime: string; files: string; profile: string };
}

export const desktopReady = z.extend(size, {
  display: z.string(),
  /** The variables with which a program reaches this display. */
  exports: z.record(z.string(), z.string()),
});
export type DesktopReady = z.infer<typeof desktopReady>;

/** The exit codes of a guest that listens on a socket. They tell a cluster's supervisor why it ended. */
export const GUEST_EXIT = { displayClosed: 74, stopped: 75, idle: 76, terminated: 143 } as const;

/** The variable that has a listening guest start a desktop ahead, as the JSON of its `DesktopSpec`. */
export const PREPARE_VARIABLE = "PREPARE_DESKTOP";
/** How it refuses a start where it has prepared another desktop, or missed a `stop`. The next guest there runs none. */
export const RUNS_ANOTHER = "the guest already runs another desktop";

/** What a guest may ask of its supervisor. */
export interface GuestHostApi extends TunnelApi {
  log(params: { bytes: Uint8Array }): Nothing;
  debug(params: { line: string }): Nothing;
  /** Says that a large message is still arriving. */
  receiving(params: Nothing): Nothing;
}
