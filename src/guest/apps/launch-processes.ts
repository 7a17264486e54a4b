import { randomBytes } from "node:crypto";
import { environmentOf, liveProcesses, type ProcessState, processState } from "../../base/system/processes.ts";

/** Set for each launched app, and inherited by what it starts. */
const LAUNCH_VARIABLE = "LAUNCHED_BY_GLOVEBOX";

/** The processes that one launch has led to, those that detached into a session of their own included. */
export class LaunchProcesses {
  /** The app must be started with this in its environment. */
  readonly env = { [LAUNCH_VARIABLE]: randomBytes(6).toString("hex") };
  private readonly sessions = new Set<number>();
  private readonly guestStarted = processState(process.pid)?.started ?? 0;

  /** `pid` leads a session. */
  add(pid: number): void {
    this.sessions.add(pid);
  }

  alive(all = liveProcesses()): ProcessState[] {
    const mark = `${LAUNCH_VARIABLE}=${this.env[LAUNCH_VARIABLE]}`;
    for (const { pid, session, started } of all) {
      if (started >= this.guestStarted && !this.sessions.has(session) && environmentOf(pid).includes(mark))
        this.sessions.add(session);
    }
    return all.filter(({ session }) => this.sessions.has(session));
  }
}
