// Environment variables that look like glovebox's, but are no setting.
import { Failure, quote } from "../errors.ts";
import { nearMiss } from "../near-miss.ts";

const TOKEN = "GLOVEBOX_TOKEN";

/**
 * Passed over without a word: the mark on an instance's processes, those of the tests, a version pinned in a build
 * script, and those that Kubernetes sets for a service named glovebox.
 */
const NOT_SETTINGS = /^GLOVEBOX_(RUN|TEST_\w+|VERSION|SERVICE_(HOST|PORT\w*)|PORT(_\d+_\w+)?)$/;

/** glovebox-mcp's switch for its container. It is two letters from GLOVEBOX_MODELS, but no slip. */
export const LEGACY_MODE = "GLOVEBOX_MODE";

const withoutPrefix = (variable: string) => variable.slice("GLOVEBOX_".length);

/** The real variable that this one is probably a slip for, in its prefix or after it. */
function meantVariable(written: string, known: string[]): string | undefined {
  const [, prefix = "", rest = ""] = /^(glove[\W_]?box|[a-z]+)[\W_]*(.*)$/is.exec(written.trim()) ?? [];
  if (!nearMiss(prefix, ["glovebox"])) return undefined;
  // Somebody who writes ISOLATE or ISOLATION_MODE believes that their apps are confined.
  const meant = /^isolat/i.test(rest) ? "ISOLATION" : nearMiss(rest, known.map(withoutPrefix));
  return meant && `GLOVEBOX_${meant}`;
}

/**
 * Refuses a near miss of a real variable, since a misspelt GLOVEBOX_ISOLATION would leave apps unconfined. Any other
 * unknown one may belong to a later release or to somebody's script, and gets a warning. No value is ever shown.
 */
export function checkVariables(env: NodeJS.ProcessEnv, settings: string[]): string[] {
  const known = [...settings, TOKEN];
  return Object.keys(env).flatMap((name) => {
    if (known.includes(name) || NOT_SETTINGS.test(name) || !env[name]?.trim()) return [];
    if (name === LEGACY_MODE)
      return [`${name} belongs to glovebox-mcp, and is ignored. For containers, set GLOVEBOX_ISOLATION=container.`];
    const meant = meantVariable(name, known);
    if (meant) throw new Failure("usage", `there is no variable ${quote(name)}`, `Did you mean ${meant}?`);
    return name.startsWith("GLOVEBOX_") ? [`the variable ${quote(name)} is no setting, and is ignored`] : [];
  });
}
