import { sleep } from "../../base/deadline.ts";
import { Failure } from "../../base/errors.ts";
import type { Chord } from "../../protocol/desktop.ts";
import { KEYSYM } from "../../protocol/keysyms.ts";
import type { Barrier } from "../display/barrier.ts";
import type { Windows } from "../display/windows.ts";
import { type Connection, replyTo } from "../display/x11/connection.ts";
import { CORE_KEYBOARD, type KeyboardDevices, keyboardDevices, releaseKey } from "../display/x11/devices.ts";
import { FIRST_KEYCODE, FIRST_SPARE, indexKeymap, type Key, planBatches, SPARE_COUNT } from "./keymap.ts";

const KEY_PRESS = 2;
const KEY_RELEASE = 3;
const CAPS_LOCK = 2;
const KEYS_PER_BARRIER = 100;
const APP_MS = 8000;

/** Presses keys by keysym, whatever the layout, through XTEST. */
export class Keyboard {
  private devices: KeyboardDevices | undefined;

  constructor(
    private readonly x: Connection,
    private readonly windows: Windows,
    private readonly barrier: Barrier,
    /** Resolves once those who keep a copy of the keymap have the current one. */
    private readonly keymapCopied: () => Promise<unknown>,
  ) {}

  /**
   * Presses each chord in turn. `pace` runs after every hundred, to wait for a page that lags behind its browser, and
   * where `pausesAt` says. A failure carries `sent`, the number of chords that were pressed.
   */
  async press(
    chords: Chord[],
    pace: (sent: number) => Promise<unknown>,
    signal: AbortSignal,
    holdMs = 0,
    pausesAt?: (at: number) => boolean,
  ): Promise<void> {
    const { keys, lent } = await this.keymap();
    const shift = keys.get(KEYSYM.Shift_L)?.keycode ?? 0;
    const restore = chords.flat().includes(KEYSYM.Caps_Lock) ? undefined : await this.clearLocks();
    let sent = 0;
    try {
      for (const batch of planBatches(chords, keys, lent)) {
        if (batch.spares) await this.remapSpares(batch.spares);
        await this.keymapCopied();
        // At each change of keymap or device the window manager lets go of its shortcuts, and then grabs them again.
        if (batch.chords.some((chord) => chord.length > 1)) await this.barrier.windowManager();
        for (const chord of batch.chords) {
          if (sent > 0 && (sent % KEYS_PER_BARRIER === 0 || pausesAt?.(sent)))
            await this.caughtUp().then(() => pace(sent));
          signal.throwIfAborted();
          const keycodes = keycodesOf(chord, shift);
          this.send(KEY_PRESS, keycodes);
          try {
            if (holdMs) await sleep(holdMs, signal);
          } finally {
            this.send(KEY_RELEASE, keycodes.toReversed());
            sent++;
          }
        }
      }
    } catch (cause) {
      throw Failure.from(cause).with({ sent });
    } finally {
      restore?.();
    }
  }

  /** Runs `work` with modifier keys held. */
  async holding(modifiers: Chord, work: () => Promise<void>): Promise<void> {
    if (modifiers.length === 0) return work();
    const { keys } = await this.keymap();
    const keycodes = modifiers.map((keysym) => keys.get(keysym)?.keycode ?? 0);
    if (keycodes.includes(0))
      throw new Failure("usage", "this layout lacks that modifier", "Use ctrl, shift, alt or super.");
    this.send(KEY_PRESS, keycodes);
    await work().finally(() => this.send(KEY_RELEASE, keycodes.toReversed()));
  }

  /** Lets go of keys whose release never came, as when a person leaves the display's window with Alt+Tab. */
  async releaseStuck(): Promise<void> {
    const bits = await this.x.ask("QueryKeymap");
    for (let keycode = FIRST_KEYCODE; keycode < 256; keycode++) {
      if (!((bits[keycode >> 3] ?? 0) & (1 << (keycode & 7)))) continue;
      await this.releaseOn("other", keycode);
      await this.releaseOn("xtest", keycode);
    }
  }

  private async caughtUp(): Promise<void> {
    if (await this.barrier.app(await this.windows.activeId(), APP_MS)) return;
    throw new Failure(
      "backend",
      `the focused app is frozen: it has read no input for ${APP_MS / 1000} s`,
      'Wait and look again, or end it with manage_window(action="kill").',
    );
  }

  private send(type: number, keycodes: number[]): void {
    for (const keycode of keycodes) this.x.extensions.xtest.FakeInput(type, keycode, 0, 0, 0, 0);
  }

  private async keymap(): Promise<{ keys: Map<number, Key>; lent: number[] }> {
    // The core keymap is that of the device used last. After a person's key it is theirs, and not the one XTEST gets.
    await this.useDevice("xtest");
    const rows = await this.x.ask("GetKeyboardMapping", FIRST_KEYCODE, 256 - FIRST_KEYCODE);
    const lent = rows.slice(FIRST_SPARE - FIRST_KEYCODE).map(([plain = 0, shifted]) => (plain === shifted ? plain : 0));
    return { keys: indexKeymap(rows), lent };
  }

  /** Maps the spare keycodes to these keysyms. */
  private async remapSpares(spares: number[]): Promise<void> {
    // An app decodes a key with the keymap as it is when it reads the event, so earlier keys must be read first.
    await this.caughtUp();
    const keysyms = Array.from({ length: SPARE_COUNT * 2 }, (_, index) => spares[index >> 1] ?? 0);
    this.x.client.ChangeKeyboardMapping(FIRST_SPARE, 2, keysyms);
    // Chromium reloads its keymap only when the keyboard device changes.
    await this.useDevice("other");
    await this.useDevice("xtest");
    await this.caughtUp();
  }

  /** Makes a device the current keyboard, by releasing a key that is not down: apps see no key event. */
  private useDevice(which: keyof KeyboardDevices): Promise<void> {
    return this.releaseOn(which, FIRST_KEYCODE);
  }

  private async releaseOn(which: keyof KeyboardDevices, keycode: number): Promise<void> {
    this.devices ??= await keyboardDevices(this.x);
    const device = this.devices[which];
    if (device !== undefined) releaseKey(this.x, device, keycode);
  }

  /** Turns Caps Lock off and selects the first layout. Returns what undoes that. */
  private async clearLocks(): Promise<(() => void) | undefined> {
    const { xkb } = this.x.extensions;
    const { lockedMods, lockedGroup } = await replyTo<{ lockedMods: number; lockedGroup: number }>((done) =>
      xkb.GetState(CORE_KEYBOARD, done),
    );
    if (!(lockedMods & CAPS_LOCK) && lockedGroup === 0) return undefined;
    const lock = (mods: number, group: number) =>
      xkb.LatchLockState(CORE_KEYBOARD, CAPS_LOCK, mods & CAPS_LOCK, true, group, 0, 0, false, 0);
    lock(0, 0);
    return () => lock(lockedMods, lockedGroup);
  }
}

const keycodesOf = (chord: Key[], shift: number): number[] => [
  ...new Set(chord.flatMap(({ keycode, shifted }) => (shifted ? [shift, keycode] : [keycode]))),
];
