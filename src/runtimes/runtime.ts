import type { Readable, Writable } from "node:stream";
import type { Failure } from "../base/errors.ts";
import type { Folders } from "../base/settings/folders.ts";
import type { Settings } from "../base/settings/settings.ts";
import type { DesktopSpec } from "../protocol/guest.ts";
import type { ProfilePlace } from "../protocol/logins/profile-files.ts";
import type { Entry } from "../protocol/registry.ts";
import type { InstanceSpec } from "../protocol/supervisor.ts";

/** What an isolation can do. The rest of glovebox asks these, and never compares an isolation's name. */
export interface Capabilities {
  /**
   * The guest has a file system, processes and X displays of its own. It gets none of this machine's paths or proxies,
   * and is not trusted. Otherwise it runs as the person, and its display is one of this machine's.
   */
  confined: boolean;
  /** An instance can be a window on the person's desktop. */
  hasWindow: boolean;
  /** The only way out is the supervisor's proxy, with its allowlist. */
  limitsNetwork: boolean;
  /** A browser can make its own sandbox inside. */
  nestsSandboxes: boolean;
  /** A name keeps the whole home folder, not just the browsers' profiles. */
  persists: boolean;
  /** The guest runs on another machine, and outlives its link and its supervisor. */
  remote: boolean;
  /** The staging folder is also a folder of this machine. */
  sharesFiles: boolean;
}

/** One isolation. Most commands load this, so a large library is imported inside the method that uses it. */
export type Runtime = LocalRuntime | RemoteRuntime;

interface AnyRuntime extends Capabilities {
  /** A server drives only instances whose isolation is at least as strong as its own. */
  strength: number;
  /** The browser that the guest brings with it. Without one, this machine's is used. */
  browser?: string;
  /** The entries of `NEEDS` without which no instance starts. */
  requires(options: { headless: boolean }): string[];
  /** The paths of this machine that a guest can read, with all that is below them. */
  visiblePaths(folders: Folders): string[];
  /** For `check`: tries the isolation and describes it in a few words. It throws what a launch would. */
  probe(settings: Settings): string | Promise<string>;
  /** Whether these settings accept that an app may get round the proxy. */
  leavesNetworkOpen?(settings: Settings): boolean;
}

export interface LocalRuntime extends AnyRuntime {
  remote: false;
  /** Makes the folders of one instance. The runtime's own settings are in `spec.settings`. */
  prepare(spec: InstanceSpec, entry: Entry): RuntimeInstance;
  /** For a fork: where the profile folder of a name that is not running can be read. `scratch` is an empty folder. */
  keptProfile(spec: InstanceSpec, name: string, scratch: string): ProfilePlace | Promise<ProfilePlace>;
}

export interface RemoteRuntime extends AnyRuntime {
  remote: true;
  prepare(spec: InstanceSpec): GuestPlace;
  /** Resolves once a guest runs for this instance, and listens. */
  create(spec: InstanceSpec, signal?: AbortSignal): Promise<RemoteDesktop>;
  /** The one that had this `address`. It is not looked for until it is used. */
  find(spec: InstanceSpec, address: unknown): RemoteDesktop;
  /** For a fork: a guest that can read the home of a name that is not running. */
  openHome(spec: InstanceSpec, name: string, signal?: AbortSignal): Promise<RemoteDesktop>;
  /** Clears up after ended instances and prepares for new ones. It runs after each launch, and in each server. */
  maintain(settings: Settings): Promise<void>;
}

export interface GuestStreams {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
}

/** Where a guest runs on another machine. It lasts through restarts. */
export interface RemoteDesktop {
  /** Plain data, which is stored. */
  address: unknown;
  warnings: string[];
  /** A new link to the guest's socket. */
  dial(): Promise<GuestStreams>;
  /** Undefined while the guest may still run. */
  whyEnded(): Promise<Failure | undefined>;
  discard(): Promise<void>;
}

/** A program whose standard input and output are the link to a guest. */
export interface GuestCommand {
  argv: string[];
  env: NodeJS.ProcessEnv;
  warnings?: string[];
}

export interface GuestPlace {
  /** The folders, by the paths that the guest sees, and its apps' environment. */
  guest: Pick<DesktopSpec, "folders" | "environment">;
  /** The staging folder's path on this machine, where the runtime shares files. */
  hostFiles?: string;
}

/** How one instance's guest is started and ended on this machine. It lasts through restarts. */
export interface RuntimeInstance extends GuestPlace {
  command(): Promise<GuestCommand>;
  /** Why a guest never answered, from what its command printed. */
  explain(output: string): Failure;
  /** Ends a guest that did not exit when its link closed. */
  kill?(): Promise<void>;
  /** Removes what was made for the instance, once it has ended for good. */
  discard?(): Promise<void>;
}
