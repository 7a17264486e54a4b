// Fills a field of an accessibility tree. Its kind (atspi/fields/) decides what to do.

import { until } from "../../base/deadline.ts";
import { lostFocus, notAField } from "../../base/element-errors.ts";
import type { Filling } from "../../protocol/desktop.ts";
import type { NativeField } from "../atspi/fields/kind.ts";
import { nativeKindOf } from "../atspi/fields/kinds.ts";
import type { NativeElement } from "../atspi/native-windows.ts";
import { has } from "../atspi/roles.ts";
import { KEYS } from "../input/keys.ts";
import type { Actor } from "./actor.ts";
import type { NativeTarget } from "./native-target.ts";
import { typeSecret } from "./secrets.ts";
import type { FillOutcome } from "./target.ts";

/** How long a field may take to get the focus, or to show what it was given. */
const READ_BACK = { ms: 1000 };

function fieldOf(actor: Actor, target: NativeTarget, element: NativeElement): NativeField {
  const { name, bus } = target;
  const states = () => bus.states(element.node.ref);
  return {
    name,
    element,
    bus,
    signal: actor.signal,
    states,
    reread: async () => (await target.find()).element,
    readApp: async (beyond) => (await target.readApp(beyond)).elements,
    takesFocus: async () => (await until(async () => has(await states(), "focused"), READ_BACK)) ?? false,
    isInActiveWindow: () => actor.isActive(element.layer),
    reveal: () => target.locate(),
    click: () => actor.click(target),
    clickOther: ({ key }, otherName) => actor.click(target.sibling(key, otherName)),
    press: (...chords) => actor.press(chords),
    type: (text) => actor.type(text),
  };
}

/** Moves the focus on, if the field has it. Resolves to whether it did. */
async function leave(actor: Actor, field: NativeField): Promise<boolean> {
  const states = await field.states();
  if (!has(states, "focused")) return false;
  if (has(states, "multiLine")) {
    actor.warnings.push("It was not left, since Tab would be typed into it. Click another element to leave it.");
    return false;
  }
  await field.press(KEYS.Tab);
  return true;
}

export async function fillNative(actor: Actor, target: NativeTarget, filling: Filling): Promise<FillOutcome> {
  const { element } = await target.find();
  const kind = nativeKindOf(element.node);
  if (!kind) throw notAField(target.name);
  const { value, commit, exact } = filling;
  const field = { ...fieldOf(actor, target, element), exact };
  const hasFocus = async () => has(await field.states(), "focused") && (await field.isInActiveWindow());
  if (filling.secret !== undefined) field.type = (text) => typeSecret(actor, target.name, text, hasFocus);
  const { expected, read, means, secret, refocus, submit } = await kind.fill(field, value);
  const left = commit && !refocus && (await leave(actor, field));
  const holds = async () => {
    const text = await read?.();
    return text === expected || (text !== undefined && means?.(text));
  };
  const verified = read && (await until(holds, READ_BACK));
  const now = await read?.();
  return {
    label: element.naming ? undefined : element.label,
    verified: verified ?? (now === undefined ? null : false),
    value: secret ? undefined : now,
    async submit() {
      if (submit) return void (await submit());
      await (left ? field.press(KEYS.ShiftTab) : refocus?.());
      if (!(await field.takesFocus()) || !(await field.isInActiveWindow())) throw lostFocus();
      await field.press(KEYS.Return);
    },
  };
}
