import { sleep, until } from "../../base/deadline.ts";
import { dropped } from "../../base/debug.ts";
import { Failure } from "../../base/errors.ts";
import type { Clipboard } from "../display/clipboard.ts";
import type { Compositors } from "../display/wayland/compositors.ts";

/** From an app's handling of a key to its taking, or reading, the clipboard. */
const AFTER_KEY_MS = 200;
/**
 * How long a text stays for an app that cannot confirm a paste, such as a browser that is not driven. That it has read the
 * text proves nothing: Chromium does so before its page has got to the key.
 */
const LATE_READ_MS = 3000;

/** Whether the focused app has handled the keys so far. Only a driven page can confirm that it has acted on them too. */
export type Progress = "confirmed" | "handled" | "frozen";

/**
 * The clipboard while a person has control. An app reads it only when it gets to the paste key, which may be much later.
 * So each text stays until then, and later input waits behind it.
 */
export class PersonClipboard {
  /** The last text of the person's, and what it replaced. */
  private pasted: { text: string; before: string } | undefined;
  /** The clipboard's `changes` when the person's own last counted as the newer one. */
  private changesSeen = 0;
  private offered: string | undefined;
  private copyKeyPressed = false;
  /** A paste whose app may still ask for the text. */
  private unread: { at: number; handled: boolean } | undefined;

  constructor(
    private readonly clipboard: Clipboard,
    private readonly compositors: Compositors,
    private readonly progress: (signal: AbortSignal) => Promise<Progress>,
  ) {}

  noteCopyKey(): void {
    this.copyKeyPressed = true;
  }

  /** The person may have copied something on their own machine, so that is what they paste next. */
  async preferOwn(): Promise<void> {
    await this.collect();
    [this.changesSeen, this.copyKeyPressed] = [await this.clipboard.changes(), false];
  }

  /** `text` is on the person's own clipboard. It is pasted unless they have copied something inside since. */
  async paste(text: string, press: () => Promise<void>, signal: AbortSignal): Promise<void> {
    const isNew = text !== (this.offered ?? text);
    this.offered = text;
    // Once their own clipboard has been emptied, as a password manager does, its last text must not be pasted again.
    const isCleared = text === "" && this.pasted !== undefined && (await this.held()) === this.pasted.text;
    const isOwn = isCleared || (text !== "" && (isNew || !(await this.copiedInside(signal))));
    const before = isOwn ? ((await this.held()) ?? "") : text;
    if (text !== before) {
      await this.awaitLastRead(signal);
      this.pasted = { text, before: this.pasted?.before ?? before };
      await this.hold(text);
    }
    if (isOwn) await this.preferOwn();
    const [unread, { reads }] = [{ at: performance.now(), handled: false }, this.clipboard];
    this.unread = unread;
    await press();
    const progress = await this.requireProgress(signal);
    // A toolkit inserts the text when it arrives, which must be before the next key.
    if (await until(() => this.clipboard.reads > reads, { ms: AFTER_KEY_MS, every: 5, signal }))
      await this.requireProgress(signal);
    unread.handled = true;
    if (progress === "confirmed") this.unread = undefined;
  }

  /** Takes the person's text off the clipboard, since it may be a password. What they have copied inside stays. */
  async release(signal: AbortSignal): Promise<void> {
    // An app that has yet to act on a paste must not get the agent's text in its place.
    const isOwed = this.unread?.handled === false;
    if (!isOwed && this.pasted) await this.awaitLastRead(signal);
    const { pasted } = this;
    [this.pasted, this.unread, this.offered] = [undefined, undefined, undefined];
    if (pasted && ((await this.held()) ?? pasted.text) === pasted.text) await this.hold(isOwed ? "" : pasted.before);
    await this.preferOwn();
  }

  private async copiedInside(signal: AbortSignal): Promise<boolean> {
    const copied = () => this.collect().then(async () => (await this.clipboard.changes()) > this.changesSeen);
    const expected = this.copyKeyPressed;
    this.copyKeyPressed = false;
    if (expected) await this.requireProgress(signal);
    return (await until(copied, { ms: expected ? AFTER_KEY_MS : 0, signal })) ?? false;
  }

  private async awaitLastRead(signal: AbortSignal): Promise<void> {
    const { unread } = this;
    if (!unread) return;
    if (!unread.handled) await this.requireProgress(signal);
    await sleep(Math.max(0, unread.at + LATE_READ_MS - performance.now()), signal);
    this.unread = undefined;
  }

  private async requireProgress(signal: AbortSignal): Promise<Progress> {
    const progress = await this.progress(signal);
    if (progress !== "frozen") return progress;
    throw new Failure("backend", "the focused app is frozen, and has not got to the paste", "Wait until it responds.");
  }

  private async collect(): Promise<void> {
    await this.compositors.collect().catch(dropped("reading a Wayland app's clipboard"));
  }

  private async held(): Promise<string | undefined> {
    await this.collect();
    return (await this.clipboard.get().catch(dropped("reading the clipboard")))?.text;
  }

  private async hold(text: string): Promise<void> {
    await this.clipboard.set(text);
    await this.compositors.spread();
  }
}
