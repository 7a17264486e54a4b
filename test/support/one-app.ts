import { afterAll, beforeAll } from "bun:test";
import { takeEvents } from "./app-events.ts";
import { makeHome } from "./glovebox.ts";

/** One server and one app for a group of tests, which begin once the app shows `text`. */
export function useApp(command, text) {
  const home = makeHome();
  const context = {
    click: (text, more) => context.ok("click_element", { text, ...more }),
    fill: (label, value, more) => context.ok("fill", { label, value, ...more }),
    parse: async (more) => (await context.ok("parse_screen", { image: false, ...more })).elements,
    events: (count) => takeEvents(context.app, count),
  };
  beforeAll(async () => {
    Object.assign(context, await home.serve());
    context.app = await context.ok("launch_app", { command });
    await context.ok("wait_for_text", { text, timeout_ms: 30_000 });
  });
  afterAll(() => home.close());
  return context;
}
