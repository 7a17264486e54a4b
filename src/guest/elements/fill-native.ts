import { until } from "../../base/deadline.ts";
import { cannotUncheck, lostFocus, noOption, notAField, notFocused, readOnly } from "../../base/element-errors.ts";
import { quote } from "../../base/errors.ts";
import { requireOneLine, wantedNumber, wantedState } from "../../base/field-values.ts";
import { readText } from "../atspi/describe.ts";
import type { NativeElement } from "../atspi/native-windows.ts";
import { has, ROLE } from "../atspi/roles.ts";
import type { Actor } from "./actor.ts";
import { KEYS } from "./keys.ts";
import type { NativeTarget } from "./native-target.ts";
import type { FillOutcome } from "./target.ts";

const READ_BACK = { ms: 400, every: 20 };
const OPEN_MS = 2000;

/** What the field should hold, and how to read it. Without `read` it cannot be read. */
interface Setting {
  expected: string;
  read?(): Promise<string | undefined>;
  same?(value: string): boolean;
  /** It can be read, but the screen does not show it. */
  secret?: boolean;
}

async function stateOf({ bus }: NativeTarget, { node }: NativeElement): Promise<number> {
  return (await bus.call<number[]>(node.ref, "Accessible.GetState"))?.[0] ?? 0;
}

const hasFocus = (target: NativeTarget, element: NativeElement) =>
  until(async () => has(await stateOf(target, element), "focused"), { ...READ_BACK, ms: 1000 });

async function typeInto(actor: Actor, target: NativeTarget, element: NativeElement, value: string): Promise<Setting> {
  const { ref, role, states } = element.node;
  if (!has(states, "editable") && role !== ROLE.spinButton && role !== ROLE.password) throw readOnly(target.name);
  if (!has(states, "multiLine")) requireOneLine(target.name, value);
  // A second click on a field could hit a spin button's arrow, or start a rename.
  if (has(states, "focused") && (await actor.isActive(element.layer))) await target.locate();
  else await actor.click(target);
  if (!(await hasFocus(target, element))) throw notFocused(target.name);
  await actor.press([KEYS.SelectAll]);
  await actor.type(value);
  // A spin button takes its text as its value only when it is left.
  if (role === ROLE.spinButton) await actor.press([KEYS.Tab]);
  const read = () => readText(target.bus, ref);
  const masked = role === ROLE.password || (/^[•●*]+$/.test((await read()) ?? "") && !/^[•●*]+$/.test(value));
  const same = (text: string) =>
    role === ROLE.spinButton && Number.parseFloat(text.replace(/^[^\d-]+/, "")) === Number(value);
  if (masked) return { expected: value };
  const listed = await until(async () => (await target.find()).element.value !== undefined, READ_BACK).catch(
    () => false,
  );
  return { expected: value, read, same, secret: !listed };
}

async function toggle(actor: Actor, target: NativeTarget, element: NativeElement, value: string): Promise<Setting> {
  const expected = String(wantedState(target.name, value));
  const read = async () => {
    const bits = await stateOf(target, element);
    return String(has(bits, "checked") || (element.node.role === ROLE.toggleButton && has(bits, "pressed")));
  };
  if ((await read()) !== expected) {
    if (element.type === "radio" && expected === "false") throw cannotUncheck(target.name);
    await actor.click(target);
  }
  return { expected, read };
}

async function choose(
  actor: Actor,
  target: NativeTarget,
  { options = [] }: NativeElement,
  value: string,
): Promise<Setting> {
  const pick = <Item>(items: Item[], textOf: (item: Item) => string) => {
    const partial = items.filter((item) => textOf(item).toLowerCase().includes(value.toLowerCase()));
    return (
      items.find((item) => textOf(item) === value) ??
      partial.find((item) => textOf(item).length === value.length) ??
      (partial.length === 1 ? partial[0] : undefined)
    );
  };
  const complete = options.length > 0 && !options.at(-1)?.startsWith("… ");
  if (complete && pick(options, String) === undefined) throw noOption(target.name, value, options);
  const before = new Set((await target.readApp()).elements.map(({ key }) => key));
  await actor.click(target);
  const listed = async () => {
    const items = (await target.readApp(true)).elements.filter(
      ({ key, type }) => !before.has(key) && (type === "item" || type === "text"),
    );
    return items.some((item) => item.node.visible) && items;
  };
  const items = (await until(listed, { ms: OPEN_MS, every: 50, signal: actor.signal })) ?? [];
  const item = pick(items, ({ label }) => label);
  if (!item) {
    await actor.press([KEYS.Escape]);
    if (items.length === 0) throw notAField(target.name);
    throw noOption(target.name, value, options.length ? options : items.slice(0, 40).map(({ label }) => label));
  }
  await actor.click(target.sibling(item.key, `the option ${quote(item.label)}`));
  return {
    expected: item.label,
    read: async () => (await target.find()).element.value,
  };
}

async function slide(_: Actor, target: NativeTarget, { node }: NativeElement, value: string): Promise<Setting> {
  const wanted = wantedNumber(target.name, value);
  await target.locate();
  await target.bus.setValue(node.ref, wanted);
  const read = async () => String(Number((await target.bus.get<number>(node.ref, "Value.CurrentValue"))?.toFixed(6)));
  return { expected: String(wanted), read };
}

export async function fillNative(actor: Actor, target: NativeTarget, value: string): Promise<FillOutcome> {
  const { element } = await target.find();
  const ways = { input: typeInto, checkbox: toggle, radio: toggle, select: choose, slider: slide };
  const way = element.node.role === ROLE.toggleButton ? toggle : ways[element.type as keyof typeof ways];
  if (!way) throw notAField(target.name);
  const { expected, read, same, secret } = await way(actor, target, element, value);
  const label = element.naming ? undefined : element.label;
  const holds = async () => {
    const text = await read?.();
    return text === expected || (text !== undefined && same?.(text));
  };
  const verified = read && (await until(holds, { ...READ_BACK, ms: 1000 }));
  const now = await read?.();
  const submit = async () => {
    if (element.node.role === ROLE.spinButton) await actor.press([KEYS.ShiftTab]);
    if (!(await hasFocus(target, element)) || !(await actor.isActive(element.layer))) throw lostFocus();
    await actor.press([KEYS.Return]);
  };
  return { label, verified: verified ?? (now === undefined ? null : false), value: secret ? undefined : now, submit };
}
