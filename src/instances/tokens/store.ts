// The instances' tokens, in `tokens.json`. It holds their hashes, so reading it gives nobody a token.

import { hash, randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { Failure } from "../../base/errors.ts";
import { replaceFile } from "../../base/files.ts";
import type { Folders } from "../../base/settings/folders.ts";
import { readStoredList } from "../../base/stored-list.ts";
import { withLock } from "../../base/system/lock.ts";
import { entryFor } from "../../protocol/registry.ts";
import { recordPath } from "../../runtimes/remote-records.ts";

const FORMAT_VERSION = 1;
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

const storePath = ({ config }: Folders) => join(config, "tokens.json");

export const runExists = (folders: Folders, { instance, run }: { instance: number; run: string }): boolean =>
  existsSync(entryFor(folders.runtime, instance, run).folder) || existsSync(recordPath(folders, { instance, run }));

export function readTokens(folders: Folders): StoredToken[] {
  return readStoredList(storePath(folders), {
    version: FORMAT_VERSION,
    key: "tokens",
    parse: (list) => z.array(stored).parse(list),
    fix: "No instance's token works meanwhile. Check its owner, or remove it and make new tokens.",
  });
}

/** Drops the tokens of runs that have ended, too. */
function changeTokens(folders: Folders, change: (tokens: StoredToken[]) => StoredToken[]): Promise<void> {
  const path = storePath(folders);
  return withLock(path, async () => {
    const tokens = change(readTokens(folders).filter((token) => runExists(folders, token)));
    replaceFile(path, `${JSON.stringify({ version: FORMAT_VERSION, tokens }, null, 2)}\n`);
  });
}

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
