// The measured screens: captured once from real apps, with what is on them, and kept under .tools/.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Box } from "../../src/base/geometry.ts";

export const SIZE = { width: 1440, height: 900 };
export const TOOLS = join(import.meta.dirname, "../../.tools");
const FOLDER = join(TOOLS, "vision-screens-1");

export interface Placed {
  text: string;
  box: Box;
}

export interface Truth {
  words: Placed[];
  /** Controls that show a picture and no text. */
  icons: Box[];
  /** Words that are partly covered or cut off. Whatever is read there is neither right nor wrong. */
  cut: Box[];
}

export interface Screen extends Truth {
  name: string;
  kind: "web" | "native" | "terminal";
  /** Never looked at while the reading was tuned. */
  heldOut: boolean;
}

/** `changed` is the same screen after a few characters were typed or added. */
export const pictureOf = (name: string, state: "new" | "changed" = "new"): string =>
  join(FOLDER, `${name}.${state}.png`);

export const hasChange = ({ name }: Screen): boolean =>
  !readFileSync(pictureOf(name)).equals(readFileSync(pictureOf(name, "changed")));

export function isCaptured(name: string): boolean {
  mkdirSync(FOLDER, { recursive: true });
  return existsSync(join(FOLDER, `${name}.json`));
}

export const saveScreen = (screen: Screen): void =>
  writeFileSync(join(FOLDER, `${screen.name}.json`), JSON.stringify(screen));

export const savedScreens = (): Screen[] =>
  readdirSync(FOLDER)
    .filter((name) => name.endsWith(".json"))
    .sort()
    .map((name) => JSON.parse(readFileSync(join(FOLDER, name), "utf8")));
