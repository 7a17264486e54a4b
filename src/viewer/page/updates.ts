import type { LiveScreen } from "./screen.ts";
import type { View } from "./view.ts";

const [SHOWN_EVERY_MS, TILE_EVERY_MS, RETRY_MS] = [33, 400, 1000];

/** Asks for each instance's pictures, one update at a time. A page that nobody can see asks for nothing. */
export function followScreens(view: View): void {
  const { socket, screens } = view;

  function ask(screen: LiveScreen) {
    if (screen.asked || document.hidden || screens.get(screen.listed.run) !== screen) return;
    Object.assign(screen, { asked: true, askedAt: performance.now() });
    socket.send({ type: "next", run: screen.listed.run });
  }

  function answered(screen: LiveScreen) {
    view.changed();
    const pause = screen.stalled ? RETRY_MS : screen === view.chosen ? SHOWN_EVERY_MS : TILE_EVERY_MS;
    const again = () => {
      screen.asked = false;
      ask(screen);
    };
    setTimeout(again, screen.askedAt + pause - performance.now());
  }

  socket.on("update", async (update, bytes) => {
    const screen = screens.get(update.run);
    if (!screen) return;
    await screen.apply(update, bytes);
    answered(screen);
  });
  socket.on("stalled", ({ run, error }) => {
    const screen = screens.get(run);
    if (!screen) return;
    screen.stalled = error;
    answered(screen);
  });
  view.onChange(() => screens.forEach(ask));
  document.addEventListener("visibilitychange", () => screens.forEach(ask));
}
