import type { Point } from "../base/geometry.ts";
import type { SecretValue } from "../base/secrets/masking.ts";
import type { Settings } from "../base/settings/settings.ts";
import type { ActivityApi } from "./desk/activity.ts";
import type { Launched, SavedFile, Size } from "./desktop.ts";
import type { Remembered } from "./elements.ts";
import type { Halt, Memory, RecordedStep } from "./flows/memory.ts";
import type { DesktopSpec } from "./guest.ts";
import type { Nothing } from "./link.ts";
import type { ForkSource } from "./logins/formats.ts";
import type { GuestApi, GuestParams, MethodWith } from "./methods.ts";
import type { NetworkApi, NetworkState } from "./network.ts";
import type { LogEntry } from "./steps.ts";
import type {
  Capture,
  CaptureRequest,
  Observed,
  ObserveRequest,
  Settled,
  SettleRule,
  Survey,
  SurveyRequest,
} from "./survey.ts";
import type { Answer, Holder, ViewingApi } from "./viewing.ts";

/** Raised whenever a message changes. `hello` and `stop` never do, so any release can list and close any instance. */
export const PROTOCOL = 6;

/** The instance that belongs to the person. */
export const PERSON = 1;
export const DEFAULT_DISPLAY: Size = { width: 1440, height: 900 };
export const LARGEST_DISPLAY: Size = { width: 8192, height: 4320 };

export type Isolation = Settings["isolation"];

/** How isolated a server's own instances are. */
export interface Limits extends Pick<Settings, "isolation" | "allow" | "workspaces"> {
  openNetwork?: boolean;
}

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
  /** The only workspaces that an agent may use, where it was started with such a limit. */
  workspaces?: number[];
  /** Set where nothing keeps its apps from going round the allowlist. */
  openNetwork?: boolean;
  /** Whether it can be listened to. */
  sound?: boolean;
  /** The staging folder: on this machine where the runtime shares files, else inside the guest. */
  files_dir: string;
  /** Only a fork has it. */
  from?: ForkSource;
  /** Who has the input at this moment. Only the answer to `hello` has it. */
  heldBy?: string;
}

/** How a new supervisor takes over a guest that runs on another machine. */
export interface Resumption {
  instance: number;
  display: string;
  /** The runtime's own. */
  address: unknown;
  /** What the guest knows its supervisor by. */
  pass: string;
  network: Pick<NetworkState, "rules"> & { pulled?: boolean };
  /** The secrets that it masks, encrypted with a key that only the guest keeps. */
  sealed: string;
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
  /** Where its first app opens. */
  workspace?: number;
  /** Whose logins it begins with. */
  from?: ForkSource;
  resume?: Resumption;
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

/** What must come before a step. Its parts are done in this order. */
export interface BeginRequest {
  protocol: number;
  /** The caller's own isolation. It is refused an instance with less. */
  limits: Limits;
  /** The same in all of one client's calls. */
  client: string;
  /** The front end's process, by which others are told who holds the input. */
  pid?: number;
  debug: boolean;
  /** Waits for this connection's turn at the input. The turn lasts until the connection closes. */
  turn?: boolean;
  /** For a call that only waits for the person, and so goes on while they have control. Nothing else here is done. */
  awaitsPerson?: boolean;
  /** Refuses unless these lie on the display. */
  points?: Point[];
  /** For a client that has yet to read the event log. */
  wantsCursor?: boolean;
  /** For a client that has yet to see the screen, and will ask what changed. */
  baseline?: SurveyRequest;
  /** Looks for the step's element. With `readsPixels`, one that only pixels show is looked for afresh. */
  find?: SurveyRequest | { id: number; readsPixels?: boolean };
  /** For an id, also looks at its namesakes and what they lie in, so that the step can be saved in a flow. */
  withContext?: boolean;
}

export interface Begun {
  hello: Hello;
  warnings?: string[];
  cursor?: number;
  baseline?: Survey;
  found?: { element?: Remembered; survey?: Survey; context?: Survey };
}

type Action = MethodWith<"takesTurn">;

/** What an agent's tools ask for. All of it is refused while a person has control. */
export interface AgentApi extends Pick<GuestApi, Exclude<MethodWith<"forAgents">, Action>> {
  begin(params: BeginRequest): Begun;
  /** Passes an action on to the guest, for the connection whose turn it is, and then observes. */
  act(params: { method: Action; params: GuestParams<Action>; observe?: ObserveRequest }): Observed & { reply: object };
  observe(params: ObserveRequest): Observed;
  survey(params: SurveyRequest): Survey;
  capture(params: CaptureRequest): { capture: Capture; bytes: Uint8Array };
  /** Gives ids to elements that were found in another way than by a survey. */
  identify(params: { elements: Remembered[] }): { ids: number[] };
  settle(params: SettleRule): Settled;
  /** From now on, the value is masked in all that leaves the instance. */
  useSecret(params: SecretValue & { oneTime: boolean }): Nothing;
  /** Saves a tab's requests in the staging folder, with the secrets masked. */
  har(params: GuestParams<"readHar">): SavedFile & { count: number; warnings: string[] };
  recall(params: Nothing): Memory;
  /** Without one, forgets the last halt. */
  noteHalt(params: { halt?: Halt }): Nothing;
  /** Only fails while a person has control, for a tool that asks nothing else of the supervisor. */
  checkAccess(params: Nothing): Nothing;
}

/** An agent's request for its person. A takeover neither refuses nor stops these. */
export interface AskingApi {
  /** `notice` is the reason, masked, where the desktop should be notified. */
  askPerson(params: { reason: string }): { notice?: string };
  awaitPerson(params: { waitMs: number }): { answer?: Answer; holder: Holder; pageOpen: boolean; dropped: string[] };
}

export interface FinishRequest {
  entry?: LogEntry;
  /** For the instance to remember. */
  step?: RecordedStep;
  /** Keeps the screen with the entry. This is the most that all the run's screens may take. */
  traceBytes?: number;
  /** Whether the call's result is about to leave, and can tell of the hosts that were blocked. */
  last: boolean;
  debugLines: string[];
}

export interface SupervisorApi extends ActivityApi, AgentApi, AskingApi, NetworkApi, ViewingApi {
  hello(params: Nothing): Hello;
  stop(params: Nothing): Nothing;
  closeWindows(params: Nothing): { open: string[] };
  restart(params: Nothing): Started;
  exports(params: Nothing): { exports: Record<string, string> };
  /** Whether the instance still needs its name's profile. */
  occupied(params: Nothing): { occupied: boolean };
  /** For the supervisor of a fork, which goes on masking them. */
  usedSecrets(params: Nothing): { secrets: SecretValue[] };
  /** Logs a step. Each side gets the other's debug lines. */
  finish(params: FinishRequest): { warnings: string[]; debugLines?: string[] };
}
