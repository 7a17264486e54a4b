import { join } from "node:path";
import { Failure } from "../../../base/errors.ts";
import { replaceFile } from "../../../base/files.ts";
import { outputOf } from "../../children.ts";
import type { Connection } from "../x11/connection.ts";

const APPEND = 2;
/** Whatever layout is asked for, these rules give the mirrored one. */
const RULES = Object.entries({ keycodes: "evdev", types: "complete", compat: "complete", symbols: "mirror" })
  .map(([part, file]) => `! model = ${part}\n  * = ${file}\n`)
  .join("");

/**
 * Gives Weston the X server's keymap, lent keys included. Weston ignores that keymap: it compiles one from files
 * whenever the root window's layout names are written. So it gets files of its own, in `folder`, which are kept current.
 */
export class KeymapMirror {
  private symbols = "";

  constructor(
    private readonly x: Connection,
    readonly folder: string,
    private readonly env: Record<string, string>,
  ) {}

  /** Returns whether the keymap had changed. */
  async update(): Promise<boolean> {
    const { x } = this;
    await x.sync();
    const keymap = await outputOf(["xkbcomp", "-w", "0", "-xkb", this.env.DISPLAY ?? "", "-"], this.env);
    const symbols = /^xkb_symbols .*?^};/ms.exec(keymap)?.[0];
    if (!symbols) throw new Failure("backend", "xkbcomp could not read the keymap", "Run `glovebox check`.");
    if (symbols === this.symbols) return false;
    for (const rules of this.symbols ? [] : ["evdev", "base"])
      replaceFile(join(this.folder, "xkb/rules", rules), RULES);
    replaceFile(join(this.folder, "xkb/symbols/mirror"), symbols);
    this.symbols = symbols;
    x.client.ChangeProperty(
      APPEND,
      x.root,
      await x.atom("_XKB_RULES_NAMES"),
      await x.atom("STRING"),
      8,
      Buffer.alloc(0),
    );
    return true;
  }
}
