import type { HeaderList } from "../capabilities.ts";

/** `name` is in lower case. */
export const headerOf = (headers: HeaderList | undefined, name: string): string | undefined =>
  headers?.find(([one]) => one.toLowerCase() === name)?.[1];
