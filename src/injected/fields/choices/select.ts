import { gone } from "../../../base/element-errors.ts";
import { Failure } from "../../../base/errors.ts";
import { PAGE_MS } from "../../../base/timeouts.ts";
import { isDisabled } from "../../dom/states.ts";
import { queuedTasks, waitFor } from "../../dom/wait.ts";
import type { FieldKind } from "../kind.ts";
import { focusWithoutClick, repeat } from "../steps.ts";
import {
  listOptions,
  onlyValue,
  requireOption,
  selectByScript,
  selectedText,
  selectSetting,
  shownOptions,
} from "./options.ts";

/** A list with more options than this is slow to open and to step through, so its choice is assigned. */
const LONG_LIST = 300;

const tellsIfOpen = () => CSS.supports("selector(:open)");
/** An older browser cannot tell, and is taken to have opened it. */
const isOpen = (field: Element) => !tellsIfOpen() || field.matches(":open");

/** A `<select>` that drops down. It is set in its open list, so that the page hears of one change and no more. */
export const select: FieldKind<HTMLSelectElement> = {
  matches: ({ tag }) => tag === "select",
  type: () => "select",
  value: selectedText,
  options: (field) => listOptions(field.options),
  hidesChildren: true,
  async *fill(field, request) {
    const options = shownOptions(field);
    const chosen = requireOption(options, onlyValue(request, options));
    const { option } = chosen;
    const setting = selectSetting(field, [chosen]);
    if (field.selectedOptions[0] === option) return setting;
    if (options.length > LONG_LIST) {
      yield* focusWithoutClick(field);
      yield* selectByScript(field, [option]);
      return setting;
    }
    const position = options.filter((one) => !isDisabled(one)).indexOf(option);
    yield { do: "click", element: field };
    if (!(await waitFor(() => isOpen(field), PAGE_MS.listOpens))) {
      if (!field.isConnected) throw gone(request.name);
      const fix = "Call parse_screen: the page may draw a list of its own.";
      throw new Failure("refused", `${request.name} was clicked but did not open`, fix);
    }
    const toPopup = tellsIfOpen();
    yield { do: "press", keys: ["Home", ...repeat("Down", position), "Return"], sets: true, toPopup };
    if (toPopup && (await waitFor(() => !isOpen(field), PAGE_MS.listOpens))) await queuedTasks(PAGE_MS.queuedTasks);
    return setting;
  },
};
