// The types that `build/library-types.ts` writes out. The compiler spells them in full, so that they import nothing.
import type { SettingName, Settings } from "../src/base/settings/settings.ts";
import type { ToolTypes } from "../src/tools/catalog.ts";

type OptionalKey<T> = { [Key in keyof T]-?: object extends Pick<T, Key> ? Key : never }[keyof T];

/** Made anew from its keys. For a property that is merely mapped, the compiler would write its declaration's own words. */
type Rebuilt<T> = { [Key in Exclude<keyof T, OptionalKey<T>>]: Spelled<T[Key]> } & {
  [Key in OptionalKey<T>]?: Spelled<T[Key]>;
};

type Spelled<T> = T extends Uint8Array
  ? Uint8Array
  : T extends readonly unknown[]
    ? { [Index in keyof T]: Spelled<T[Index]> }
    : T extends object
      ? string extends keyof T
        ? { [key: string]: Spelled<T[string & keyof T]> }
        : { [Key in keyof Rebuilt<T>]: Rebuilt<T>[Key] }
      : T;

declare function spell<T>(): Spelled<T>;

export const tools = spell<ToolTypes>();
export const settings = spell<Partial<Pick<Settings, SettingName>>>();
