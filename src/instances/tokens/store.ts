// The instances' tokens, in `tokens.json`. It holds their hashes, so reading it gives nobody a token.

import { hash, randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { Failure } from "../../base/errors.ts";
import type { Folders } from "../../base/settings/folders.ts";
import { StoredList } from "../../base/stored-list.ts";
import { entryFor } from "../../protocol/registry.ts";
import { recordPath } from "../../runtimes/remote-records.ts";

const MAX_PER_INSTANCE = 16;

const stored = z.object({
  sha256: z.string(),
  instance: z.int(),
  run: z.string(),
  /** The names of those that it may use. */
  secrets: z.array(z.string()),
  flows: z.array(z.string()),
});
export type StoredToken = z.infer<typeof stored>;

/** A token is 192 random bits, so its hash needs no salt and need not be slow. */
export const hashOf = (token: string): string => hash("sha256", token);

const storeIn = ({ config }: Folders) =>
  new StoredList(join(config, "tokens.json"), {
    version: 1,
    key: "tokens",
    list: z.array(stored),
    fix: "No instance's token works meanwhile. Check its owner, or remove it and make new tokens.",
  });

export const runExists = (folders: Folders, { instance, run }: { instance: number; run: string }): boolean =>
  existsSync(entryFor(folders.runtime, instance, run).folder) || existsSync(recordPath(folders, { instance, run }));

export const readTokens = (folders: Folders): StoredToken[] => storeIn(folders).read();

/** Drops the tokens of runs that have ended, too. */
const changeTokens = (folders: Folders, change: (tokens: StoredToken[]) => StoredToken[]): Promise<void> =>
  storeIn(folders).change((all) => change(all.filter((token) => runExists(folders, token))));

/** Resolves to the token, which nothing can give again. */
export async function issueToken(folders: Folders, granted: Omit<StoredToken, "sha256">): Promise<string> {
  const { instance, run } = granted;
  const token = `gbx_${randomBytes(24).toString("base64url")}`;
  await changeTokens(folders, (all) => {
    if (all.filter((one) => one.run === run).length < MAX_PER_INSTANCE)
      return [...all, { sha256: hashOf(token), ...granted }];
    const fix = `End them with \`glovebox token ${instance} --revoke\`, and make those that you need.`;
    throw new Failure("refused", `instance ${instance} has ${MAX_PER_INSTANCE} tokens, which is the limit`, fix);
  });
  return token;
}

/** Resolves to how many the instance had. It need not answer for that. */
export async function revokeTokens(folders: Folders, instance: number): Promise<number> {
  let count = 0;
  await changeTokens(folders, (all) => {
    const kept = all.filter((one) => one.instance !== instance);
    count = all.length - kept.length;
    return kept;
  });
  return count;
}
