// The person's secrets, in `secrets.json`. Only its permissions protect the file.

import { join } from "node:path";
import * as z from "zod/mini";
import { Failure } from "../errors.ts";
import { replaceFile } from "../files.ts";
import { readStoredList } from "../stored-list.ts";
import { withLock } from "../system/lock.ts";

const FORMAT_VERSION = 1;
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

export function readSecrets(config: string): StoredSecret[] {
  return readStoredList(storePath(config), {
    version: FORMAT_VERSION,
    key: "secrets",
    parse: (list) => z.array(stored).parse(list),
    fix: "Check its owner, or remove it and run `glovebox secret set` again.",
    holdsSecrets: true,
  });
}

export function changeSecrets(config: string, change: (secrets: StoredSecret[]) => StoredSecret[]): Promise<void> {
  const path = storePath(config);
  return withLock(path, async () => {
    const secrets = change(readSecrets(config));
    if (secrets.length > MAX_SECRETS)
      throw new Failure(
        "refused",
        `at most ${MAX_SECRETS} secrets are kept`,
        "Remove one with `glovebox secret remove`.",
      );
    replaceFile(path, `${JSON.stringify({ version: FORMAT_VERSION, secrets }, null, 2)}\n`);
  });
}

/** All that anybody is told of a secret. */
export const describeSecret = ({ name, places, command, totp }: StoredSecret) => ({
  name,
  places,
  ...(totp && { totp }),
  ...(command && { command: true }),
});
