import { expect, test } from "bun:test";
import { join } from "node:path";
import { labels, named, useBrowser } from "../grounding/setup.ts";
import { UNDER_DENO } from "../support/glovebox.ts";
import { writeModels } from "./hub.ts";

const context = useBrowser({ GLOVEBOX_VISION: "basic", GLOVEBOX_TOOLS: "desktop,flows" });
const { ok, fails, show, parse, site, home } = context;

/** Drawn for this test on a grid of 24, so they are in no set that was trained on. */
const PATHS = {
  delete: "M4 6.5h16M9 6.5v-3h6v3M6 6.5l1 14h10l1-14M10 10v7M14 10v7",
  search: "M3.5 10a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15 15l6 6",
  home: "M2 12l10-9 10 9M5 10v11h5v-6h4v6h5v-11",
  mail: "M2.5 5h19v14h-19zM2.5 6l9.5 7.5 9.5-7.5",
  lock: "M5 11h14v10h-14zM8 11v-4a4 4 0 0 1 8 0v4M12 15v2",
  download: "M12 3v12M7 10l5 5 5-5M4 16v4.5h16v-4.5",
};
const SCRIBBLE = "M3 4l7 3-6 5 9 1-3 7 10-4-5-5 6-7";
const svg = (path) =>
  `<svg width=22 height=22 viewBox="0 0 24 24" fill=none stroke=#333 stroke-width=2><path d="${path}"/></svg>`;
const button = (path, says, more = "") => `<button onclick="report('click', '${says}')" ${more}>${svg(path)}</button> `;
const toolbar = Object.entries(PATHS).map(([name, path]) => button(path, name));
const guessed = (elements) => labels(elements.filter((element) => element.guessed));

const CANVAS = `<canvas width=500 height=160 onclick="report('click', [event.offsetX, event.offsetY].map((at) => Math.floor(at / 50)))"></canvas><script>
  const pen = document.querySelector("canvas").getContext("2d");
  pen.fillStyle = "#263238"; pen.fillRect(0, 0, 500, 160);
  for (const [at, colour] of ["#e53935", "#43a047", "#1e88e5", "#fff"].entries()) { pen.fillStyle = colour; pen.fillRect(at * 50 + 14, 64, 22, 22); }
  pen.strokeStyle = "#eceff1"; pen.lineWidth = 2; pen.translate(13, 13);
  for (const path of ${JSON.stringify(Object.values(PATHS))}) { pen.stroke(new Path2D(path)); pen.translate(50, 0); }
</script>`;

test("a control with no name is listed by its picture, marked as a guess, and clicked by a synonym", async () => {
  await show(`${toolbar.join("")}${button(SCRIBBLE, "scribble")}`);
  const elements = await parse();
  expect(guessed(elements)).toEqual(Object.keys(PATHS));
  expect(named(elements, "icon")).not.toHaveProperty("guessed");
  const { elements: lines } = await ok("parse_screen", { image: false, compact: true, query: "bin" });
  expect(lines).toEqual([expect.stringMatching(/^\d+ button delete \[guessed\] @/)]);
  expect(await ok("click_element", { text: "Trash" })).toMatchObject({ match: "guess" });
  expect(await site.take("click")).toBe("delete");
  expect((await fails("click_element", { text: "trash", exact: true, timeout_ms: 0 })).code).toBe("not-found");
  // Trees alone read no pixels, and the label that a control had before still finds it.
  expect(guessed(await parse({ source: "a11y" }))).toEqual([]);
  await ok("click_element", { text: "icon", nth: 2, within: "page" });
  expect(await site.take("click")).toBe("search");
});

test("a real name, a tooltip and a part of one all beat a guess, and a named control gets none", async () => {
  await show(`${toolbar.join("")}${button(PATHS.lock, "tooltip", "title=Delete")}
    <button onclick="report('click', 'part')">Mail it now</button>`);
  expect(named(await parse(), "Delete")).not.toHaveProperty("guessed");
  for (const [text, says] of Object.entries({ delete: "tooltip", mail: "part", lock: "lock" })) {
    await ok("click_element", { text });
    expect(await site.take("click")).toBe(says);
  }
});

test("icons that look alike tie, and a row tells them apart, whatever their markup calls them", async () => {
  const row = (name) => `<tr><td>${name}<td>${button(PATHS.delete, name, "class=sc-kqwe")}`;
  await show(`<table>${["Ana", "Omar"].map(row).join("")}</table>`);
  expect(await fails("click_element", { text: "delete" })).toMatchObject({ code: "usage", candidates: [{}, {}] });
  await ok("click_element", { text: "delete", within: "Omar" });
  expect(await site.take("click")).toBe("Omar");
});

test("a picture does not overrule its markup, nor stand for another while an icon has no name", async () => {
  await show(`${button(PATHS.lock, "ban", "class=btn-delete")}${button(PATHS.download, "download")}
    ${button(SCRIBBLE, "scribble", "id=_")}`);
  expect((await fails("click_element", { text: "padlock", timeout_ms: 0 })).code).toBe("not-found");
  const save = { text: "save", within: "page", timeout_ms: 0 };
  expect(await fails("click_element", save)).toMatchObject({ candidates: [{ label: "download", guessed: true }] });
  await show(button(PATHS.download, "download"));
  await ok("click_element", save);
  expect(await site.take("click")).toBe("download");
});

test("`nth` does not count pictures where some are scrolled away", async () => {
  const rows = [1, 2, 3, 4, 5, 6, 7, 8].map((at) => `<p style="height: 200px">${button(PATHS.delete, at)}`);
  await show(rows.join(""));
  await ok("click_element", { text: "delete", nth: 2 });
  expect(await site.take("click")).toBe("2");
  await show(`${rows.join("")}<script>scrollTo(0, 620)</script>`);
  expect(await fails("click_element", { text: "delete", nth: 2 })).toMatchObject({ code: "usage" });
});

test("the id of an icon in pixels does not pass to another icon in its place", async () => {
  await show(`<canvas width=200 height=100></canvas><script>
    const canvas = document.querySelector("canvas"), pen = canvas.getContext("2d");
    pen.lineWidth = 2; pen.translate(30, 30);
    const draw = (path) => { pen.clearRect(-9, -9, 50, 50); pen.stroke(new Path2D(path)); };
    draw("${PATHS.home}");
    canvas.onclick = () => { draw("${PATHS.delete}"); report("click", "canvas"); };
  </script>`);
  const { id } = named(await parse(), "home");
  await ok("click_element", { id });
  await site.take("click");
  const now = named(await parse(), "delete");
  expect((await fails("click_element", { id })).code).toBe("not-found");
  await ok("click_element", { id: now.id });
  expect(await site.take("click")).toBe("canvas");
});

test("a guess is no text to wait for, no change, and no target of a flow", async () => {
  await show(`${button(PATHS.lock, "lock")}<button onclick="this.innerHTML = other.innerHTML">${svg(PATHS.mail)}</button>
    <template id=other>${svg(PATHS.home)}</template>`);
  expect(guessed(await parse())).toEqual(["lock", "mail"]);
  expect(await ok("wait_for_text", { text: "lock", timeout_ms: 0 })).toMatchObject({ found: false });
  const { changes } = await ok("click_element", { text: "mail", observe: "changes" });
  expect(changes.changed.filter(({ guessed }) => guessed)).toMatchObject([{ label: "home", states: ["focused"] }]);
  expect([changes.appeared, changes.disappeared].flat().filter(({ source }) => source === "dom")).toEqual([]);

  await ok("click_element", { text: "padlock" });
  const { path } = await ok("save_flow", { name: "icons" });
  const saved = await Bun.file(path).text();
  expect(saved).not.toMatch(/padlock|: lock/);
  expect(saved.trimEnd()).toMatch(/text: icon[^-]*nth: 1[^-]*$/);
});

test("icons and swatches on a canvas are named, and clicked by name", async () => {
  await show(CANVAS);
  const swatches = ["red", "green", "blue", "white"].map((colour) => `${colour} swatch`);
  expect(guessed(await parse())).toEqual([...Object.keys(PATHS), ...swatches]);
  expect(await ok("click_element", { text: "envelope" })).toMatchObject({ match: "guess" });
  expect(await site.take("click")).toEqual([3, 0]);
  await ok("click_element", { text: "blue" });
  expect(await site.take("click")).toEqual([2, 1]);
});

test("`local` names icons too, in the calling process under Deno", async () => {
  await show(`${toolbar[0]}<br>${CANVAS}`);
  const env = { GLOVEBOX_VISION: "local", GLOVEBOX_MODELS: writeModels(join(home.folder, "models")) };
  const deno = await home.serve({ ...env, GLOVEBOX_VISION_SERVICE: "0" }, UNDER_DENO);
  const read = await deno.ok("parse_screen", { image: false, instance: context.launched.instance });
  expect(read).toMatchObject({ vision: "local", via: "in-process" });
  expect(guessed(read.elements).slice(0, 3)).toEqual(["delete", "delete", "search"]);
});
