import { listen } from "../dom/listen.ts";

/** Whether a link leads to another page of the same site, in this tab. */
const leadsOn = (link: HTMLAnchorElement) =>
  link.origin === location.origin &&
  link.pathname + link.search !== location.pathname + location.search &&
  ["", "_self"].includes(link.target) &&
  !link.hasAttribute("download");

/** Reports each plain click on such a link. An app's router may follow it with no load that the browser knows of. */
export function watchLinks(report: () => void): void {
  listen("click", (event) => {
    const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
    if (link && leadsOn(link) && !event.ctrlKey && !event.shiftKey && !event.metaKey) report();
  });
}
