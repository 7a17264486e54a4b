import { requireOneLine } from "../../../base/field-values.ts";
import { PAGE_MS } from "../../../base/timeouts.ts";
import { isSecret } from "../../dom/states.ts";
import { tidy } from "../../dom/text.ts";
import { firstLine } from "../../names/first-line.ts";
import { isInputButton } from "../../names/name.ts";
import type { FieldKind, FillRequest, Setting, Steps } from "../kind.ts";
import { isCombobox, outlineOf, standInOf } from "../stand-in.ts";
import { leave, replaceText, waitForAnswer } from "../steps.ts";
import { typedSetting } from "../text-input.ts";
import { choiceOf } from "./combobox.ts";
import { DrawnList } from "./drawn-list.ts";
import { type Chosen, clickOption, listIn, optionText, requireOption } from "./options.ts";

/** Its suggestions are searches or links, which a click would start. */
const isSearch = (field: HTMLInputElement) =>
  field.type === "search" || field.role === "searchbox" || field.closest("search, [role=search]") !== null;

function chosenSetting(field: HTMLInputElement, list: DrawnList, chosen: Chosen, wanted: string): Setting {
  // An option may say more than the field then does, such as a description.
  const holds = () => list.shows(chosen) || list.shows({ ...chosen, text: wanted });
  return { holds, match: chosen.match, ignoresReturn: true, value: () => field.value || list.held().join(", ") };
}

/** Types the text, and chooses the option that has just that text. Resolves to undefined where the field needs another. */
async function* typeFreely(field: HTMLInputElement, list: DrawnList, request: FillRequest): Steps<Setting | undefined> {
  const { value } = request;
  yield* replaceText(field, request);
  const says = (option: Element, text = optionText(option)) =>
    text === value || (text.startsWith(value) && firstLine(option) === value);
  const offered = () => list.options().filter((option) => says(option) && !option.matches("a, :has(a)"));
  yield* waitForAnswer(() => offered().length > 0, PAGE_MS.readBack, PAGE_MS.listOpens);
  if (offered().length > 1) return undefined;
  if (offered().length === 1) {
    const chosen = requireOption(offered(), request);
    yield clickOption(chosen.option);
    return { ...chosenSetting(field, list, chosen, value), ignoresReturn: false };
  }
  // No markup says whether it takes any text. One that does not throws the text away when it is left.
  const typed = field.value;
  yield* leave();
  if (tidy(field.value) !== tidy(typed) && !typedSetting(field, value).holds()) return undefined;
  // Typed again, so that its suggestions are open for the caller to choose from.
  return typedSetting(field, yield* replaceText(field, request));
}

/** An input with a list of options: one that must be chosen from, or one that only suggests. */
export const typedCombobox: FieldKind<HTMLInputElement> = {
  matches: ({ tag }, element) => tag === "input" && isCombobox(element) && !isInputButton(element),
  type: () => "input",
  value: choiceOf,
  onReturn: "submits",
  async *fill(field, request) {
    const { value, name } = request;
    requireOneLine(name, value);
    const isHidden = standInOf(field) !== undefined;
    if (!isHidden && (value === "" || isSearch(field) || isSecret(field) || field.list))
      return typedSetting(field, yield* replaceText(field, request));
    const list = new DrawnList(field, outlineOf(field));
    const values = listIn(value);
    if (values) return { ...(yield* list.chooseAll(values, request)), value: () => list.held().join(", ") };
    if (value === "") return yield* replaceText(field, request);
    const free = isHidden ? undefined : yield* typeFreely(field, list, request);
    return free ?? chosenSetting(field, list, yield* list.choose(request), value);
  },
};
