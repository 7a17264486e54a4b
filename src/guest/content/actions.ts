// Reading and selecting, in whatever shows the content: a page, or a native app.

import { Failure } from "../../base/errors.ts";
import { fold } from "../../base/text.ts";
import {
  type Content,
  MAX_CONTENT,
  type ReadRequest,
  type Selected,
  type SelectRequest,
} from "../../protocol/content.ts";
import type { Target } from "../../protocol/desktop.ts";
import { isPageKey } from "../../protocol/elements.ts";
import { Actor } from "../elements/actor.ts";
import { PageTarget } from "../elements/page-target.ts";
import { readNative } from "./native-content.ts";
import { windowOf } from "./native-part.ts";
import { selectNative } from "./native-select.ts";
import { readPage, selectInPage } from "./page-content.ts";
import type { ContentParts } from "./selection.ts";

const MAX_SELECTED = 2000;

/** The page's element that a target is, or the page that its window shows. Undefined for what is native. */
async function pageOf(parts: ContentParts, target: Target | undefined): Promise<PageTarget | undefined> {
  if (target && isPageKey(target.key)) return PageTarget.byKey(parts, target.key, target.name);
  const window = (await windowOf(parts, await parts.scene.stack(), target))?.window;
  const tab = window && (await parts.browsers.shownIn(window.id));
  if (!tab) return undefined;
  if (tab.top) return new PageTarget(parts, tab, tab.top, "", "the page");
  throw new Failure("refused", "the page is still opening", "Wait for it with wait_for_text.", { cause: "unknown" });
}

export async function readElement(
  parts: ContentParts,
  { target, ...cells }: ReadRequest,
  signal: AbortSignal,
): Promise<Content> {
  const actor = new Actor(parts, signal);
  const page = await pageOf(parts, target);
  const content = await (page ? readPage(actor, page, cells) : readNative(parts, actor, target, cells));
  return { ...content, text: content.text?.slice(0, MAX_CONTENT), warnings: [...content.warnings, ...actor.warnings] };
}

export async function selectText(parts: ContentParts, request: SelectRequest, signal: AbortSignal): Promise<Selected> {
  const actor = new Actor(parts, signal);
  const page = await pageOf(parts, request.target);
  const { occurrence, selected } = await (page
    ? selectInPage(parts, actor, page, request)
    : selectNative(parts, actor, request));
  const plain = (text: string) => fold(text.replace(/[\u00ad\u200b\ufeff]/g, ""));
  const verified = selected === null ? null : plain(selected) === plain(occurrence.text);
  const { warnings } = actor;
  if (verified === false) warnings.push("The selection is not the words that were asked for.");
  return {
    selected: selected?.slice(0, MAX_SELECTED) ?? null,
    verified,
    match: occurrence.partial ? "partial" : undefined,
    warnings,
  };
}
