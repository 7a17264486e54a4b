import type { NavigationStart } from "../driver.ts";
import type { BidiEvent } from "./connection.ts";

/** What ends a load that another load, or a download, has taken the place of. */
const REPLACED = /^NS_BINDING_(ABORTED|CANCELLED_OLD_LOAD|RETARGETED|REDIRECTED)$/;
/** A server's error with no page of its own. Firefox shows one, but it is still the server's answer. */
const HTTP_ERROR = /^NS_ERROR_NET_(ERROR|EMPTY)_RESPONSE$/;

/** What an event says of a tab's navigation, whose latest address is `requested`. Undefined where it says nothing. */
export function outcomeOf(event: BidiEvent, context: string, requested: string): NavigationStart | undefined {
  switch (event.method) {
    case "glovebox:bridge.moved":
      return event.params.frame || event.params.errorPage ? undefined : { outcome: "started" };
    case "glovebox:bridge.loadEnded": {
      const { frame, error, badCertificate } = event.params;
      if (frame || !error || REPLACED.test(error)) return undefined;
      if (HTTP_ERROR.test(error)) return { outcome: "started" };
      return { outcome: "failed", reason: error, shows: badCertificate ? "certificateWarning" : undefined };
    }
    case "network.responseStarted": {
      const { navigation, response } = event.params;
      const isEmpty = navigation && event.params.context === context && [204, 205].includes(response.status);
      return isEmpty ? { outcome: "failed", reason: `the server sent no page (${response.status})` } : undefined;
    }
    case "network.authRequired":
      return event.params.navigation && event.params.context === context
        ? { outcome: "failed", reason: "the server asks for a password", shows: "signIn" }
        : undefined;
    case "glovebox:bridge.downloadStarted":
      return event.params.url.split("#")[0] === requested.split("#")[0] ? { outcome: "download" } : undefined;
    default:
      return undefined;
  }
}
