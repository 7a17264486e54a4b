import { sleep } from "../base/deadline.ts";
import { messageOf } from "../base/errors.ts";

/** The least time between two starts, so that a process which dies at once does not spin. */
const RESTART_AFTER_MS = 1000;

/** Starts the process, and resolves when it is ready. */
export type Start = () => Promise<{ ended: Promise<unknown> }>;

/** A process of the desktop, such as the window manager, that is started again whenever it dies. */
export class RestartingProcess {
  readonly onDeath = new Set<() => void>();
  private down = false;
  private startedAt = 0;
  private starting: Promise<void> | undefined;

  private constructor(private readonly start: Start) {}

  static async start(start: Start): Promise<RestartingProcess> {
    const part = new RestartingProcess(start);
    await part.run();
    return part;
  }

  /** Resolves once it runs, or has failed to start once more. */
  async ready(): Promise<void> {
    if (!this.down) return;
    this.starting ??= sleep(Math.max(0, this.startedAt + RESTART_AFTER_MS - performance.now()))
      .then(() => this.run())
      .catch((cause) => console.error(messageOf(cause)))
      .finally(() => {
        this.starting = undefined;
      });
    await this.starting;
  }

  private async run(): Promise<void> {
    this.startedAt = performance.now();
    const { ended } = await this.start();
    this.down = false;
    ended.then(async () => {
      this.down = true;
      for (const listener of this.onDeath) listener();
      await this.starting;
      await this.ready();
    });
  }
}
