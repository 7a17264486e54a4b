// Long documents and lists in native apps.
import { afterEach, expect, test } from "bun:test";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { takeEvents } from "../support/app-events.ts";
import { eventually, makeHome, ROOT } from "../support/glovebox.ts";
import { soffice, textDocument } from "../support/office.ts";

let home;
afterEach(() => home.close());

async function start(commandIn) {
  home = makeHome({ GLOVEBOX_VISION: "none" });
  const glovebox = await home.serve();
  return { ...glovebox, app: await glovebox.ok("launch_app", { command: commandIn(home.folder) }) };
}

function written(folder, name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const sentence = (number, thing = "cart") =>
  `Sentence ${number} tells of the ${thing} that rolled down the long hill and into the village, where nobody expected it.`;
const story = (length, things) => Array.from({ length }, (_, at) => sentence(at + 1, things[at + 1]));

test("Writer's last page is searched, read, selected in and clicked", async () => {
  const lines = story(100, { 3: "wheel", 95: "zebra crossing" });
  const blocks = lines.toSpliced(4, 0, [["Ana", "Rome"]]);
  const { ok, fails } = await start((folder) => soffice(written(folder, "story.fodt", textDocument(blocks))));
  expect(await ok("wait_for_text", { text: "zebra crossing", timeout_ms: 50_000 })).toMatchObject({ found: true });
  expect(await ok("wait_for_text", { text: "story.fodt" })).toMatchObject({
    window: expect.stringContaining("Writer"),
  });
  const { elements } = await ok("parse_screen", { query: "zebra", image: false });
  expect(elements).toMatchObject([{ label: lines[94], states: ["offscreen"] }]);
  expect((await ok("read_element")).text).toBe(lines.toSpliced(4, 0, "Ana\tRome").join("\n"));

  expect((await fails("select_text", { text: "cart" })).candidates[1].context).toContain("Sentence 2");
  expect(await ok("select_text", { text: "Zebra  crossing" })).toMatchObject({
    selected: "zebra crossing",
    verified: true,
  });
  await ok("type_text", { text: "bridge" });
  await ok("click_element", { text: "wheel", count: 2 });
  await ok("type_text", { text: "barrel" });
  expect(await ok("fill", { label: "B1", value: "Oslo" })).toMatchObject({ verified: true });
  await ok("press_keys", { keys: "ctrl+s" });
  const read = () => readFileSync(join(home.folder, "story.fodt"), "utf8");
  const saved = (await eventually(() => /<office:meta>.*<\/office:document>/s.exec(read())?.[0])).replace(
    /<[^>]*>/g,
    "",
  );
  for (const text of [sentence(3, "barrel"), sentence(95, "bridge"), "Oslo"]) expect(saved).toContain(text);
  expect(saved).not.toContain("Rome");
});

test.each(["mousepad", "featherpad"])("%s's whole text is read, and words far down are hit", async (editor) => {
  const text = `🙂🙂 ${story(400, { 200: "wheel", 390: "zebra" }).join("\n")}\n`;
  const { ok, fails } = await start((folder) => `${editor} ${written(folder, "story.txt", text)}`);
  await ok("wait_for_text", { text: "zebra" });
  expect((await ok("read_element")).text).toBe(text);
  expect((await ok("read_element", { offset: [...text].length - 4 })).text).toBe("it.\n");
  expect((await fails("select_text", { text: "Sentence 39", nth: 2 })).code).toBe("not-found");
  expect(await ok("select_text", { text: "zebra" })).toMatchObject({ verified: true });
  await ok("type_text", { text: "bridge" });
  if (editor === "featherpad") {
    // Qt's plain text view gives every line the place of the first.
    expect((await fails("click_element", { text: "wheel" })).fix).toContain("select_text");
    await ok("select_text", { text: "wheel" });
  } else await ok("click_element", { text: "wheel", count: 2 });
  await ok("type_text", { text: "barrel" });
  await ok("press_keys", { keys: "ctrl+s" });
  const read = () => readFileSync(join(home.folder, "story.txt"), "utf8");
  await eventually(() => read().includes("bridge"));
  expect(read()).toBe(text.replace("zebra", "bridge").replace("wheel", "barrel"));
});

test.each(["gtk3", "qt", "qt-tree"])("a row of a long %s view is found out of view", async (kind) => {
  const { ok, fails, app } = await start(() => `/usr/bin/python3 "${ROOT}/test/apps/tables.py" ${kind}`);
  await ok("click_element", { text: "Order 250" });
  await ok("click_element", { text: "Paid", within: "Order 12" });
  expect(await takeEvents(app, 2)).toEqual([
    ["clicked", 249, 0],
    ["clicked", 11, 2],
  ]);
  expect((await fails("click_element", { text: "Order 301", timeout_ms: 0 })).code).toBe("not-found");
  expect(await ok("read_element", { range: "B299:C400" })).toMatchObject({
    range: "B299:C300",
    headers: ["Customer", "State"],
    rows: [
      ["Customer 2093", "Open"],
      ["Customer 2100", "Paid"],
    ],
  });
  if (kind === "qt-tree") return;
  const [{ id }] = (await ok("parse_screen", { query: "Customer 1400", image: false })).elements;
  expect(await ok("fill", { ...(kind === "qt" ? { label: "B200" } : { id }), value: "Ana" })).toMatchObject({
    verified: true,
  });
  expect(await takeEvents(app, 2)).toContainEqual(["edited", 199, 1, "Ana"]);
});

test("Thunar's list is searched and dragged in, and its icons are not taken for all there is", async () => {
  const { ok, fails } = await start((folder) => {
    mkdirSync(join(folder, "files/archive"), { recursive: true });
    for (let number = 1; number <= 200; number++) written(folder, `files/report-${number}.txt`, "");
    return `thunar ${folder}/files`;
  });
  await ok("wait_for_text", { text: "200 files" });
  const missed = await fails("click_element", { text: "report-150.txt", timeout_ms: 0 });
  expect([missed.cause, missed.warnings.join()]).toEqual(["unknown", expect.stringContaining("list view")]);
  await ok("click_element", { text: "View > List View" });
  await ok("drag", { from: "report-2.txt", to: "archive", modifiers: "ctrl" });
  await eventually(() => existsSync(join(home.folder, "files/archive/report-2.txt")), "the file arrives");
  expect(existsSync(join(home.folder, "files/report-2.txt"))).toBe(true);
  await ok("click_element", { text: "report-150.txt" });
  await ok("press_keys", { keys: "F2" });
  expect((await ok("wait_for_text", { text: 'Rename "report-150.txt"' })).found).toBe(true);
});
