// A sheet's selection, as the text that it hands to other apps: a line for each row, and tabs between the cells.

import { fold } from "../../../base/text.ts";
import { isErrorValue } from "./formulas.ts";

/** A cell is in quotes only where it has a tab or a line break. */
const CELL = /(?:"((?:[^"\t\n]|"")*[\t\n](?:[^"]|"")*)"|([^\t\n]*))(\t|\n|$)/g;

export function parseCopied(text: string): string[][] {
  const rows: string[][] = [[]];
  for (const { 1: quoted, 2: plain = "", 3: end } of text.replace(/\n$/, "").matchAll(CELL)) {
    rows.at(-1)?.push(quoted?.replaceAll('""', '"') ?? plain);
    if (end === "\n") rows.push([]);
    if (end === "") break;
  }
  return text === "" ? [] : rows;
}

/** Whether a number format could show `text`, as the tree has it, as `shown`. A format changes no words, and an error has no text there. */
export function mayShowAs(text: string, shown: string): boolean {
  if (fold(text) === fold(shown) || (text === "" && isErrorValue(shown))) return true;
  return /\d/.test(text) && !/\p{L}{3}/u.test(text) && (shown !== "" || /^0$/.test(text));
}

export const mayBeFormatted = (text: string): boolean => mayShowAs(text, "?");
