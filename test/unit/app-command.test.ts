import { afterAll, expect, test } from "bun:test";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { join as joinWords } from "shlex";
import { parseAppCommand } from "../../src/base/system/app-command.ts";
import { browserWords } from "../../src/base/system/browsers.ts";
import { sharingFolders } from "../../src/guest/apps/flatpak.ts";
import { recognise } from "../../src/guest/apps/launcher.ts";
import { chance } from "../faults/chance.ts";

const folder = mkdtempSync("/tmp/glovebox-test-");
afterAll(() => rmSync(folder, { recursive: true }));

function program(name, text = "\x7fELF") {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), text, { mode: 0o755 });
  return join(folder, name);
}
function link(name, target) {
  symlinkSync(target, join(folder, name));
  return join(folder, name);
}
const [snap, flatpak] = [program("snap"), program("flatpak")];

test.each([
  [link("chromium", snap), [], "chromium", "chromium"],
  [link("chromium_beta", snap), [], "chromium_beta", "chromium"],
  [link("libreoffice.writer", snap), [], "libreoffice", "writer"],
  [link("lowriter", "libreoffice.writer"), [], "libreoffice", "writer"],
  [snap, ["run", "--strace", "gnome-calculator", "-e"], "gnome-calculator", "gnome-calculator"],
  [program("firefox", '#!/bin/sh\nexec /snap/bin/firefox "$@"\n'), [], "firefox", "firefox"],
])("%s %j is a snap", (path, args, name, app) => {
  expect(parseAppCommand(path, args).packaged).toEqual({ kind: "snap", name, app });
});

test.each([
  [["run", "org.chromium.Chromium", "--incognito"], "browser", ["--incognito"]],
  [["--user", "run", "--branch=stable", "--command=/app/bin/chromium", "org.chromium.Chromium"], "browser", []],
  [["run", "app/com.google.Chrome/x86_64/stable", "a.b.c"], "browser", ["a.b.c"]],
  [["run", "--command=sh", "org.chromium.Chromium"], "other", []],
  [["run", "org.mozilla.firefox"], "mozilla", []],
  [["run", "org.gnome.TextEditor", "org.chromium.Chromium"], "other", ["org.chromium.Chromium"]],
  [["info", "org.chromium.Chromium"], "other", ["info", "org.chromium.Chromium"]],
])("flatpak %j is of the kind %s", (args, kind, own) => {
  expect(recognise(flatpak, args)).toMatchObject({ kind, args: own });
});

test("npm's electron command is replaced by the program that it would start", () => {
  program("electron/dist/resources/default_app.asar");
  const real = program("electron/dist/electron");
  const command = link("npm-electron", program("electron/cli.js", "#!/usr/bin/env node\n"));
  expect(recognise(command, ["."])).toMatchObject({ kind: "electron", start: [real], args: ["."] });
});

test("a colon in a shared folder is not taken for an access mode", () => {
  expect(sharingFolders(["flatpak", "run", "a.b.c"], ["/a:ro"])).toEqual([
    "flatpak",
    "run",
    "--filesystem=/a\\:ro",
    "a.b.c",
  ]);
});

test("no word of a command is lost or moved, and a quoted setting gives its words back", () => {
  const dice = chance(11);
  const WORDS = ["run", "--user", "-v", "org.chromium.Chromium", "a.b", "", "two words", "it's", "$HOME", "--", "é"];
  for (let round = 0; round < 500; round++) {
    const path = dice.pick([snap, flatpak, "/bin/sh"]);
    const args = Array.from({ length: round % 6 }, () => dice.pick(WORDS));
    const { start, args: own } = recognise(path, args, round % 2 ? [path, ...args.slice(0, 2)] : undefined);
    expect([...start, ...own]).toEqual([path, ...args]);
    expect(browserWords(joinWords([path, ...args]))).toEqual([path, ...args]);
  }
});
