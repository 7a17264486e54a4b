// Why content could not be read or selected. Pages and accessibility trees refuse in the same words.

import { Failure, quote } from "../errors.ts";
import { type CellRange, cellName, rangeName } from "./cell-range.ts";

export const holdsSecret = (name: string): Failure =>
  new Failure(
    "refused",
    `${name} holds a password or secret, which is never read`,
    "Set it with fill if it must change.",
  );

export const noTable = (name: string): Failure =>
  new Failure("usage", `${name} is no table and lies in none, so it has no \`range\``, "Leave `range` out.");

export const whichTable = (count: number): Failure =>
  new Failure(
    count ? "usage" : "not-found",
    `the active window has ${count ? `${count} tables` : "no table"}`,
    count ? "Pass a table's name as `label`, or the `id` of one of its cells." : "Leave `range` out.",
  );

export const outsideTable = (range: CellRange, rows: number, columns: number): Failure =>
  new Failure(
    "not-found",
    `${rangeName(range)} lies outside the table, which ${rows && columns ? `ends at ${cellName(rows - 1, columns - 1)}` : "is empty"}`,
    "Leave `range` out to read all of it.",
  );

export const noWords = (words: string, where: string): Failure =>
  new Failure("not-found", `${where} does not have the text ${quote(words)}`, "Call read_element to see what it says.");

export const onlyPixels = (name: string, verb: "read" | "select"): Failure =>
  new Failure(
    "refused",
    `${name} is known only from pixels, so its ${verb === "read" ? "whole content cannot be read" : "text cannot be selected by its words"}`,
    verb === "read" ? "parse_screen reads what is in view." : "Use drag, or double_click on a word.",
  );
