import type { Failure } from "../base/errors.ts";
import type { DesktopSpec } from "../protocol/guest.ts";

/** An instance's folders on this machine. */
export type Places = DesktopSpec["folders"];

export interface GuestCommand {
  argv: string[];
  env: NodeJS.ProcessEnv;
  warnings?: string[];
}

/** An isolation is only how the guest is started, and what it is told of its surroundings. */
export interface Boundary {
  inside: Pick<DesktopSpec, "folders" | "environment">;
  command(): Promise<GuestCommand>;
  /** Why a guest never answered, from what its command printed. */
  explain(output: string): Failure;
  /** Ends whatever a guest that would not leave has left running. */
  halt?(): Promise<void>;
  /** Once the instance has ended for good. */
  discard?(): Promise<void>;
}
