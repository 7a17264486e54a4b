import { noOption } from "../../../base/element-errors.ts";
import type { AccessibilityBus, Ref } from "../bus.ts";
import { has, ROLE } from "../roles.ts";
import { readName, tidy } from "../text.ts";
import { type Accessible, descendants } from "../tree.ts";
import type { NativeFieldKind } from "./kind.ts";
import { choose, listAround, listIn, namesIn, pick, toOptions } from "./options.ts";

/** GTK 4's drop-down shows its choice in a label, in its button. */
const shownChoice = ({ children: [button] }: Accessible): string =>
  tidy(button?.role === ROLE.pushButton ? [...descendants(button)].find(({ role }) => role === ROLE.label)?.name : "");

const selectedIn = async (bus: AccessibilityBus, ref: Ref): Promise<string> =>
  readName(bus, await bus.call<Ref>(ref, "Selection.GetSelectedChild", "i", 0));

/** The entry of a combo box that can be typed into. */
export const entryOf = (combo: Accessible): Accessible | undefined =>
  descendants(combo).find(({ role, states }) => (role === ROLE.text || role === ROLE.entry) && has(states, "editable"));

export const comboBox: NativeFieldKind = {
  matches: ({ role }) => role === ROLE.comboBox,
  type: () => "select",

  async content(node, { bus, text }) {
    const entry = entryOf(node);
    const [chosen, list] = await Promise.all([entry ? text(entry) : selectedIn(bus, node.ref), listIn(bus, node.ref)]);
    const { names = [], count = 0 } = list ? await namesIn(bus, list) : {};
    const options = names.length ? toOptions(names, count) : undefined;
    const told = chosen || shownChoice(node);
    if (told || entry) return { value: told, options };
    // Qt names a combo box by its choice, if it has one.
    const name = tidy(node.name);
    if (name && (!list || names.includes(name) || count > names.length)) return { value: name, options };
    return list ? { value: "", options } : { draws: "value" };
  },

  async fill(field, value) {
    const { options = [], draws } = field.element;
    const allListed = options.length > 0 && !options.at(-1)?.startsWith("… ");
    if (allListed && pick(options, value, field.exact) === undefined) throw noOption(field.name, value, options);
    const item = await choose(field, value, () => field.click());
    const list = listAround(item);
    // Where the box does not tell its choice, its list still does once it has closed.
    const readList = async () => {
      const isOpen = (await field.readApp()).some(({ key }) => key === item.key);
      return isOpen ? "" : (list && (await selectedIn(field.bus, list.ref))) || undefined;
    };
    return { expected: item.label, read: async () => (await field.reread()).value ?? (draws && readList()) };
  },
};
