import { abortable, within } from "../base/deadline.ts";
import { Failure } from "../base/errors.ts";
import { FROZEN_MS } from "../base/timeouts.ts";

const CHECK_EVERY_MS = 500;
/** A shorter wait is usual where clients share an instance, and is not worth telling of. */
const TELL_EVERY_MS = 1500;

/** A client that has the input, or waits for it. */
export interface InputClient {
  name: string;
  /** Takes up to `FROZEN_MS.client` to tell. */
  isSuspended(): Promise<boolean>;
  /** Stops its call, which ends its turn. */
  evict(reason: Failure): void;
  /** Tells it who holds the input that it waits for, and with no name that the wait is over. */
  waitsFor(name: string | undefined): void;
}

/** Hands an instance's input to one caller at a time, in order of arrival. */
export class InputQueue {
  private last: Promise<unknown> = Promise.resolve();
  private holder: InputClient | undefined;

  /** The name of the client whose turn it is. */
  get heldBy(): string | undefined {
    return this.holder?.name;
  }

  /**
   * Resolves when the turn begins, to warnings about suspended clients that lost theirs meanwhile. It ends, or is
   * given up, when `ended` resolves. A person is no `client`, and keeps the input for as long as they like.
   */
  async turn(ended: Promise<unknown>, client?: InputClient, signal?: AbortSignal): Promise<string[]> {
    const begun = this.last.then(() => {
      this.holder = client;
      return true;
    });
    this.last = Promise.all([begun, ended]).then(() => {
      this.holder = undefined;
    });
    const warnings = new Set<string>();
    let told: string | undefined;
    const tell = (name: string | undefined) => {
      if (name !== told) client?.waitsFor(name);
      told = name;
    };
    // On a timer of its own, since asking a silent holder takes seconds.
    const telling = setInterval(() => tell(this.heldBy), TELL_EVERY_MS);
    try {
      while (!(await within(CHECK_EVERY_MS, abortable(begun, signal)))) {
        const { holder } = this;
        const checked = Promise.race([begun.then(() => false), holder?.isSuspended()]);
        if (!holder || !(await abortable(checked, signal)) || this.holder !== holder) continue;
        holder.evict(evicted());
        warnings.add(`The input was held by ${holder.name}, which is suspended. Its call was stopped part of the way.`);
      }
    } catch (cause) {
      const name = this.heldBy;
      if (!name || this.holder === client) throw cause;
      const fix = "Try again when its call has ended, or use another instance.";
      throw new Failure("refused", `${name} holds the input, so nothing was done`, fix, { held_by: name });
    } finally {
      clearInterval(telling);
      tell(undefined);
    }
    return [...warnings];
  }
}

const evicted = () =>
  new Failure(
    "refused",
    `this client did not answer for ${FROZEN_MS.client / 1000} s while another waited for the input, so the rest was not done`,
    "Look at the screen before you go on.",
  );
