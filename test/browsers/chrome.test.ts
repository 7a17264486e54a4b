import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../support/glovebox.ts";
import { HOME, makeMachine, passesDemo } from "./machine.ts";

test("the demo passes under Google Chrome's rule for DevTools", async () => {
  await using machine = makeMachine({ programs: ["google-chrome"] });
  expect(await passesDemo(machine, "chrome")).toContain("google-chrome on a private display");
});

test("a profile of release 0.1.0 keeps its login, and a link that an app opens goes to the same browser", async () => {
  await using machine = makeMachine({ programs: ["google-chrome"] });
  const profiles = machine.outside(`${HOME}/.local/share/glovebox/profiles`);
  cpSync(join(import.meta.dirname, "released-profiles"), profiles, { recursive: true });
  const cookies = readdirSync(profiles, { recursive: true }).find((path) => path.endsWith("/Cookies"));
  {
    // No cookie lasts longer than 400 days, so the stored one is made young again. Times are microseconds since 1601.
    using database = new Database(join(profiles, cookies));
    const now = (Date.now() + 11_644_473_600_000) * 1000;
    database.run("update cookies set creation_utc = ?1, last_update_utc = ?1, expires_utc = ?1 + 86400000000", [now]);
  }
  const server = await machine.serve();
  const site =
    "python3 -m http.server --bind 127.0.0.1 8000 & until curl -so /dev/null 127.0.0.1:8000; do sleep .1; done";
  await server.ok("launch_app", { command: `sh -c '${site}; exec xterm'`, name: "work", size: "800x600" });
  await server.ok("browser", { action: "navigate", url: "http://127.0.0.1:8000/" });
  expect((await server.ok("browser", { action: "eval", js: "document.cookie" })).result).toBe("user=ana");

  await server.ok("launch_app", {
    command: "sh -c 'google-chrome http://127.0.0.1:8000/?link; exec xterm'",
    instance: 2,
  });
  await eventually(async () =>
    (await server.ok("browser", { action: "tabs" })).tabs.some(({ url }) => url.endsWith("?link")),
  );
  expect(existsSync(machine.outside(`${HOME}/.config/google-chrome`))).toBe(false);
});
