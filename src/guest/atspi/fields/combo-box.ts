import { until } from "../../../base/deadline.ts";
import { noOption, notAField } from "../../../base/element-errors.ts";
import { quote } from "../../../base/errors.ts";
import { matchOptions } from "../../../base/partial-match.ts";
import { KEYS } from "../../input/keys.ts";
import type { AccessibilityBus, Ref } from "../bus.ts";
import { ROLE } from "../roles.ts";
import { readName, tidy } from "../text.ts";
import { type Accessible, descendants } from "../tree.ts";
import type { ListedNode, NativeField, NativeFieldKind } from "./kind.ts";

const MAX_OPTIONS = 40;
const OPEN_MS = 2000;

/** GTK 4's drop-down shows its choice in a label, in its button. */
const shownChoice = ({ children: [button] }: Accessible): string =>
  tidy(button?.role === ROLE.pushButton ? [...descendants(button)].find(({ role }) => role === ROLE.label)?.name : "");

/** A combo box's choice and options, which are in a child menu or list even while that is closed. */
async function readChoices(bus: AccessibilityBus, ref: Ref): Promise<{ value: string; options?: string[] }> {
  const [chosen, children = []] = await Promise.all([
    bus.call<Ref>(ref, "Selection.GetSelectedChild", "i", 0),
    bus.call<Ref[]>(ref, "Accessible.GetChildren"),
  ]);
  const childRoles = await Promise.all(
    children.slice(0, 5).map((child) => bus.call<number>(child, "Accessible.GetRole")),
  );
  const list = children[childRoles.findIndex((role) => role === ROLE.menu || role === ROLE.list)];
  const count = (list && (await bus.get<number>(list, "Accessible.ChildCount"))) ?? 0;
  const option = async (_: unknown, index: number) =>
    readName(bus, list && (await bus.call<Ref>(list, "Accessible.GetChildAtIndex", "i", index)));
  const options = (await Promise.all(Array.from({ length: Math.min(count, MAX_OPTIONS) }, option))).filter(Boolean);
  if (count > MAX_OPTIONS) options.push(`… ${count - MAX_OPTIONS} more`);
  return { value: await readName(bus, chosen), options: options.length ? options : undefined };
}

/** The item with this text, by the rule for options. Two with one text are a tie. */
function pick<Item>(items: Item[], textOf: (item: Item) => string, wanted: string): Item | undefined {
  const { matches } = matchOptions(items, wanted, textOf);
  return matches.length === 1 ? matches[0] : undefined;
}

/** Clicks it, and returns the items that have appeared. */
async function open(field: NativeField): Promise<ListedNode[]> {
  const before = new Set((await field.readApp()).map(({ key }) => key));
  await field.click();
  const appeared = async () => {
    const items = (await field.readApp(true)).filter(
      ({ key, type }) => !before.has(key) && (type === "item" || type === "text"),
    );
    return items.some((item) => item.node.visible) && items;
  };
  return (await until(appeared, { ms: OPEN_MS, every: 50, signal: field.signal })) ?? [];
}

export const comboBox: NativeFieldKind = {
  matches: ({ role }) => role === ROLE.comboBox,
  type: () => "select",

  async content(node, { bus }) {
    const { value, options } = await readChoices(bus, node.ref);
    return { value: value || shownChoice(node), options };
  },

  async fill(field, value) {
    const { options = [] } = field.element;
    const allListed = options.length > 0 && !options.at(-1)?.startsWith("… ");
    if (allListed && pick(options, String, value) === undefined) throw noOption(field.name, value, options);
    const items = await open(field);
    const item = pick(items, ({ label }) => label, value);
    if (!item) {
      await field.press(KEYS.Escape);
      if (items.length === 0) throw notAField(field.name);
      throw noOption(
        field.name,
        value,
        options.length ? options : items.slice(0, MAX_OPTIONS).map(({ label }) => label),
      );
    }
    await field.clickOther(item, `the option ${quote(item.label)}`);
    return { expected: item.label, read: async () => (await field.reread()).value };
  },
};
