import { within } from "../../../../base/deadline.ts";
import { dropped } from "../../../../base/debug.ts";
import type { Connection } from "../connection.ts";

/** `page` is the tab's own, and `frame` that of a frame in another process. */
export type SessionKind = "page" | "frame" | "worker";

export interface Session {
  readonly id: string;
  readonly kind: SessionKind;
  readonly attachedAt: number;
  readonly send: Connection["send"];
}

/** A busy frame or worker gets a command late, and is not waited for beyond this. */
const OTHERS_MS = 1000;

/** A tab's DevTools sessions. A setting holds only in those that it was sent to. */
export class Sessions {
  private readonly open = new Map<string, Session>();

  constructor(private readonly connection: Connection) {}

  add(id: string, kind: SessionKind): Session {
    const send: Connection["send"] = (method, params, options) =>
      this.connection.send(method, params, { sessionId: id, ...options });
    const session = { id, kind, send, attachedAt: Date.now() };
    this.open.set(id, session);
    return session;
  }

  get(id: string): Session | undefined {
    return this.open.get(id);
  }

  delete(id: string): void {
    this.open.delete(id);
  }

  /** Rejects only where the tab's own session does: frames and workers come and go. */
  async each(doing: string, work: (session: Session) => Promise<unknown>): Promise<void> {
    const inOne = (session: Session) =>
      session.kind === "page" ? work(session) : within(OTHERS_MS, work(session).catch(dropped(doing)));
    await Promise.all([...this.open.values()].map(inOne));
  }
}
