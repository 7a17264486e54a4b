import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../../test/support/glovebox.ts";

const PAGES = {
  "AdminLTE 3.2": [
    "index",
    "index2",
    "pages/forms/general",
    "pages/forms/advanced",
    "pages/mailbox/mailbox",
    "pages/UI/buttons",
    "pages/tables/data",
    "pages/kanban",
  ].map((page) => `/admin-lte/${page}.html`),
  TiddlyWiki: ["", "#:[[$:/ControlPanel]]", "#:[[Tagging]]", "#:[[$:/AdvancedSearch]]"].map(
    (view, at) => `/wiki/index.html?${at}${view}`,
  ),
};

/** Runs in the page. A control is visible where a click on some pixel of a 4 px grid goes to it. */
function pageTruth(points) {
  const CONTROLS =
    "a[href], button, input, select, textarea, summary, [role=button], [role=tab], [role=link], [contenteditable=true]";
  const controlAt = (x, y) => {
    const top = document.elementFromPoint(x, y);
    return top?.closest(CONTROLS) ?? top?.closest("label")?.control;
  };
  const visible = new Set();
  for (const control of document.querySelectorAll(`${CONTROLS}, label`)) {
    const { left, top, right, bottom } = control.getBoundingClientRect();
    for (
      let y = Math.max(0, top) + 2;
      y < Math.min(innerHeight, bottom) - 1 && !visible.has(control.control ?? control);
      y += 4
    ) {
      for (
        let x = Math.max(0, left) + 2;
        x < Math.min(innerWidth, right) - 1 && !visible.has(control.control ?? control);
        x += 4
      )
        visible.add(controlAt(x, y));
    }
  }
  const shown = [...visible].filter(
    (one) => one && (one.localName === "input" || one.checkVisibility({ opacityProperty: true })),
  );
  const hit = new Set(points.map(([x, y]) => controlAt(x - screenX, y - screenY - (outerHeight - innerHeight))));
  return {
    total: shown.length,
    missed: shown.filter((one) => !hit.has(one)).map((one) => one.outerHTML.slice(0, 100)),
  };
}

async function listedPoints(glovebox, instance) {
  await glovebox.ok("wait_for_stable", { instance, interval_ms: 600 });
  const points = [];
  for (let page = { truncated: true }; page.truncated; ) {
    page = await glovebox.ok("parse_screen", { instance, image: false, offset: page.next_offset });
    points.push(...page.elements.filter(({ interactive }) => interactive).map(({ center }) => center));
  }
  return points;
}

async function onPage(glovebox, instance, url) {
  await glovebox.ok("browser", { action: "navigate", url, instance });
  await glovebox.ok("wait_for_text", { text: url.includes("wiki") ? "TiddlyWiki" : "Alexander Pierce", instance });
  const js = `(${pageTruth})(${JSON.stringify(await listedPoints(glovebox, instance))})`;
  return (await glovebox.ok("browser", { action: "eval", js, instance })).result;
}

async function inApp(glovebox, instance, words) {
  const command = `/usr/bin/python3 "${join(import.meta.dirname, "truth.py")}" ${words}`;
  const { files_dir, window } = await glovebox.ok("launch_app", { command, instance });
  const [asked, answer] = ["points.json", "truth.json"].map((name) => join(files_dir, name));
  writeFileSync(`${asked}.part`, JSON.stringify(await listedPoints(glovebox, instance)));
  renameSync(`${asked}.part`, asked);
  await eventually(() => existsSync(answer));
  const truth = JSON.parse(readFileSync(answer, "utf8"));
  rmSync(answer);
  await glovebox.ok("manage_window", { action: "kill", window: window.id, instance });
  return truth;
}

/** How many visible controls are listed with a point that hits them, by the page's or the toolkit's own hit test. */
export async function coverage(glovebox, origin) {
  const { instance } = await glovebox.ok("launch_app", { command: "chromium" });
  const row = async (name, screens, measure) => {
    const results = [];
    for (const screen of screens) results.push(await measure(screen));
    const [total, missed] = [results.reduce((sum, one) => sum + one.total, 0), results.flatMap((one) => one.missed)];
    console.log(
      `| ${name} | ${screens.length} | ${total - missed.length} of ${total} | ${(100 - (100 * missed.length) / total).toFixed(1)}% |`,
    );
    for (const one of missed) console.error(`missed: ${one}`);
  };
  console.log("| App | Screens | Controls hit | Share |\n|---|---|---|---|");
  for (const [name, paths] of Object.entries(PAGES))
    await row(name, paths, (path) => onPage(glovebox, instance, origin + path));
  await glovebox.ok("manage_window", { action: "minimize", instance });
  for (const [name, toolkit] of [
    ["GTK 3 dialogs", "gtk"],
    ["Qt 5 dialogs", "qt"],
  ]) {
    await row(name, ["files", "fonts", "colours"], (dialog) => inApp(glovebox, instance, `${toolkit} ${dialog}`));
  }
  await glovebox.ok("close_instance", { instance });
}
