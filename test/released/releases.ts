import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The named profile in each release's `stored` folder, and the cookie that it holds for 127.0.0.1. */
export const PROFILE_NAME = "Ana's shop";
export const LOGIN = "user=ana";

/** The folders that record.ts has written, one for each release. */
export const RELEASES = readdirSync(import.meta.dirname, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => ({
    name,
    stored: join(import.meta.dirname, name, "stored"),
    read: (file) => JSON.parse(readFileSync(join(import.meta.dirname, name, `${file}.json`), "utf8")),
  }));
