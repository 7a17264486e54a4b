// A spreadsheet's window has hundreds of controls, and a lookup of a cell's address needs none of them. So it reads only
// the nodes that led to the sheet last time. Each is asked afresh: all that is kept is which objects they are.
import { Recent } from "../../../base/recent.ts";
import type { AccessibilityBus, Ref } from "../bus.ts";
import type { FormulaBar } from "../node.ts";
import { has } from "../roles.ts";
import { type Accessible, ancestors, descendants } from "../tree.ts";
import { formulaBarOf, scrollBarsOf } from "./sheet.ts";

const KEPT_WINDOWS = 16;

interface Path {
  /** The object paths of the sheet, its ancestors and its scroll bars. */
  objects: Set<string>;
  formulaBar: FormulaBar;
}

const sheetsIn = (tree: Accessible | undefined) =>
  (tree ? [...descendants(tree)] : []).filter(({ grid }) => grid?.isSheet);

export class SheetPaths {
  /** By layer. */
  private readonly paths = new Recent<Path | null>(KEPT_WINDOWS);

  constructor(private readonly bus: AccessibilityBus) {}

  /** Takes a window's whole tree. */
  note(layer: number, tree: Accessible): void {
    const [sheet, another] = sheetsIn(tree);
    if (!sheet) return;
    const objects = new Set([...ancestors(sheet), ...scrollBarsOf(sheet)].map(({ ref }) => ref[1]));
    this.paths.set(String(layer), another ? null : { objects, formulaBar: formulaBarOf(sheet) });
  }

  /** A window's tree with its sheet alone. Undefined where that or its formula bar is not as it was last seen. */
  async follow(layer: number, readOnly: (objects: Set<string>) => Promise<Accessible | undefined>) {
    const path = this.paths.get(String(layer));
    if (!path) return undefined;
    const [tree, hasBar] = await Promise.all([readOnly(path.objects), this.stillShows(path.formulaBar)]);
    const [sheet] = sheetsIn(tree);
    if (!sheet || !hasBar) return undefined;
    sheet.formulaBar = path.formulaBar;
    return tree;
  }

  private async stillShows({ nameBox, inputLine }: FormulaBar): Promise<boolean> {
    if (!nameBox || !inputLine) return false;
    const [states, paragraphs] = await Promise.all([
      this.bus.states(nameBox),
      this.bus.call<Ref[]>(inputLine, "Accessible.GetChildren"),
    ]);
    return has(states, "showing") && Boolean(paragraphs?.length);
  }
}
