import { decode, type LiveScreen } from "./screen.ts";
import type { View } from "./view.ts";

const [EVERY_MS, RETRY_MS] = [33, 1000];

/** Asks for the pictures of the instance on show, one update at a time. A page that nobody can see asks for nothing. */
export function followScreen(view: View): void {
  const { socket } = view;
  /** Each time that a screen is put on show has a number, which tells its updates from those of an earlier time. */
  let shown: { screen?: LiveScreen; showing: number; askedAt?: number } = { showing: 0 };
  /** An update builds on the one before, whichever is decoded first. */
  let drawing: Promise<void> = Promise.resolve();

  function ask() {
    const { screen, showing } = shown;
    if (!screen || screen.ended || shown.askedAt !== undefined || document.hidden) return;
    shown.askedAt = performance.now();
    socket.send({ type: "next", run: screen.listed.run, showing });
  }

  function askAgain(pause: number) {
    const asked = shown;
    const again = () => {
      asked.askedAt = undefined;
      ask();
    };
    const left = (asked.askedAt ?? 0) + pause - performance.now();
    if (left > 0) setTimeout(again, left);
    else again();
  }

  socket.on("update", (update, bytes) => {
    const { screen, showing } = shown;
    if (!screen || update.showing !== showing) return;
    let end = 0;
    const decoded = update.patches.map(({ length }) => {
      end += length;
      return decode(bytes.subarray(end - length, end));
    });
    // The next one is on its way while this one is decoded, but never more than that.
    // An update that only tells of an action must not hold up the picture of what that did.
    const pause = decoded.length > 0 || update.scrolled ? EVERY_MS : 0;
    const earlier = drawing.then(() => showing === shown.showing && askAgain(pause));
    drawing = Promise.all([Promise.all(decoded), earlier]).then(([images]) => {
      if (showing === shown.showing) screen.apply(update, images);
      for (const image of images) image.close();
      view.changed();
    });
    return drawing;
  });
  socket.on("stalled", ({ showing, error }) => {
    if (!shown.screen || showing !== shown.showing) return;
    shown.screen.stalled = error;
    view.changed();
    askAgain(RETRY_MS);
  });
  view.onChange(() => {
    if (shown.screen === view.chosen) return;
    shown.screen?.clear();
    shown = { screen: view.chosen, showing: shown.showing + 1 };
    drawing = Promise.resolve();
    ask();
  });
  document.addEventListener("visibilitychange", ask);
}
