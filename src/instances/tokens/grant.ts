// What the holder of an instance's token may do. Whatever is not named here is denied.
import { logDropped } from "../../base/debug.ts";
import { Failure } from "../../base/errors.ts";
import type { Folders } from "../../base/settings/folders.ts";
import { isListening } from "../../protocol/link.ts";
import { entryFor } from "../../protocol/registry.ts";
import { reattach } from "../reattach.ts";
import { hashOf, readTokens, runExists, type StoredToken } from "./store.ts";

/**
 * The tools that reach instances, secrets and flows only through `InstanceScope`. Left out are the data toolset, whose
 * files are no instance's, and `save_flow`, which writes what clients with more rights will run.
 */
const TOOLS = new Set([
  ...["status", "launch_app", "list_instances", "close_instance", "app_log", "batch"],
  ...["parse_screen", "screenshot", "get_screen_size", "window_info", "manage_window", "computer", "computer_ui"],
  ...["click_element", "fill", "read_element", "select_text", "browser"],
  ...["click", "double_click", "move_mouse", "drag", "scroll", "type_text", "press_keys", "clipboard"],
  ...["wait_for_text", "wait_for_stable", "wait_ms", "ask_person"],
  ...["upload_file", "open_file", "list_files", "terminal_execute", "read_file", "write_file", "edit_file"],
  ...["browser_console", "browser_network", "browser_emulate", "browser_inspect", "browser_storage", "browser_audit"],
  ...["run_flow", "list_flows"],
]);

export type Grantable = "tools" | "secrets" | "flows";

/** A store that cannot be read grants nothing. */
function standingTokens(folders: Folders): StoredToken[] {
  try {
    return readTokens(folders);
  } catch (cause) {
    logDropped("checking an instance's token", cause);
    return [];
  }
}

/** The rights of one token: one run of one instance, and some secrets and flows. */
export class TokenGrant {
  readonly instance: number;
  readonly run: string;

  /** `revoked` aborts with the error that its running calls then get. */
  constructor(
    private readonly token: StoredToken,
    readonly revoked: AbortSignal,
  ) {
    [this.instance, this.run] = [token.instance, token.run];
  }

  allows(kind: Grantable, name: string): boolean {
    return kind === "tools" ? TOOLS.has(name) : this.token[kind].includes(name);
  }
}

/** The tokens that a server accepts. Each question reads the store anew, since another process revokes them. */
export class InstanceTokens {
  /** Those that have been presented, by their hashes. */
  private readonly inUse = new Map<string, { grant: TokenGrant; revoke: AbortController }>();

  /** `only` is the one instance that the server itself may see. */
  constructor(
    private readonly folders: Folders,
    private readonly only?: number,
  ) {}

  /** Gives the same object for the same token. It looks by hash, so that its time says nothing of any token. */
  async grantFor(token: string): Promise<TokenGrant | undefined> {
    const sha256 = hashOf(token);
    const found = standingTokens(this.folders).find((one) => one.sha256 === sha256);
    if (!found || (this.only ?? found.instance) !== found.instance) return undefined;
    await reattach(this.folders, ({ run }) => run === found.run);
    // A run that was killed leaves its folder.
    if (!(await isListening(entryFor(this.folders.runtime, found.instance, found.run).socket))) return undefined;
    const revoke = new AbortController();
    const used = this.inUse.get(sha256) ?? { grant: new TokenGrant(found, revoke.signal), revoke };
    this.inUse.set(sha256, used);
    return used.grant;
  }

  /** Forgets and returns the grants that were revoked, or whose runs have ended. The revoked ones' calls stop. */
  takeEnded(): TokenGrant[] {
    if (this.inUse.size === 0) return [];
    const standing = new Set(standingTokens(this.folders).map(({ sha256 }) => sha256));
    const ended: TokenGrant[] = [];
    for (const [sha256, { grant, revoke }] of this.inUse) {
      const isRunning = runExists(this.folders, grant);
      if (isRunning && standing.has(sha256)) continue;
      // Where the run has ended, its calls end by themselves, and one of them may be the close_instance that ended it.
      if (isRunning)
        revoke.abort(new Failure("refused", "this token has been revoked", "Ask the person for a new one."));
      this.inUse.delete(sha256);
      ended.push(grant);
    }
    return ended;
  }
}
