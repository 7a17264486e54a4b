import { HIDDEN_MARKS } from "../../base/text.ts";

/** An element of the page's own HTML. */
export function byId(id: string): HTMLElement;
export function byId<Type extends HTMLElement>(id: string, type: new () => Type): Type;
export function byId(id: string, type = HTMLElement): HTMLElement {
  const element = document.getElementById(id);
  if (element instanceof type) return element;
  throw new Error(`the page has no ${type.name} with the id ${id}`);
}

/** Strings become text nodes, so nothing that an instance shows is ever read as HTML. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

/** Text that is the same is left alone, so that a screen reader does not say it again. */
export function setText(id: string, text: string): void {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** Shows a message for some seconds. */
export function notify(text: string): void {
  const notice = byId("notice");
  notice.textContent = text;
  notice.onanimationend = () => notice.replaceChildren();
  for (const fading of notice.getAnimations()) fading.currentTime = 0;
}

export const report = (cause: unknown): void => notify(cause instanceof Error ? cause.message : String(cause));

/** For names that others have chosen. */
export const plain = (text: string): string => text.replace(HIDDEN_MARKS, "\ufffd");
