// LibreOffice hides each GTK combo box, and shows a toggle button in its place, with an entry where it is editable.
import type { AccessibilityBus, Ref } from "../bus.ts";
import { ROLE } from "../roles.ts";
import type { Accessible } from "../tree.ts";

/** Turns the box around such parts into a combo box. Resolves to the hidden one, which has its name and description. */
export async function adoptDropDown(bus: AccessibilityBus, node: Accessible): Promise<Ref | undefined> {
  const button = node.children.at(-1);
  if (node.role !== ROLE.filler || node.count !== 3 || node.children.length === 3) return undefined;
  if (button?.role !== ROLE.toggleButton || button.name) return undefined;
  const hidden = await bus.call<Ref>(node.ref, "Accessible.GetChildAtIndex", "i", 1);
  if (!hidden || (await bus.call<number>(hidden, "Accessible.GetRole")) !== ROLE.comboBox) return undefined;
  Object.assign(node, { role: ROLE.comboBox, states: button.states });
  return hidden;
}
