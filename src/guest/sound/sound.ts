import type { Socket } from "node:net";
import { join } from "node:path";
import { within } from "../../base/deadline.ts";
import { dropped } from "../../base/debug.ts";
import { Failure } from "../../base/errors.ts";
import type { DesktopSpec } from "../../protocol/guest.ts";
import { dial } from "../../protocol/link.ts";
import { type Captured, LISTENER_GONE_MS, SOUND_WAIT_MS } from "../../protocol/sound/pcm.ts";
import type { RestartingProcess } from "../restarting-process.ts";
import { MONITOR_SOCKET, startPulseAudio } from "./daemon.ts";
import { soundFolder } from "./environment.ts";
import { RecentSound } from "./recent-sound.ts";

interface Capture {
  socket: Socket;
  recent: RecentSound;
  abandoned: NodeJS.Timeout;
}

/** What the instance's apps play. It is captured only while the supervisor keeps asking, one call at a time. */
export class Sound {
  private capture: Capture | undefined;
  private captures = 0;
  private wake = () => {};

  private constructor(
    private readonly daemon: RestartingProcess,
    private readonly monitor: string,
  ) {}

  /** Undefined for an instance without sound. */
  static async start(spec: DesktopSpec): Promise<Sound | undefined> {
    if (!spec.sound) return undefined;
    return new Sound(await startPulseAudio(spec), join(soundFolder(spec.folders.runtime), MONITOR_SOCKET));
  }

  async next(): Promise<Captured> {
    if (this.capture?.socket.destroyed !== false) this.capture = await this.open();
    const { recent, abandoned } = this.capture;
    abandoned.refresh();
    if (recent.isEmpty) {
      const played = Promise.withResolvers<void>();
      this.wake = played.resolve;
      await within(SOUND_WAIT_MS, played.promise);
    }
    return { capture: this.captures, ...recent.take() };
  }

  private async open(): Promise<Capture> {
    await this.daemon.ready();
    const socket = await dial(this.monitor);
    if (!socket) throw new Failure("backend", "the instance's PulseAudio is not running", "See app_log.");
    const recent = new RecentSound();
    socket.on("error", dropped("reading the instance's sound")).on("data", (chunk: Buffer) => {
      recent.add(chunk);
      if (!recent.isEmpty) this.wake();
    });
    this.captures++;
    return { socket, recent, abandoned: setTimeout(() => socket.destroy(), LISTENER_GONE_MS) };
  }
}
