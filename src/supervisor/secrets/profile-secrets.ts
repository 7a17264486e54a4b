// Which secrets a kept profile has been given. Its history and storage may hold them, so later runs mask them too.
import { logDropped } from "../../base/debug.ts";
import { messageOf, quote } from "../../base/errors.ts";
import { readIfPresent, replaceFile } from "../../base/files.ts";
import type { SecretValue } from "../../base/secrets/masking.ts";
import { readSecrets } from "../../base/secrets/store.ts";

const FORMAT_VERSION = 1;

/** Beside the profile's folder, where no sandbox can write. It holds only names. */
const listPath = (profile: string) => `${profile}.secrets.json`;

const namesIn = (profile: string): string[] => JSON.parse(readIfPresent(listPath(profile)) ?? "{}").names ?? [];

export function noteSecret(profile: string, name: string): void {
  const names = namesIn(profile);
  if (!names.includes(name))
    replaceFile(listPath(profile), JSON.stringify({ version: FORMAT_VERSION, names: [...names, name] }));
}

/** Passes each to `use`, and returns warnings. A password manager is not asked, since it may want its person. */
export function useEarlierSecrets(
  profile: string | undefined,
  config: string,
  use: (secret: SecretValue) => void,
): string[] {
  try {
    const names = profile ? namesIn(profile) : [];
    const earlier = names.length ? readSecrets(config).filter(({ name, totp }) => names.includes(name) && !totp) : [];
    return earlier.flatMap(({ name, value }) => {
      if (value === undefined)
        return [`The secret ${quote(name)} comes from a command, and is masked once it is used again.`];
      use({ name, value });
      return [];
    });
  } catch (cause) {
    logDropped("reading a profile's secrets", cause);
    return [`The secrets that this profile was given earlier are not masked: ${messageOf(cause)}.`];
  }
}
