import type { XEvent } from "x11";
import { until } from "../../base/deadline.ts";
import { dropped } from "../../base/debug.ts";
import { Failure } from "../../base/errors.ts";
import { type Connection, eventMask, toNumbers } from "./x11/connection.ts";

/** Below the 256 KB that one request holds. More than this goes in pieces, by the ICCCM's INCR. */
const PIECE_BYTES = 200_000;
const MAX_READ_BYTES = 16 * 1024 * 1024;
const OWNER_MS = 3000;
const READER_MS = 10_000;
const NEW_VALUE = 0;
const DELETED = 1;
const OWNER_SET = 1;
const UTF8_TARGETS = ["UTF8_STRING", "text/plain;charset=utf-8", "text/plain", "TEXT"];

/** X.org gives each of its 256 clients the ids that share these high bits. */
const clientOf = (id: number) => id >>> 21;

function silentOwner(): never {
  throw new Failure(
    "backend",
    `the app that owns the clipboard is frozen: it has not answered for ${OWNER_MS / 1000} s`,
    'Wait and try again, or replace the content with clipboard(action="set").',
  );
}

/** The CLIPBOARD selection, as text. */
export class Clipboard {
  /** How often an app has been handed the text that `set` gave. */
  reads = 0;
  private changeCount = 0;
  private readonly window: number;
  private content = Buffer.alloc(0);

  constructor(private readonly x: Connection) {
    this.window = x.createWindow();
    x.atom("CLIPBOARD")
      .then((selection) => x.extensions.fixes.SelectSelectionInput(this.window, selection, OWNER_SET))
      .catch(dropped("following the clipboard's owner"));
    x.onEvent((event) => {
      // A reader that goes away in the middle needs no answer.
      if (event.name === "SelectionRequest") this.serve(event).catch(dropped("handing the clipboard to an app"));
      // Of the two events with this name, only that of XFixes has an owner. It has none when an app ends.
      if (event.name === "SelectionNotify" && event.owner) this.changeCount++;
    });
  }

  /** Rises whenever anything is copied or set. */
  async changes(): Promise<number> {
    await this.x.sync();
    return this.changeCount;
  }

  async set(text: string): Promise<void> {
    const selection = await this.x.atom("CLIPBOARD");
    await this.x.sync();
    this.content = Buffer.from(text);
    this.x.client.SetSelectionOwner(this.window, selection, 0);
    await this.x.sync();
  }

  /** What a window's app has selected. Undefined where the last selection on the screen is not that app's. */
  async selectionOf(window: number): Promise<{ text: string; cut: boolean } | undefined> {
    const primary = await this.x.atom("PRIMARY");
    const isOwner = async () => clientOf(await this.x.ask("GetSelectionOwner", primary)) === clientOf(window);
    return (await until(isOwner, { ms: OWNER_MS, every: 5 })) && this.get("PRIMARY");
  }

  async get(from: "CLIPBOARD" | "PRIMARY" = "CLIPBOARD"): Promise<{ text: string; cut: boolean }> {
    const owner = await this.x.ask("GetSelectionOwner", await this.x.atom(from));
    if (owner === this.window) return { text: this.content.toString(), cut: false };
    const offered = owner ? await this.convert(from, "TARGETS") : undefined;
    for (const target of owner ? [...UTF8_TARGETS.slice(0, 2), "STRING"] : []) {
      // Some owners answer any target with what they hold, an image too.
      if (offered && !toNumbers(offered).includes(await this.x.atom(target))) continue;
      const bytes = await this.convert(from, target);
      if (!bytes) continue;
      const text = bytes.toString(target === "STRING" ? "latin1" : "utf8", 0, MAX_READ_BYTES);
      return { text, cut: bytes.length > MAX_READ_BYTES };
    }
    return { text: "", cut: false };
  }

  private async convert(from: string, target: string): Promise<Buffer | undefined> {
    const { x } = this;
    const [selection, type, property, incr] = await Promise.all([
      x.atom(from),
      x.atom(target),
      x.atom("GLOVEBOX_SELECTION"),
      x.atom("INCR"),
    ]);
    // A window for each read, so that a late answer to an earlier one is not taken for this one's.
    const window = x.createWindow();
    const take = () => x.ask("GetProperty", 1, window, property, 0, 0, MAX_READ_BYTES / 4 + 1);
    const nextPiece = () =>
      x.nextEvent(
        (event) => event.name === "PropertyNotify" && event.wid === window && event.state === NEW_VALUE,
        OWNER_MS,
      );
    try {
      const answer = x.nextEvent((event) => event.name === "SelectionNotify" && event.requestor === window, OWNER_MS);
      x.client.ConvertSelection(window, selection, type, property, 0);
      if (!((await answer) ?? silentOwner()).property) return undefined;
      let arrived = nextPiece();
      const first = await take();
      if (first.type !== incr) return first.data;
      const pieces: Buffer[] = [];
      for (let size = 0; size <= MAX_READ_BYTES; ) {
        (await arrived) ?? silentOwner();
        arrived = nextPiece();
        const { data } = await take();
        if (data.length === 0) break;
        pieces.push(data);
        size += data.length;
      }
      return Buffer.concat(pieces);
    } finally {
      x.client.DestroyWindow(window);
    }
  }

  private async serve({ requestor, selection, target, time, property: named }: XEvent): Promise<void> {
    const { x, content } = this;
    const property = named || target;
    const notify = (property: number) =>
      x.client.SendEvent(requestor, 0, 0, { name: "SelectionNotify", time, requestor, selection, target, property });
    const name = await x.ask("GetAtomName", target);
    if (name === "TARGETS") {
      const targets = await Promise.all(["TARGETS", ...UTF8_TARGETS, "STRING"].map((one) => x.atom(one)));
      x.client.ChangeProperty(0, requestor, property, await x.atom("ATOM"), 32, targets);
      return notify(property);
    }
    if (name !== "STRING" && !UTF8_TARGETS.includes(name)) return notify(0);
    const bytes = name === "STRING" ? Buffer.from(String(content).replace(/[^\0-\xff]/gu, "?"), "latin1") : content;
    const type = name === "TEXT" ? await x.atom("UTF8_STRING") : target;
    if (bytes.length <= PIECE_BYTES) {
      x.client.ChangeProperty(0, requestor, property, type, 8, bytes);
      this.reads++;
      return notify(property);
    }
    const incr = await x.atom("INCR");
    x.client.ChangeWindowAttributes(requestor, { eventMask: eventMask.PropertyChange });
    x.client.ChangeProperty(0, requestor, property, incr, 32, [bytes.length]);
    notify(property);
    const taken = ({ name, wid, atom, state }: XEvent) =>
      name === "PropertyNotify" && wid === requestor && atom === property && state === DELETED;
    for (let offset = 0; await x.nextEvent(taken, READER_MS); offset += PIECE_BYTES) {
      x.client.ChangeProperty(0, requestor, property, type, 8, bytes.subarray(offset, offset + PIECE_BYTES));
      if (offset >= bytes.length) break;
    }
    this.reads++;
  }
}
