// A `<select>` of a web page that is read through its tree, as Chromium's print preview is.
import { until } from "../../../base/deadline.ts";
import { disabled, noOption, notAField } from "../../../base/element-errors.ts";
import { quote } from "../../../base/errors.ts";
import { KEYS } from "../../input/keys.ts";
import type { AccessibilityBus, Ref } from "../bus.ts";
import { isInWebPage } from "../loose-text.ts";
import { has, ROLE } from "../roles.ts";
import { readName } from "../text.ts";
import { comboBox } from "./combo-box.ts";
import type { NativeField, NativeFieldKind } from "./kind.ts";
import { pick, toOptions } from "./options.ts";

const MAX_OPTIONS = 300;
const ANSWER = { ms: 5000, every: 20 };

interface Select {
  items: Ref[];
  names: string[];
  chosen: number;
}

/** Undefined for a combo box that is no `<select>`, or has its options in groups. */
async function readSelect(bus: AccessibilityBus, ref: Ref): Promise<Select | undefined> {
  const [{ tag, posinset, setsize } = {}, [menu] = []] = await Promise.all([
    bus.call<Record<string, string>>(ref, "Accessible.GetAttributes"),
    bus.call<Ref[]>(ref, "Accessible.GetChildren"),
  ]);
  if (tag !== "select" || !menu || Number(setsize) > MAX_OPTIONS) return undefined;
  const items = (await bus.call<Ref[]>(menu, "Accessible.GetChildren")) ?? [];
  if (items.length !== Number(setsize)) return undefined;
  // The options of one that was once disabled stay so in the tree, and none is marked as selected. Its own place is right.
  return { items, names: await Promise.all(items.map((item) => readName(bus, item))), chosen: Number(posinset) - 1 };
}

/** In Firefox, only its list tells its choice. */
async function chosenInList(bus: AccessibilityBus, ref: Ref): Promise<string> {
  const [list] = (await bus.call<Ref[]>(ref, "Accessible.GetChildren")) ?? [];
  return readName(bus, list && (await bus.call<Ref>(list, "Selection.GetSelectedChild", "i", 0)));
}

/**
 * Steps through the open list to an option. Resolves to the place that is highlighted then: a later one where the keys
 * pass over it, as they do over a disabled option, and an earlier one where the list ends or stops answering.
 */
async function highlight(field: NativeField, { items }: Select, wanted: number): Promise<number> {
  let at = -1;
  const moves = async () => {
    const states = await Promise.all(items.map((item) => field.bus.states(item)));
    const now = states.findIndex((bits) => has(bits, "focused"));
    if (now < 0 || now === at) return false;
    at = now;
    return true;
  };
  if (!(await until(moves, ANSWER))) return at;
  for (let key = at > wanted ? KEYS.Home : KEYS.Down; at !== wanted; key = KEYS.Down) {
    await field.press(key);
    if (!(await until(moves, ANSWER)) || at > wanted) break;
  }
  return at;
}

export const webSelect: NativeFieldKind = {
  matches: (node) => node.role === ROLE.comboBox && !has(node.states, "editable") && isInWebPage(node),
  type: () => "select",

  async content(node, reader) {
    const select = await readSelect(reader.bus, node.ref);
    if (!select) {
      const [content, chosen] = await Promise.all([
        comboBox.content?.(node, reader),
        chosenInList(reader.bus, node.ref),
      ]);
      return { ...content, value: chosen || content?.value };
    }
    const { names, chosen } = select;
    return { value: names[chosen], options: toOptions(names) };
  },

  async fill(field, value) {
    const select = await readSelect(field.bus, field.element.node.ref);
    if (!select) return comboBox.fill(field, value);
    const expected = pick(select.names, value, field.exact);
    if (expected === undefined) throw noOption(field.name, value, field.element.options ?? []);
    const setting = { expected, read: async () => (await field.reread()).value };
    const wanted = select.names.indexOf(expected);
    if (wanted === select.chosen) return setting;
    await field.click();
    if (!(await until(async () => has(await field.states(), "expanded"), ANSWER))) throw notAField(field.name);
    const reached = await highlight(field, select, wanted);
    // The list keeps what is highlighted however it is closed.
    const isRestored = reached !== wanted && (await highlight(field, select, select.chosen)) === select.chosen;
    await field.press(KEYS.Return);
    // Where the tree only lagged behind the keys, reading it back tells what it holds.
    if (reached > wanted && isRestored) throw disabled(`the option ${quote(expected)}`);
    return setting;
  },
};
