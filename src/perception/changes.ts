import type { ScreenElement } from "../protocol/elements.ts";
import { NAMELESS } from "./icons.ts";

export interface Changes {
  appeared: ScreenElement[];
  disappeared: ScreenElement[];
  /** As they are now. An element that has only moved has not changed: its id still finds it. */
  changed: ScreenElement[];
}

/** A guess may come and go with a highlight, which is no change of the element. */
const content = ({ type, label, guessed, value, states, options }: ScreenElement) =>
  JSON.stringify([type, guessed ? NAMELESS : label, value, states, options]);

export function compare(before: ScreenElement[], after: ScreenElement[]): Changes {
  const earlier = new Map(before.map((element) => [element.id, content(element)]));
  const present = new Set(after.map(({ id }) => id));
  return {
    appeared: after.filter(({ id }) => !earlier.has(id)),
    disappeared: before.filter(({ id }) => !present.has(id)),
    changed: after.filter((element) => (earlier.get(element.id) ?? content(element)) !== content(element)),
  };
}

/** What a caller knows of the screen once it has been told of some changes. */
export function withChanges(before: ScreenElement[], { appeared, disappeared, changed }: Changes): ScreenElement[] {
  const replaced = new Set([...disappeared, ...changed].map(({ id }) => id));
  return [...before.filter(({ id }) => !replaced.has(id)), ...changed, ...appeared];
}
