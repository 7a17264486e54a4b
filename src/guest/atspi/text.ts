import { type AccessibilityBus, isNull, type Ref } from "./bus.ts";

export const MAX_READ = 200_000;

/** Collapses white space, and drops the marks that stand for embedded objects. */
export const tidy = (text = ""): string => text.replace(/[\s\ufffc]+/g, " ").trim();

/** Whether a text is only the dots that hide a password. */
export const isMasked = (text: string): boolean => /^[•●*]+$/.test(text);

export async function readText(bus: AccessibilityBus, ref: Ref, longest = MAX_READ): Promise<string | undefined> {
  const length = await bus.get<number>(ref, "Text.CharacterCount");
  return length
    ? bus.call<string>(ref, "Text.GetText", "ii", 0, Math.min(length, longest))
    : length === 0
      ? ""
      : undefined;
}

export const readName = async (bus: AccessibilityBus, ref: Ref | undefined): Promise<string> =>
  ref && !isNull(ref) ? tidy(await bus.get<string>(ref, "Accessible.Name")) : "";
