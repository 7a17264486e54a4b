// Screens of real apps with their toolbars, captured once. Their accessibility trees are the truth.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import type { Frame } from "../../src/base/geometry.ts";
import type { ScreenElement } from "../../src/protocol/elements.ts";
import { makeHome } from "../../test/support/glovebox.ts";
import { debianPackages } from "../../test/support/outside.ts";
import * as gimp from "../../test/trials/native-apps/gimp.ts";
import * as jedit from "../../test/trials/native-apps/jedit.ts";
import { frameOf } from "./icon-score.ts";
import { TOOLS } from "./screens.ts";

const FOLDER = join(TOOLS, "app-screens-1");
const PACKAGES = [...gimp.packages, ...jedit.packages, "inkscape", "gnumeric", "thunar", "featherpad", "sqlitebrowser"];
const TEXT = "/usr/share/common-licenses/BSD";

/** An app, a text that it shows once it is ready, and the menu path to a dialog with what that shows. */
type App = [toolkit: string, command: string, ready: string, dialog?: [path: string, ready: string]];

/** KeePassXC and LibreOffice are no test, since their icons are among those trained on. */
const APPS: Record<"tuning" | "test", Record<string, App>> = {
  tuning: {
    widgets: ["GTK", "gtk3-widget-factory", "togglebutton"],
    mousepad: ["GTK", `mousepad ${TEXT}`, "Document", ["Edit > Preferences", "Show line numbers"]],
    writer: ["GTK", "soffice --norestore --nologo --writer", "Styles"],
    keepassxc: ["Qt", "keepassxc", "Database", ["Tools > Settings", "Startup"]],
  },
  test: {
    gimp: ["GTK", "gimp --no-splash --no-fonts ~/photo.png", "(imported)"],
    inkscape: ["GTK", "inkscape ~/photo.svg", "Extensions"],
    gnumeric: ["GTK", "gnumeric --no-splash", "Statistics", ["Edit > Search", "Search for"]],
    thunar: ["GTK", "thunar /usr/share/common-licenses", "Bookmarks"],
    featherpad: ["Qt", `featherpad ${TEXT}`, "Options", ["Options > Preferences", "Window"]],
    sqlitebrowser: ["Qt", "sqlitebrowser", "Tools", ["Edit > Preferences", "Default location"]],
    jedit: ["Java", `jedit -nosplash -noserver -settings=~ ${TEXT}`, "Utilities", ["Search > Find", "Search for"]],
  },
};

export interface AppScreen {
  name: string;
  app: string;
  toolkit: string;
  path: string;
  frame: Frame;
  controls: ScreenElement[];
}

async function capture(name: string, [, command, ready, dialog]: App): Promise<void> {
  const home = makeHome();
  const { folder } = home;
  try {
    await gimp.seed({ folder });
    jedit.seed({ folder });
    writeFileSync(join(folder, "photo.svg"), '<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300"/>');
    const server = await home.serve();
    const save = async (screen: string, text: string) => {
      const shown = await server.ok("wait_for_text", { text, timeout_ms: 45_000 }, { timeout: 200_000 });
      if (!shown.found) throw new Error(`${name} never showed ${text}`);
      await server.ok("wait_for_stable", { interval_ms: 2000, timeout_ms: 20_000, threshold: 0.001 });
      const controls: ScreenElement[] = [];
      for (let more = true; more; ) {
        const page = await server.ok("parse_screen", { source: "a11y", image: false, offset: controls.length });
        controls.push(...page.elements);
        more = page.truncated;
      }
      writeFileSync(join(FOLDER, `${screen}.png`), (await server.ok("screenshot", { format: "png" })).image);
      writeFileSync(join(FOLDER, `${screen}.json`), JSON.stringify(controls));
    };
    await server.ok("launch_app", { command: command.replaceAll("~", folder) }, { timeout: 200_000 });
    await save(name, ready);
    if (!dialog) return;
    await server.ok("click_element", { text: dialog[0] });
    await save(`${name}-dialog`, dialog[1]);
  } finally {
    await home.close();
  }
}

/** Captures what is missing. */
export async function appScreens(split: keyof typeof APPS): Promise<AppScreen[]> {
  mkdirSync(FOLDER, { recursive: true });
  const screens: AppScreen[] = [];
  for (const [app, how] of Object.entries(APPS[split])) {
    const names = how[3] ? [app, `${app}-dialog`] : [app];
    if (!names.every((name) => existsSync(join(FOLDER, `${name}.json`)))) {
      debianPackages([...PACKAGES, "keepassxc", "libreoffice-writer"]);
      await capture(app, how);
    }
    for (const name of names) {
      const [path, controls] = [
        join(FOLDER, `${name}.png`),
        JSON.parse(readFileSync(join(FOLDER, `${name}.json`), "utf8")),
      ];
      screens.push({ name, app, toolkit: how[0], path, frame: await frameOf(sharp(path)), controls });
    }
  }
  return screens;
}
