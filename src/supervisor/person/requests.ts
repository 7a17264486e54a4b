import { randomUUID } from "node:crypto";
import { abortable, within } from "../../base/deadline.ts";
import type { Answer } from "../../protocol/viewing.ts";

/** So that an agent in a loop cannot fill the desktop. */
const BETWEEN_NOTIFICATIONS_MS = 10_000;
const MAX_DROPPED = 100;

interface Request {
  /** Random, so that none comes again under a pod's new supervisor. */
  id: string;
  reason: string;
  dropped: string[];
  answer?: Answer;
  answered: PromiseWithResolvers<void>;
  waiters: number;
}

/** What an agent has asked of its person. It stands between calls, and so does an answer that no call has heard yet. */
export class PersonRequests {
  readonly listeners = new Set<() => void>();
  private request: Request | undefined;
  private notifiedAt = Number.NEGATIVE_INFINITY;

  /** A request that has no answer yet. */
  get standing(): Pick<Request, "id" | "reason"> | undefined {
    return this.request?.answer ? undefined : this.request;
  }

  /**
   * The same reason again continues a request. Another takes its place, and a call that still waits for the old one gets no
   * answer. Returns whether the person should be notified.
   */
  ask(reason: string): boolean {
    const { request } = this;
    if (request?.reason === reason) return false;
    const dropped = request && !request.answer ? request.dropped : [];
    this.request = { id: randomUUID(), reason, dropped, answered: Promise.withResolvers(), waiters: 0 };
    this.changed();
    if (performance.now() - this.notifiedAt < BETWEEN_NOTIFICATIONS_MS) return false;
    this.notifiedAt = performance.now();
    return true;
  }

  /** Without an answer where `ms` have passed. */
  async wait(ms: number, signal: AbortSignal): Promise<{ answer?: Answer; dropped: string[] }> {
    const { request } = this;
    if (!request) return { dropped: [] };
    request.waiters++;
    await within(ms, abortable(request.answered.promise, signal)).finally(() => request.waiters--);
    if (request.answer && this.request === request) this.request = undefined;
    return { answer: request.answer, dropped: request.dropped };
  }

  /** Returns whether the request with this id still stood. */
  answer(id: string | undefined, answer: Answer): boolean {
    if (!this.request || this.request.answer || this.request.id !== id) return false;
    this.request.answer = answer;
    this.request.answered.resolve();
    this.changed();
    return true;
  }

  noteDropped(name: string): void {
    if (this.request && this.request.dropped.length < MAX_DROPPED) this.request.dropped.push(name);
  }

  /** An agent that acts again has stopped waiting. */
  withdraw(): void {
    if (!this.request || this.request.waiters > 0) return;
    this.request = undefined;
    this.changed();
  }

  private changed(): void {
    for (const listener of this.listeners) listener();
  }
}
