// The person's secrets, in `secrets.json`. Only its permissions protect the file.

import { join } from "node:path";
import * as z from "zod/mini";
import { Failure } from "../errors.ts";
import { StoredList } from "../stored-list.ts";

const MAX_SECRETS = 500;

const stored = z.object({
  name: z.string(),
  places: z.array(z.string()),
  /** One of these two is set. */
  value: z.optional(z.string()),
  command: z.optional(z.array(z.string())),
  /** The value is the seed of one-time codes. */
  totp: z.optional(z.boolean()),
});
export type StoredSecret = z.infer<typeof stored>;

export const storePath = (config: string): string => join(config, "secrets.json");

const storeIn = (config: string) =>
  new StoredList(storePath(config), {
    version: 1,
    key: "secrets",
    list: z.array(stored),
    fix: "Check its owner, or remove it and run `glovebox secret set` again.",
    holdsSecrets: true,
  });

export const readSecrets = (config: string): StoredSecret[] => storeIn(config).read();

export function changeSecrets(config: string, change: (secrets: StoredSecret[]) => StoredSecret[]): Promise<void> {
  return storeIn(config).change((all) => {
    const secrets = change(all);
    if (secrets.length <= MAX_SECRETS) return secrets;
    throw new Failure(
      "refused",
      `at most ${MAX_SECRETS} secrets are kept`,
      "Remove one with `glovebox secret remove`.",
    );
  });
}

/** All that anybody is told of a secret. */
export const describeSecret = ({ name, places, command, totp }: StoredSecret) => ({
  name,
  places,
  ...(totp && { totp }),
  ...(command && { command: true }),
});
