import { type ListedMessage, MESSAGE_LEVELS } from "../../../../protocol/devtools.ts";
import type { GuestParams, GuestReply } from "../../../../protocol/methods.ts";
import type { Tab } from "../../tab.ts";
import { KEPT, type Message } from "./records.ts";
import { Sources } from "./sources.ts";
import { countRepeats, includesText, newest, placeText } from "./wording.ts";

const MAX_CALLERS = 4;

/** Only an error comes with its code and its callers. */
async function describe(tab: Tab, sources: Sources, message: Message, count: number): Promise<ListedMessage> {
  const { level, text, from, page, stack } = message;
  const places = stack.filter(({ url }) => url).slice(0, level === "error" ? 1 + MAX_CALLERS : 1);
  const [first, ...callers] = await Promise.all(places.map((place) => sources.resolve(place, page)));
  return {
    level,
    text,
    count: count > 1 ? count : undefined,
    from,
    at: first && placeText(first, tab.url),
    source: level === "error" && from !== "browser" ? first?.code : undefined,
    stack: callers.length ? callers.map((place) => `${place.name} ${placeText(place, tab.url)}`.trim()) : undefined,
  };
}

export async function listMessages(
  tab: Tab,
  { level, query, all, since, offset }: GuestParams<"messages">,
): Promise<GuestReply<"messages">> {
  tab.devtools.require("record", "read the console");
  const { records } = tab.devtools;
  const { cursor } = records;
  const page = all || since ? undefined : records.page;
  const levels = MESSAGE_LEVELS.slice(0, MESSAGE_LEVELS.indexOf(level) + 1);
  const matches = records
    .messages()
    .filter((one) => one.id > since && (page === undefined || one.page === page) && levels.includes(one.level))
    .filter(({ text, stack }) => includesText(`${text} ${stack[0]?.url ?? ""}`, query));
  const groups = countRepeats(matches, ({ level, text, from, stack }) => JSON.stringify([level, text, from, stack[0]]));
  const sources = new Sources(tab);
  // The newest first, since only so many scripts are read.
  const described = newest(groups, offset)
    .reverse()
    .map(({ item, count }) => describe(tab, sources, item, count));
  const dropped = records.errors.dropped(page, since) + (level === "error" ? 0 : records.others.dropped(page, since));
  const warnings = dropped
    ? [
        `A tab keeps its last ${KEPT.errors} errors and ${KEPT.messages} other messages, so ${dropped} older ones were dropped.`,
      ]
    : [];
  if (!since) warnings.push(...records.loadWarnings(tab.url));
  return { messages: (await Promise.all(described)).reverse(), total: groups.length, cursor, dropped, warnings };
}
