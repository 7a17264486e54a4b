// Which secrets a kept profile has been given. Its history and storage may hold them, so later runs mask them too.
import * as z from "zod/mini";
import { logDropped } from "../../base/debug.ts";
import { messageOf, quote } from "../../base/errors.ts";
import type { SecretValue } from "../../base/secrets/masking.ts";
import { readSecrets } from "../../base/secrets/store.ts";
import { StoredList } from "../../base/stored-list.ts";

/** Beside the profile's folder, where no sandbox can write. It holds only names. */
const namesOf = (profile: string) =>
  new StoredList(`${profile}.secrets.json`, {
    version: 1,
    key: "names",
    list: z.array(z.string()),
    fix: "Check its owner, or remove it. The profile's earlier secrets are then masked from their next use.",
  });

export function noteSecret(profile: string, name: string): void {
  const names = namesOf(profile).read();
  if (!names.includes(name)) namesOf(profile).write([...names, name]);
}

/** Passes each to `use`, and returns warnings. A password manager is not asked, since it may want its person. */
export function useEarlierSecrets(
  profile: string | undefined,
  config: string,
  use: (secret: SecretValue) => void,
): string[] {
  try {
    const names = profile ? namesOf(profile).read() : [];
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
