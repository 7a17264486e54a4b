// The secret that the harnesses type, and the search for it in all that glovebox gives out.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { leaks } from "../support/secrets.ts";

export const SECRET = { name: "ledger", value: "Qz7#vW9xKp2$Lm4R/t" };
export const MASK = `[secret:${SECRET.name}]`;

export function leaksIn(what, text) {
  const [piece] = leaks(text, SECRET.value);
  if (!piece) return [];
  const at = text.toLowerCase().indexOf(piece.toLowerCase());
  return [`leaked in ${what}: ${JSON.stringify(text.slice(Math.max(0, at - 80), at + 80))}`];
}

/** Searches the app logs, action logs and flows of a home. */
export function leaksOnDisk(home) {
  return ["logs", "flows"]
    .flatMap((name) => readdirSync(join(home.env.GLOVEBOX_HOME, name), { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .flatMap(({ parentPath, name }) => leaksIn(name, readFileSync(join(parentPath, name), "utf8")));
}
