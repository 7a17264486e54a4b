// Reads a combo box's options, and chooses one from its open list.
import { span } from "../../../base/content/cell-range.ts";
import { until } from "../../../base/deadline.ts";
import { noOption, notAField } from "../../../base/element-errors.ts";
import { Failure, quote } from "../../../base/errors.ts";
import type { Box } from "../../../base/geometry.ts";
import { matchOptions } from "../../../base/partial-match.ts";
import { KEYS } from "../../input/keys.ts";
import type { AccessibilityBus, Ref } from "../bus.ts";
import { ROLE, roles } from "../roles.ts";
import { readName } from "../text.ts";
import { ancestors } from "../tree.ts";
import type { ListedNode, NativeField } from "./kind.ts";

const MAX_LISTED = 40;
const MAX_SEARCHED = 3000;
const OPEN_MS = 3000;
/** For a list to work through a key for each option above the wanted one, and draw itself each time. */
const SCROLL_MS = 20_000;
const LISTS = roles("menu", "list", "table", "treeTable");
/** Swing has its list within these. */
const HOLDERS = roles("popupMenu", "scrollPane", "viewport");

/** A combo box's menu or list, which is its child even while it is closed. */
export async function listIn(bus: AccessibilityBus, ref: Ref): Promise<Ref | undefined> {
  const children = ((await bus.call<Ref[]>(ref, "Accessible.GetChildren")) ?? []).slice(0, 5);
  const found = await Promise.all(children.map((child) => bus.call<number>(child, "Accessible.GetRole")));
  const among = (wanted: Set<number>) => children[found.findIndex((role = 0) => wanted.has(role))];
  const holder = among(HOLDERS);
  return among(LISTS) ?? (holder && listIn(bus, holder));
}

/** Qt's list has a child for each column of the app's data, and shows one: the first, unless another has a width. */
async function columnsOf(bus: AccessibilityBus, list: Ref): Promise<{ columns: number; shown: number }> {
  const isList = (await bus.call<number>(list, "Accessible.GetRole")) === ROLE.list;
  const columns = (isList && (await bus.get<number>(list, "Table.NColumns"))) || 1;
  const widths = span(0, columns > 1 ? Math.min(columns, MAX_LISTED) - 1 : -1).map(async (index) => {
    const cell = await bus.call<Ref>(list, "Accessible.GetChildAtIndex", "i", index);
    return cell && (await bus.call<Box>(cell, "Component.GetExtents", "u", 0))?.[2];
  });
  return { columns, shown: Math.max(0, (await Promise.all(widths)).findIndex(Boolean)) };
}

/** The names of a list's first options, and how many it has. */
export async function namesIn(bus: AccessibilityBus, list: Ref, most = MAX_LISTED) {
  const [children = 0, { columns, shown }] = await Promise.all([
    bus.get<number>(list, "Accessible.ChildCount"),
    columnsOf(bus, list),
  ]);
  const count = Math.floor(children / columns);
  const name = async (_: unknown, row: number) =>
    readName(bus, await bus.call<Ref>(list, "Accessible.GetChildAtIndex", "i", row * columns + shown));
  return { count, names: (await Promise.all(Array.from({ length: Math.min(count, most) }, name))).filter(Boolean) };
}

/** Names as `options` has them. */
export function toOptions(names: string[], count = names.length): string[] {
  return count > MAX_LISTED ? [...names.slice(0, MAX_LISTED), `… ${count - MAX_LISTED} more`] : names;
}

/** The option with this text, by the rule for options. Two with one text are a tie. */
export function pick(options: string[], wanted: string, exact = false): string | undefined {
  const { matches, partial } = matchOptions(options, wanted, String);
  return matches.length === 1 && !(partial && exact) ? matches[0] : undefined;
}

/** Opens the list, and clicks an option in it. Resolves to that option. */
export async function choose(field: NativeField, value: string, open: () => Promise<unknown>): Promise<ListedNode> {
  const { bus, name, signal } = field;
  const before = new Set((await field.readApp()).map(({ key }) => key));
  const appeared = async (isEnough: (items: ListedNode[]) => boolean, ms = OPEN_MS) => {
    const look = async () => {
      const all = await field.readApp(true);
      const fresh = all.filter(({ key, type }) => !before.has(key) && (type === "item" || type === "text"));
      // What is scrolled away elsewhere in the window is new in this reading too.
      const list = fresh
        .filter(({ node }) => node.visible)
        .map(listAround)
        .find(Boolean);
      const items = list ? fresh.filter((item) => listAround(item) === list) : fresh;
      return items.some(({ node }) => node.visible) && isEnough(items) && { list, items };
    };
    return (await until(look, { ms, every: 50, signal })) ?? { list: undefined, items: [] };
  };
  await open();
  let { list, items } = await appeared(() => true);
  if (items.length === 0) {
    await field.press(KEYS.Escape);
    throw notAField(name);
  }
  const isWhole = !list || list.count <= list.children.length;
  const all = list && !isWhole ? (await namesIn(bus, list.ref, MAX_SEARCHED)).names : [];
  const names = all.length ? all : items.map(({ label }) => label);
  const wanted = pick(names, value, field.exact);
  const isWanted = ({ label, node }: ListedNode) => label === wanted && (isWhole || node.visible !== undefined);
  if (wanted !== undefined && !items.some(isWanted)) {
    // A long list's tree has only the rows in view, and every toolkit's list follows these keys.
    await field.press(KEYS.Home, ...Array.from({ length: names.indexOf(wanted) }, () => KEYS.Down));
    ({ items } = await appeared((now) => now.some(isWanted), SCROLL_MS));
  }
  const item = items.find(isWanted);
  if (!item) {
    await field.press(KEYS.Escape);
    if (wanted === undefined) throw noOption(name, value, toOptions(names));
    const error = `${name} has the option ${quote(wanted)}, but its list did not scroll there`;
    throw new Failure("refused", error, "Read the field, since the keys may have chosen another, and fill it again.");
  }
  await field.clickOther(item, `the option ${quote(item.label)}`);
  return item;
}

export const listAround = ({ node }: ListedNode) => ancestors(node.parent).find(({ role }) => LISTS.has(role));
