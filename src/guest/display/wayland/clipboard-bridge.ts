import { spawn } from "node:child_process";
import { dropped } from "../../../base/debug.ts";
import { Failure } from "../../../base/errors.ts";
import { requireProgram } from "../../children.ts";
import type { Clipboard } from "../clipboard.ts";

const ANSWER_MS = 5000;
const MAX_BYTES = 16 * 1024 * 1024;

/** Carries text between the display's clipboard and one compositor's, through wl-copy and wl-paste. */
export class ClipboardBridge {
  /** What both held when they last agreed. */
  private shared: string | undefined = "";

  constructor(
    private readonly clipboard: Clipboard,
    private readonly env: Record<string, string>,
    /** Readies the compositor for a window that takes the focus. */
    private readonly ready: () => Promise<unknown>,
    /** Resolves once the processes of a session, the compositor and its app have all come to rest. */
    private readonly rested: (session: number) => Promise<unknown>,
  ) {}

  /** Makes the display's content count as the newer one, even if it reads the same as before. */
  outdate(): void {
    this.shared = undefined;
  }

  /** Gives the compositor what was copied outside it. */
  async push(): Promise<void> {
    const held = await this.clipboard.get().catch(dropped("reading the clipboard"));
    if (!held || held.text === this.shared) return;
    await this.run(["wl-copy", "--type", "text/plain;charset=utf-8"], held.text);
    this.shared = held.text;
  }

  /** Takes what was copied inside the compositor, unless something was copied outside since. */
  async pull(): Promise<void> {
    const held = await this.clipboard.get().catch(dropped("reading the clipboard"));
    if (held?.text !== this.shared) return;
    const text = await this.run(["wl-paste", "--no-newline", "--type", "text"]);
    if (text === undefined || text === this.shared) return;
    await this.clipboard.set(text);
    this.shared = text;
  }

  /** Undefined where there is no text to paste. */
  private async run([name = "", ...args]: string[], input?: string): Promise<string | undefined> {
    const pasting = input === undefined;
    await this.ready();
    // wl-copy leaves a process behind to serve the text, which would hold an output pipe open.
    const child = spawn(requireProgram(name), args, {
      env: this.env,
      detached: true,
      stdio: pasting ? ["ignore", "pipe", "ignore"] : ["pipe", "ignore", "ignore"],
    });
    child.stdin?.on("error", dropped("writing to wl-copy")).end(input);
    const pieces: Buffer[] = [];
    let size = 0;
    child.stdout?.on("data", (piece: Buffer) => {
      if (size < MAX_BYTES) pieces.push(piece);
      size += piece.length;
    });
    const text = await new Promise<string | undefined>((resolve, reject) => {
      const fail = () => {
        child.kill("SIGKILL");
        const fix = 'Wait and try again, or replace the content with clipboard(action="set").';
        reject(new Failure("backend", "the Wayland app's clipboard is frozen, or its compositor has gone", fix));
      };
      const timer = setTimeout(fail, ANSWER_MS);
      child.on("error", fail).on("close", (code) => {
        clearTimeout(timer);
        if (code === 0) resolve(Buffer.concat(pieces).toString());
        else if (pasting) resolve(undefined);
        else fail();
      });
    });
    // Either program takes the focus with a window of its own, and keys are lost until the app has it back.
    await this.rested(child.pid ?? 0);
    return text;
  }
}
