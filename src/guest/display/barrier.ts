import { sleep, until } from "../../base/deadline.ts";
import { readIfPresent } from "../../base/files.ts";
import { processState } from "../../base/system/processes.ts";
import { drawnTimes } from "./drawing.ts";
import type { Windows } from "./windows.ts";
import type { Connection } from "./x11/connection.ts";

const MANAGER_MS = 1000;
const AWAKE_MS = 400;
/** More frames than a compositor draws by itself, for the pointer or for a window that comes and goes. */
const FRAMES = 6;
/** The probe window goes round this many positions. */
const PLACES = 1000;
const placeAt = (turn: number) => 1 + (turn % PLACES);

/** Waits until other clients of the X server have read what was sent to them. */
export class Barrier {
  /** For a compositor's window, the processes to which it passes input on. */
  readonly clientsOf = new Map<number, number[]>();
  private readonly probe: number;
  private serial = 0;
  private moves = 0;

  constructor(
    private readonly x: Connection,
    private readonly windows: Windows,
  ) {
    this.probe = x.createWindow();
  }

  /** The window manager holds each click back until it has moved the focus. It handles requests in order. */
  async windowManager(): Promise<void> {
    const turn = ++this.moves;
    // Several may wait at once. The answer to an earlier one says nothing of what was sent since.
    const isOwnOrLater = (left: number) => (left - placeAt(turn) + PLACES) % PLACES <= this.moves - turn;
    const moved = this.x.nextEvent(
      ({ name, wid, x }) => name === "ConfigureNotify" && wid === this.probe && isOwnOrLater(x),
      MANAGER_MS,
    );
    this.x.client.ConfigureWindow(this.probe, { x: placeAt(turn) });
    await moved;
    await this.x.sync();
  }

  /** Whether the window's app caught up, or closed the window, within `ms`. */
  async app(window: number | undefined, ms: number): Promise<boolean> {
    const { x } = this;
    if (!window) return x.sync().then(() => true);
    const [protocols, ping, type] = await Promise.all([
      x.numbers(window, "WM_PROTOCOLS"),
      x.atom("_NET_WM_PING"),
      x.atom("WM_PROTOCOLS"),
    ]);
    if (!protocols.includes(ping)) {
      const pids = [await this.windows.pid(window), ...(this.clientsOf.get(window) ?? [])];
      return this.unlessAnimated(window, async (signal) => {
        for (const pid of pids) {
          // A game never sleeps, so only a stopped process counts as not keeping up.
          if (pid && !(await this.asleep(pid, Math.min(ms, AWAKE_MS), signal)) && processState(pid)?.state === "T")
            return false;
        }
        return true;
      });
    }
    const serial = ++this.serial;
    const answer = x.nextEvent(
      ({ name, data }) => name === "ClientMessage" && data[0] === ping && data[1] === serial,
      ms,
    );
    x.client.SendClientMessage(window, window, type, 32, [ping, serial, window], 0);
    const outcome = new AbortController();
    const closed = async () => {
      do await sleep(30, outcome.signal);
      while ((await this.windows.everyId()).includes(window));
      return true;
    };
    return Promise.race([answer.then(Boolean), closed()]).finally(() => outcome.abort());
  }

  /** Waits for at most `ms` until the processes behind a compositor's window have caught up, one after another. */
  async compositor(window: number, pids: number[], ms: number): Promise<void> {
    const end = performance.now() + ms;
    await this.unlessAnimated(window, async (signal) => {
      for (const pid of pids) await this.asleep(pid, end - performance.now(), signal);
      return true;
    });
  }

  /**
   * A Wayland app that animates may never sleep, but its frames show that it has caught up: the call for each frame
   * comes to it on the same connection as its input, and behind that.
   */
  private async unlessAnimated(window: number, rests: (signal: AbortSignal) => Promise<boolean>): Promise<boolean> {
    const outcome = new AbortController();
    const { signal } = outcome;
    const drawn = this.clientsOf.has(window) ? [drawnTimes(this.x, window, FRAMES, signal).then(() => true)] : [];
    return Promise.race([rests(signal), ...drawn]).finally(() => outcome.abort());
  }

  /** For an app that answers no ping, as xterm: it has caught up once it sleeps through a round trip to the server. */
  async asleep(pid: number, ms: number, signal?: AbortSignal): Promise<boolean> {
    const ran = () => readIfPresent(`/proc/${pid}/schedstat`);
    const sleeping = () => (processState(pid)?.state ?? "S") === "S";
    const idle = async () => {
      await this.x.sync();
      const before = ran();
      if (!sleeping()) return false;
      await sleep(2);
      await this.x.sync();
      return sleeping() && ran() === before;
    };
    return (await until(idle, { ms, every: 2, signal })) ?? false;
  }
}
