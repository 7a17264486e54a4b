import { afterAll, beforeAll, expect, setDefaultTimeout, test } from "bun:test";
import { mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, makeHome } from "../support/glovebox.ts";
import { runFolders } from "../support/processes.ts";

setDefaultTimeout(90_000);
let home, server, files;
beforeAll(async () => {
  home = makeHome({ TZ: "Asia/Tokyo", WAYLAND_DISPLAY: "wayland-9" });
  server = await home.serve();
  const launched = await server.ok("launch_app", { command: "xterm -T 'two words; $HOME'", size: "800x600" });
  expect(launched).toMatchObject({ instance: 2, width: 800, height: 600, warnings: [] });
  expect(launched.window).toMatchObject({ title: "two words; $HOME", states: ["maximized"] });
  files = launched.files_dir;
});
afterAll(() => home.close());

test.each([
  [{ command: "no-such-program" }, "not-found", "no-such-program"],
  [
    { command: "sh -c 'echo last words; exit 7'" },
    "backend",
    "status 7 before it opened a window. Its last output: last words",
  ],
  [{ command: "true" }, "backend", "status 0"],
  [{ command: "xterm -T 'open" }, "usage", "cannot be split"],
  [{ command: " " }, "usage", "names no program"],
  [{ command: "xterm", size: "99999x1" }, "usage", "size"],
  [{ command: "xterm", name: "a\nb" }, "usage", "name"],
])("launching %j fails and leaves no instance", async (args, code, error) => {
  expect(await server.fails("launch_app", args)).toMatchObject({ code, error: expect.stringContaining(error) });
  expect(runFolders(home)).toHaveLength(1);
});

test("a second app, the first with GTK on this bus, comes promptly and gets the keys", async () => {
  writeFileSync(join(files, "note.txt"), "");
  const begun = Date.now();
  const { window } = await server.ok("launch_app", { command: "mousepad note.txt", instance: 2 });
  // A bus that waits for a portal takes 25 s or more.
  expect(Date.now() - begun).toBeLessThan(20_000);
  expect((await server.ok("window_info")).active.id).toBe(window.id);
  await server.ok("type_text", { text: "saved" });
  await server.ok("press_keys", { keys: "ctrl+s" });
  await eventually(() => readFileSync(join(files, "note.txt"), "utf8") === "saved");
});

test("a failed second app leaves the instance running", async () => {
  await server.fails("launch_app", { command: "false", instance: 2 });
  expect((await server.ok("list_instances")).instances).toMatchObject([{ instance: 2, up: true }]);
});

test("open_file passes the path as one word, to the app or to the default handler", async () => {
  const name = "-a $(b) é.txt";
  writeFileSync(join(files, name), "text");
  const viewer = `sh -c 'exec xterm -T "$0"'`;
  const opened = await server.ok("open_file", { filepath: name, app: viewer });
  expect(opened).toMatchObject({ opened: join(files, name), app: "sh", window: { title: join(files, name) } });

  const applications = join(home.folder, ".local/share/applications");
  mkdirSync(applications, { recursive: true });
  writeFileSync(
    join(applications, "own.desktop"),
    "[Desktop Entry]\nType=Application\nExec=xterm -T handler -e less %f\n",
  );
  writeFileSync(join(applications, "mimeapps.list"), "[Default Applications]\ntext/plain=own.desktop\n");
  writeFileSync(join(home.folder, "at home.txt"), "text");
  const handled = await server.ok("open_file", { filepath: "~/at home.txt" });
  expect(handled).toMatchObject({ app: "xdg-open", window: { title: "handler" } });

  expect((await server.fails("open_file", { filepath: name, app: "false" })).error).toContain("status 1");
  expect((await server.fails("open_file", { filepath: "missing.txt" })).code).toBe("not-found");
});

test("list_files gives the newest 200, in local time, and marks what is unfinished", async () => {
  for (const name of readdirSync(files)) rmSync(join(files, name));
  const make = (name, seconds) => {
    writeFileSync(join(files, name), "12345");
    utimesSync(join(files, name), seconds, seconds);
  };
  make("a.csv.crdownload", 1_700_000_000);
  make("b.csv", 1_600_000_000);
  mkdirSync(join(files, "folder"));
  expect(await server.ok("list_files")).toMatchObject({
    dir: files,
    truncated: false,
    files: [
      { name: "folder", is_dir: true },
      { name: "a.csv.crdownload", bytes: 5, partial: true, modified: "2023-11-15T07:13:20" },
      { name: "b.csv", partial: false, is_dir: false },
    ],
  });
  for (let index = 0; index < 250; index++) make(`old-${index}`, 1000 + index);
  expect(await server.ok("list_files")).toMatchObject({ count: 200, truncated: true });
  rmSync(files, { recursive: true });
  expect((await server.ok("list_files")).count).toBe(0);
});

test("app_log keeps the end of a flood, and works after the instance has gone", async () => {
  const own = await home.serve();
  const { instance } = await own.ok("launch_app", {
    command: "sh -c 'seq 900000; exec xterm 2>/dev/null'",
    size: "400x300",
  });
  await eventually(async () => (await own.ok("app_log", { lines: 1 })).lines[0] === "900000");
  await own.ok("close_instance", { instance });
  const log = await own.ok("app_log", { lines: 9999 });
  expect(log).toMatchObject({ instance, truncated: true, warnings: [expect.stringContaining("clamped")] });
  expect(log.lines).toHaveLength(500);
  expect(log.lines.at(-1)).toBe("900000");
  expect(log.total_lines).toBeLessThan(700_000);
  expect((await own.fails("app_log", { instance: 40 })).code).toBe("not-found");
});

test("an app that detaches, and shows its window seconds later, is waited for and keeps its name in use", async () => {
  const own = await home.serve();
  const command = `setsid -f sh -c 'sleep 3; exec xterm -T late'`;
  const { instance, window } = await own.ok("launch_app", { command, name: "late", size: "400x300" });
  expect(window.title).toBe("late");
  expect((await own.fails("launch_app", { command: "xterm", name: "late" })).code).toBe("refused");
  await own.ok("close_instance", { instance });
});
