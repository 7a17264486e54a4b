// How much of an app's tables and documents one reading covers. All of them can take seconds.
import { bare, fold } from "../../../base/text.ts";

export interface Depth {
  /** Whether a spreadsheet's cells in view are listed, and its others searched. */
  sheets: boolean;
  /** A cell or range that is listed, in view or not, if this is its address. */
  address?: string;
  /** Where the window is known to show a sheet, all else in it is left out. */
  lean?: boolean;
  /** Texts that are looked for in the whole of each table and document. */
  sought: string[];
  /** Whether a long list that is no table is read out of view too. */
  wholeLists?: boolean;
  /** Whether the search ends once it has an exact match. */
  stopsAtExact?: boolean;
  /** Whether a layer is left out of all this. */
  skips?(layer: number): boolean;
  /** Whether the search has become pointless, since a window has come or gone. */
  isOvertaken?(): Promise<boolean>;
}

/** Controls alone. */
export const SHALLOW: Depth = { sheets: false, sought: [] };

/** What a search has found, and whether it got through all that there is. */
export interface Searched<Item> {
  found: Item[];
  complete: boolean;
}

export const mentions = (text: string, sought: string[]): boolean =>
  text !== "" && sought.some((one) => fold(text).includes(bare(fold(one))));

export const isExactly = (text: string, sought: string[]): boolean =>
  sought.some((one) => bare(fold(text)) === bare(fold(one)));
