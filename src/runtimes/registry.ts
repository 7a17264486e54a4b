import type { Settings } from "../base/settings/settings.ts";
import { container } from "./container.ts";
import { display } from "./display.ts";
import { kubernetes } from "./kubernetes/runtime.ts";
import type { Capabilities, Runtime } from "./runtime.ts";
import { sandbox } from "./sandbox.ts";

/** The compiler holds this to the choices of the `isolation` setting: one runtime for each, and no other. */
export const RUNTIMES: Record<Settings["isolation"], Runtime> = {
  display,
  sandbox,
  container,
  kubernetes,
};

export const runtimeOf = ({ isolation }: Pick<Settings, "isolation">): Runtime => RUNTIMES[isolation];

/** The runtime of a running instance. Undefined where another release started it with one that this one lacks. */
export const runtimeNamed = (isolation: string | undefined): Runtime | undefined =>
  Object.entries(RUNTIMES).find(([name]) => name === isolation)?.[1];

/** For a message: the isolations that have a capability, as in "sandbox, container or kubernetes". */
export const isolationsWith = (capability: keyof Capabilities): string =>
  new Intl.ListFormat("en-GB", { type: "disjunction" }).format(
    Object.entries(RUNTIMES).flatMap(([name, runtime]) => (runtime[capability] ? [name] : [])),
  );
