import { Failure, quote } from "../../base/errors.ts";
import { fold } from "../../base/text.ts";
import { menuSteps } from "../../perception/menus.ts";
import { isPixelKey } from "../../perception/merge.ts";
import type { Chord } from "../../protocol/desktop.ts";
import { Action } from "../action.ts";
import type { Call } from "../call.ts";
import type { ObserveOptions } from "../screen/observation.ts";
import { releaseSecret, secretNamed } from "../secrets/secrets.ts";
import { MenuWalk } from "./menus.ts";
import { forGuest, type LabelOptions, type Target, type Wanted, withTargets } from "./targets.ts";

/** Acting on an element, named by its id or its label. */
export class Elements {
  constructor(private readonly call: Call) {}

  click(options: Wanted & { button: number; count: number; modifiers: Chord } & ObserveOptions) {
    const { call } = this;
    const { id, button, count, modifiers } = options;
    const steps = id === undefined ? (call.strict?.path ?? menuSteps(options.text ?? "")) : [];
    return Action.run(call, options, (action) => {
      const clickOn = async (element: Target) => {
        const { key, match, center: point } = element;
        const { center, label = element.shown } =
          point && isPixelKey(key)
            ? await action
                .perform("click", { point, button, count, modifiers })
                .then(() => ({ center: point, label: undefined }))
            : await action.perform("clickElement", { ...forGuest(element), button, count, modifiers });
        // A long list shows other rows in the same nodes as it scrolls.
        if (id !== undefined && element.type !== "text" && !`${fold(label)} `.startsWith(`${fold(element.label)} `))
          call.warnings.push(`It was labelled ${quote(element.label)} when it was last listed.`);
        if (isPixelKey(key)) call.warnings.push("Only pixels show it, so whether it was enabled is unknown.");
        call.target = { id: element.id, type: element.type, label };
        return { detail: `clicked ${element.type} ${element.id}`, element: element.id, center, label, match };
      };
      if (steps.length > 0) return new MenuWalk(call, action, options).run(steps, clickOn);
      return withTargets(call, action, [options], ([element]) => clickOn(element));
    });
  }

  fill(
    options: {
      id?: number;
      label?: string;
      value?: string;
      secret?: string;
      submit: boolean;
      commit: boolean;
    } & LabelOptions &
      ObserveOptions,
  ) {
    const { call } = this;
    const { submit, commit } = options;
    const secret = options.secret ? secretNamed(call, options.secret) : undefined;
    const wanted: Wanted = { ...options, text: options.label, what: "field" };
    return Action.run(call, { ...options, typed: true }, (action) =>
      withTargets(call, action, [wanted], async ([element]) => {
        const { name, match } = element;
        if (isPixelKey(element.key)) {
          const error = `${name} is known only from pixels, so it cannot be told whether it has the focus`;
          throw new Failure("refused", error, "Use click_element, look, then type_text.");
        }
        const value = secret ? await releaseSecret(call, secret, element) : (options.value ?? "");
        const {
          warnings: _,
          fields: __,
          ...filled
        } = await action.perform("fill", {
          key: element.key,
          // These are set by one click. Keys could not follow a field from node to node.
          succession: /^(checkbox|radio)$/.test(element.type) ? element.succession : undefined,
          name,
          value,
          submit,
          commit,
          exact: call.strict ? true : options.exact,
          secret: secret?.name,
        });
        const label = filled.label ?? element.label;
        call.target = { id: element.id, type: element.type, label };
        return { element: element.id, ...(match && { match }), ...filled, label };
      }),
    );
  }
}
