import { abortable, sleep, within } from "../../base/deadline.ts";
import { dropped } from "../../base/debug.ts";
import { Failure } from "../../base/errors.ts";
import { REMOTE_MS, SHUTDOWN_MS } from "../../base/timeouts.ts";
import { type Call, isFault, LinkClosed } from "../../protocol/link.ts";
import type { GuestApi, GuestParams, GuestReply } from "../../protocol/methods.ts";
import { PROTOCOL } from "../../protocol/supervisor.ts";
import type { RemoteDesktop } from "../../runtimes/runtime.ts";
import type { Guest, GuestServices } from "../guest.ts";
import { GuestLink, GuestSilent } from "../guest-link.ts";

const FIRST_PAUSE_MS = 100;
/** A cluster takes a moment to report the end of a guest whose link has just closed. */
const REPORT_MS = 2500;

export interface Attachment extends Omit<GuestParams<"attach">, "protocol"> {
  /** Runs on each new link, before any call uses it and before the guest is served. */
  prepare?(reply: GuestReply<"attach">): void;
  /** Runs once a new link is in use. */
  attached?(): void;
}

/**
 * A guest on another machine, which outlives its links. A link that drops is dialled again, for as long as the guest
 * may be there. A call that was under way fails, and is never sent again.
 */
export class RemoteGuest implements Guest {
  readonly gone: Promise<Failure | undefined>;
  readonly warnings: string[];
  /** Resolves when it is attached or found gone, and else after a short while. */
  readonly firstTry: Promise<unknown>;
  private readonly dismissed = new AbortController();
  private current: GuestLink | undefined;
  /** Resolves when there is a link again, or will be none. */
  private next = Promise.withResolvers<void>();
  private isGone = false;
  private hasAttached = false;
  /** Why the last try to attach failed. */
  private obstacle: Failure | undefined;

  constructor(
    private readonly desktop: RemoteDesktop,
    private readonly services: GuestServices,
    private readonly attachment: Attachment,
  ) {
    this.warnings = desktop.warnings;
    this.gone = this.stayAttached().finally(() => {
      this.isGone = true;
      this.next.resolve();
    });
    this.firstTry = within(REPORT_MS, this.next.promise).then(() => (this.isGone ? this.gone : undefined));
  }

  readonly call: Call<GuestApi> = (method, params, signal) =>
    this.send((link) => link.call(method, params, signal), signal);

  readonly callUnwatched: Call<GuestApi> = (method, params, signal) =>
    this.send((link) => link.callUnwatched(method, params, signal), signal);

  readonly notify: Guest["notify"] = (method, params) => this.current?.link.notify(method, params);

  async explain(cause: Failure): Promise<Failure> {
    const { message, fix } = (await this.gone) ?? cause;
    return new Failure("backend", `the instance ended as it started: ${message}`, fix);
  }

  async dismiss(): Promise<void> {
    const link = this.current?.link;
    this.dismissed.abort();
    // A guest that has stopped closes the link itself, once its apps have ended.
    if (link) await within(SHUTDOWN_MS.guestExit, link.closed);
    link?.close();
  }

  /** The link, once there is one. */
  private async reach(signal?: AbortSignal): Promise<GuestLink> {
    if (!this.current && !this.isGone) await abortable(within(REMOTE_MS.attach, this.next.promise), signal);
    if (this.isGone) throw new LinkClosed();
    if (this.current) return this.current;
    const { message = "it does not answer", fix = "Try again in a moment." } = this.obstacle ?? {};
    throw new Failure("backend", `the instance cannot be reached, so nothing was sent: ${message}`, fix);
  }

  private async send<Reply>(work: (link: GuestLink) => Promise<Reply>, signal?: AbortSignal): Promise<Reply> {
    // With a link at hand nothing is awaited first, so calls leave in the order in which they were made.
    const link = this.current ?? (await this.reach(signal));
    try {
      return await work(link);
    } catch (cause) {
      if (!(cause instanceof LinkClosed || cause instanceof GuestSilent)) throw cause;
      this.drop(link);
      await within(REPORT_MS, this.next.promise);
      if (this.isGone) throw new LinkClosed();
      throw new Failure(
        "backend",
        "the link to the instance dropped during this call, so how much of it was done is not known",
        "Nothing is sent twice, and the desktop is attached again. Look at the screen before you go on.",
      );
    }
  }

  private drop(link: GuestLink): void {
    link.link.close();
    if (this.current !== link) return;
    this.current = undefined;
    this.next = Promise.withResolvers();
  }

  private async stayAttached(): Promise<Failure | undefined> {
    const { signal } = this.dismissed;
    for (let pause = 0; !signal.aborted; ) {
      // Many supervisors lose their links at once, and must not all return at once.
      await sleep(pause * (0.5 + Math.random() / 2));
      const begun = performance.now();
      const outcome = await this.attach().catch((cause) => {
        this.obstacle = Failure.from(cause);
        return dropped("attaching to the guest")(cause);
      });
      const refusal = outcome instanceof GuestLink ? await this.use(outcome) : outcome;
      if (refusal) return refusal;
      if (signal.aborted) break;
      const ended = await this.whyEnded();
      if (ended) return ended;
      // A refusal of the very first link is no passing fault.
      if (!this.hasAttached && this.attachment.key && this.obstacle?.details.http_status === 403) return this.obstacle;
      // A guest that closes each link at once must not have the cluster's API asked ten times a second.
      const hasLasted = outcome && performance.now() - begun > REMOTE_MS.longestPause;
      pause = Math.min(REMOTE_MS.longestPause, Math.max(FIRST_PAUSE_MS, hasLasted ? 0 : pause * 2));
    }
    return undefined;
  }

  private whyEnded(): Promise<Failure | undefined> {
    return this.desktop.whyEnded().catch(dropped("asking whether the guest has ended"));
  }

  /** Resolves to a link, or to the guest's refusal. It throws where another try may work. */
  private async attach(): Promise<GuestLink | Failure> {
    const { pass, key, prepare } = this.attachment;
    const link = new GuestLink(await this.desktop.dial(), this.services);
    try {
      const asked = link.callUnwatched("attach", { protocol: PROTOCOL, pass, key: this.hasAttached ? undefined : key });
      const reply = await within(REMOTE_MS.attach, asked);
      if (!reply) throw new LinkClosed("its guest does not answer");
      prepare?.(reply);
      return link;
    } catch (cause) {
      link.link.close();
      if (cause instanceof LinkClosed) throw cause;
      return Failure.from(cause);
    }
  }

  /**
   * Resolves when the link has dropped, and to the reason where the guest broke the protocol. Its pings find a
   * link that died silently, and keep a quiet one open.
   */
  private async use(link: GuestLink): Promise<Failure | undefined> {
    if (this.dismissed.signal.aborted) return void link.link.close();
    if (this.hasAttached) this.services.log.append("glovebox: the link dropped, and the desktop is attached again\n");
    [this.current, this.obstacle, this.hasAttached] = [link, undefined, true];
    link.serve();
    this.next.resolve();
    this.attachment.attached?.();
    const ping = () => link.call("ping", {}).catch((cause) => dropped("pinging the guest")(cause) ?? this.drop(link));
    const timer = setInterval(ping, REMOTE_MS.ping);
    const reason = await link.link.closed;
    clearInterval(timer);
    this.drop(link);
    // The guest has given up its ends of them, and could not say so.
    this.services.tunnels.closeAll();
    return isFault(reason) ? reason : undefined;
  }
}
