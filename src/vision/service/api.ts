// How the vision service is found and what it answers.
import { lstatSync } from "node:fs";
import { join, resolve } from "node:path";
import { within } from "../../base/deadline.ts";
import { Failure } from "../../base/errors.ts";
import { expandHome, userId } from "../../base/settings/folders.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { dial, Link, type Nothing } from "../../protocol/link.ts";
import type { FrontEndApi } from "../../protocol/survey.ts";
import type { Parse } from "../engines/pool.ts";
import type { Setup } from "../engines/setup.ts";

export const PROTOCOL = 2;
/** The largest display. */
export const MAX_PIXELS = 8192 * 4320;
const LONGEST_SOCKET_PATH = 100;

export interface ServiceState {
  protocol: number;
  version: string;
  pid: number;
  loaded: Setup["mode"][];
  /** Where the local models run, once they are loaded. */
  device?: string;
  /** How often an engine was loaded. */
  loads: number;
  parses: number;
  pending: number;
  idle_seconds: number;
}

/** `hello` and `stop` never change, so that any release can ask after and end any other's service. */
export interface ServiceApi {
  hello(params: Nothing): ServiceState;
  stop(params: Nothing): Nothing;
  /** With `debug`, the service writes its debug log from now on. */
  read(params: {
    setup: Setup;
    width: number;
    height: number;
    budgetMs: number;
    debug?: boolean;
    bytes: Uint8Array;
  }): Parse;
  nameIcons: FrontEndApi["nameIcons"];
}

export const socketPath = ({ vision_socket, folders }: Settings): string =>
  vision_socket ? resolve(expandHome(vision_socket)) : join(folders.runtime, "glovebox-vision.sock");

/** Whether a socket is there. Pictures of screens go through it, so anything but one's own is refused. */
export function ownSocketExists(path: string): boolean {
  const fix = "Set GLOVEBOX_VISION_SOCKET to a short path in a folder of your own.";
  if (Buffer.byteLength(path) > LONGEST_SOCKET_PATH) {
    throw new Failure("usage", `the socket path ${path} is longer than ${LONGEST_SOCKET_PATH} bytes`, fix);
  }
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats && (!stats.isSocket() || stats.uid !== userId())) {
    throw new Failure("refused", `${path} exists and is not a socket of yours`, fix);
  }
  return stats !== undefined;
}

export async function connectToService(path: string): Promise<Link<ServiceApi> | undefined> {
  const socket = ownSocketExists(path) ? await dial(path) : undefined;
  if (!socket) return undefined;
  const link = new Link<ServiceApi>(socket, socket);
  // A frozen service would never take the rest of a frame, and a polite close would wait for that.
  link.closed.then(() => socket.destroy());
  return link;
}

export function greet(link: Link<ServiceApi>, ms: number): Promise<ServiceState> {
  return within(ms, link.call("hello", {}), () => {
    throw new Failure(
      "backend",
      `the vision service has not answered for ${ms / 1000} s`,
      "Resume or kill its process.",
    );
  });
}

/** Undefined where no service runs. */
export async function serviceState(path: string, ms: number): Promise<ServiceState | undefined> {
  const link = await connectToService(path);
  try {
    return link && (await greet(link, ms));
  } finally {
    link?.close();
  }
}
