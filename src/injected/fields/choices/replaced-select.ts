import type { FieldKind, FillRequest, Steps } from "../kind.ts";
import { standInOf } from "../stand-in.ts";
import { DrawnList } from "./drawn-list.ts";
import {
  type Chosen,
  findOptions,
  listIn,
  listOptions,
  nameInGroup,
  onlyValue,
  optionText,
  requireOption,
  selectedText,
  selectSetting,
} from "./options.ts";

/** The select's own option for a value. A widget that searches a server has options that its select lacks. */
function ownOption(field: HTMLSelectElement, request: FillRequest): Chosen | undefined {
  const options = [...field.options];
  return findOptions(options, request.value).partial ? undefined : requireOption(options, request);
}

/** Chooses in the widget. Resolves to the select's option, where the widget has put one there. */
async function* choose(field: HTMLSelectElement, list: DrawnList, request: FillRequest): Steps<Chosen> {
  const own = ownOption(field, request);
  if (!own) return yield* list.choose(request);
  if (own.option.matches(":checked")) return own;
  const twins: Element[] = [...field.options].filter((option) => optionText(option) === own.text);
  const value = twins.length > 1 ? `${own.text} #${twins.indexOf(own.option) + 1}` : own.text;
  // A widget may sort its options, so their groups are surer than their order.
  const inGroup = nameInGroup(own.option);
  const isUnique = twins.length > 1 && twins.filter((twin) => nameInGroup(twin) === inGroup).length === 1;
  yield* list.choose({ ...request, value }, isUnique ? inGroup : undefined);
  return own;
}

/** A hidden `<select>` with a widget in its place. It is set through the widget, and read back from the select. */
export const replacedSelect: FieldKind<HTMLSelectElement> = {
  matches: ({ tag }, element) => tag === "select" && standInOf(element) !== undefined,
  type: () => "select",
  value: selectedText,
  options: (field) => listOptions(field.options),
  hidesChildren: true,
  async *fill(field, request) {
    const list = new DrawnList(field, standInOf(field) ?? field);
    const options = [...field.options];
    const values = (field.multiple && listIn(request.value, options)) || [onlyValue(request, options).value];
    if (field.multiple) {
      const texts = values.map((value) => ownOption(field, { ...request, value })?.text ?? value);
      const { holds, match } = yield* list.chooseAll(texts, request);
      const agrees = () => [...field.selectedOptions].map(optionText).sort().join() === list.held().sort().join();
      return { holds: () => holds() && agrees(), match };
    }
    const chosen = yield* choose(field, list, { ...request, value: values[0] ?? "" });
    if (chosen.option instanceof HTMLOptionElement) return selectSetting(field, [chosen]);
    // The widget's option may say more than the select's does.
    const holds = () => [chosen.text, ...values].includes(selectedText(field));
    return { holds, match: chosen.match };
  },
};
