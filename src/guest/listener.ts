// A guest on another machine than its supervisor. Its links come to a socket, and it outlives them.
import { rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { PassThrough } from "node:stream";
import { within } from "../base/deadline.ts";
import { dropped } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import { REMOTE_MS, SHUTDOWN_MS } from "../base/timeouts.ts";
import { GUEST_EXIT, type GuestHostApi, PREPARE_VARIABLE } from "../protocol/guest.ts";
import { type Handlers, Link, wrapHandlers } from "../protocol/link.ts";
import type { GuestApi, GuestParams } from "../protocol/methods.ts";
import { PROTOCOL } from "../protocol/supervisor.ts";
import { Lifecycle } from "./lifecycle.ts";

/** A guest that was made for one launch, and is not attached in this time, has lost its launcher. */
const FIRST_ATTACH_MS = 120_000;
/** A supervisor makes these by itself, so they do not show that anybody uses the desktop. */
const AUTOMATIC = ["ping", "drawn", "title", "setDebug", "setControl"];

class Listener {
  private link = new Link<GuestHostApi>(new PassThrough(), new PassThrough());
  private readonly guest = new Lifecycle(
    () => this.link,
    () => this.serve(),
  );
  private readonly server = createServer((socket) => this.accept(socket));
  private readonly exit = Promise.withResolvers<number>();
  private idleTimer: NodeJS.Timeout | undefined;
  private owner: { pass: string; key: string } | undefined;

  constructor(private readonly idleMs: number) {
    this.link.close();
  }

  async run(path: string, prepared: string | undefined): Promise<number> {
    const { exit, guest } = this;
    rmSync(path, { force: true });
    this.server.listen(path);
    this.endAfter(prepared ? this.idleMs : FIRST_ATTACH_MS);
    if (prepared)
      guest.prepare(JSON.parse(prepared)).catch((cause) => {
        console.error(cause);
        exit.resolve(GUEST_EXIT.displayClosed);
      });
    process.on("SIGTERM", () => exit.resolve(GUEST_EXIT.terminated));
    guest.displayClosed.promise.then(() => exit.resolve(GUEST_EXIT.displayClosed));
    const code = await exit.promise;
    this.server.close();
    if (code !== GUEST_EXIT.stopped) {
      this.link.close();
      const saved = guest.desktop?.stop({}, new AbortController().signal);
      await within(SHUTDOWN_MS.saveProfiles, Promise.resolve(saved)).catch(dropped("closing the browsers"));
    }
    // Its parent shares the X server's session, and must live to start the next guest.
    await guest.clear(process.ppid);
    return code;
  }

  private endAfter(ms: number): void {
    clearTimeout(this.idleTimer);
    this.idleTimer = setTimeout(() => this.exit.resolve(GUEST_EXIT.idle), ms);
  }

  private accept(socket: Socket): void {
    const link = new Link<GuestHostApi>(socket, socket);
    link.serve<Pick<GuestApi, "attach">>({ attach: (params) => this.attach(link, params) });
    // A ping waits behind a large message, and the supervisor must not take that for silence.
    let saidAt = performance.now();
    socket.on("data", ({ length }) => {
      if (length < 1024 || performance.now() - saidAt < REMOTE_MS.receiving) return;
      saidAt = performance.now();
      if (link === this.link) link.notify("receiving", {});
    });
  }

  /** The first to attach owns the guest. Its later links replace the earlier ones, whose input has stopped by the reply. */
  private async attach(link: Link<GuestHostApi>, { protocol, pass, key }: GuestParams<"attach">) {
    if (protocol !== PROTOCOL) {
      const fix = "Launch it again, with an image of this release in GLOVEBOX_KUBERNETES_IMAGE.";
      throw new Failure("refused", "its guest is of another release of glovebox", fix);
    }
    if (!this.owner && key) {
      this.owner = { pass, key };
      this.endAfter(this.idleMs);
    }
    if (this.owner?.pass !== pass)
      throw new Failure(
        "refused",
        this.owner ? "its guest is another instance's" : "its desktop has ended",
        "Launch again.",
      );
    const earlier = this.link;
    earlier.close();
    await within(REMOTE_MS.earlierCalls, earlier.idle());
    // A refusal would end the instance, and a frozen display must not.
    const released = this.guest.desktop?.releaseInput({}, new AbortController().signal);
    await Promise.resolve(released).catch(dropped("releasing the earlier link's keys"));
    this.link.close();
    this.link = link;
    this.serve();
    return { key: this.owner.key };
  }

  private serve(): void {
    const handlers = this.guest.handlers as Handlers<Omit<GuestApi, "attach">>;
    this.link.serve(
      wrapHandlers(handlers, (method, run, signal) => {
        if (AUTOMATIC.includes(method)) return run(signal);
        this.idleTimer?.refresh();
        return run(signal).finally(() => {
          this.idleTimer?.refresh();
          if (method === "stop") setImmediate(this.exit.resolve, GUEST_EXIT.stopped);
        });
      }),
    );
  }
}

/** Resolves to the exit code. */
export const listen = (path: string, idleMs: number): Promise<number> =>
  new Listener(idleMs).run(path, process.env[PREPARE_VARIABLE]);
