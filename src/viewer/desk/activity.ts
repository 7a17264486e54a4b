import type { Activity } from "../../protocol/desk/activity.ts";
import type { LiveScreen } from "../page/screen.ts";
import type { View } from "../page/view.ts";

/**
 * Asks for the activity of the instance on show, one answer at a time, while `isOpen` and the page can be seen. `show`
 * gets nothing when another instance comes on show. Returns what to call when `isOpen` has changed.
 */
export function followActivity(view: View, isOpen: () => boolean, show: (activity?: Activity) => void): () => void {
  let shown: LiveScreen | undefined;
  let followed: LiveScreen | undefined;
  let since: number | undefined;
  const ask = () => followed && view.socket.send({ type: "nextActivity", run: followed.listed.run, since });

  function check() {
    if (shown !== view.chosen) show();
    shown = view.chosen;
    const wanted = isOpen() && !document.hidden ? view.live : undefined;
    if (wanted === followed) return;
    // Input that nobody was there to see is not acted out later.
    [followed, since] = [wanted, undefined];
    ask();
  }

  view.socket.on("activity", (activity) => {
    if (activity.run !== followed?.listed.run || activity.cursor === since) return;
    since = activity.cursor;
    show(activity);
    ask();
  });
  view.onChange(check);
  document.addEventListener("visibilitychange", check);
  return check;
}
