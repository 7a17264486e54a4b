import type { DesktopEvent, Dialog } from "../../protocol/desktop.ts";
import type { GuestReply } from "../../protocol/methods.ts";

const MAX_NAMED = 10;

type Kind = DesktopEvent["kind"];
type Fields<One extends Kind> = Omit<Extract<DesktopEvent, { kind: One }>, "kind">;

/** The dialog that is open, and what a client has not heard of yet. A field is missing where there is nothing to say. */
export type Events = {
  dialog?: Dialog;
  navigated?: Fields<"navigation">;
  new_windows?: Fields<"window">[];
  new_tabs?: Fields<"tab">[];
  downloads?: Fields<"download">[];
  page_errors?: string[];
  page_errors_omitted?: number;
  page_errors_incomplete?: string;
};

/** `knownUrl` is an address that the result names already. */
export function describeEvents({ events, dialog, pageErrors }: GuestReply<"events">, knownUrl: unknown): Events {
  const navigations: Fields<"navigation">[] = [];
  const windows: Fields<"window">[] = [];
  const tabs: Fields<"tab">[] = [];
  const downloads: Fields<"download">[] = [];
  for (const event of events) {
    if (event.kind === "navigation") navigations.push({ url: event.url, title: event.title });
    else if (event.kind === "window") windows.push({ id: event.id, title: event.title });
    else if (event.kind === "tab") tabs.push({ tab: event.tab, url: event.url });
    else downloads.push({ name: event.name, state: event.state });
  }
  const navigated = navigations.at(-1);
  return {
    ...(dialog && { dialog }),
    ...(navigated && navigated.url !== knownUrl && { navigated }),
    ...(windows.length > 0 && { new_windows: windows.slice(-MAX_NAMED) }),
    ...(tabs.length > 0 && { new_tabs: tabs.slice(-MAX_NAMED) }),
    ...(downloads.length > 0 && { downloads: downloads.slice(-MAX_NAMED) }),
    ...(pageErrors?.lines.length ? { page_errors: pageErrors.lines } : {}),
    ...(pageErrors?.omitted ? { page_errors_omitted: pageErrors.omitted } : {}),
    ...(pageErrors?.gap ? { page_errors_incomplete: pageErrors.gap } : {}),
  };
}
