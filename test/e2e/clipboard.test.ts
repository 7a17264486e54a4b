import { afterAll, beforeAll, describe, expect, setDefaultTimeout, test } from "bun:test";
import { spawn } from "node:child_process";
import { worldOn, X_SERVERS } from "../support/displays.ts";
import { openEditor } from "../support/editors.ts";
import { eventually, run } from "../support/glovebox.ts";
import { serveSite } from "../support/site.ts";

setDefaultTimeout(60_000);
const site = serveSite({
  "/paste": `<script>document.onpaste = (event) => report("pasted", event.clipboardData.getData("text"))</script>`,
});
afterAll(() => site.close());
const lines = (count) => Array.from({ length: count }, (_, at) => `${at} größe 東京 😀`).join("\n");

describe.each(X_SERVERS)("on %s", (xServer) => {
  let [world, editor, display] = [];
  const owners = [];
  const paste = async (...flags) => (await run(["xclip", "-o", "-selection", "clipboard", ...flags], display)).stdout;
  /** Has another app own the clipboard. */
  const own = async (content, target = "UTF8_STRING") => {
    await editor.ok("clipboard", { action: "set", text: "ours" });
    const flags = ["-quiet", "-selection", "clipboard", "-t", target];
    const owner = spawn("xclip", flags, { env: display, stdio: ["pipe", "ignore", "ignore"] });
    owners.push(owner);
    owner.stdin.end(content);
    await eventually(async () => (await paste("-t", "TARGETS")).trim().split("\n").length === 2);
    return owner;
  };

  beforeAll(async () => {
    world = await worldOn(xServer);
    editor = await openEditor(world, "gtk3");
    display = await world.home.reach(editor.instance);
  });
  afterAll(() => {
    for (const owner of owners) owner.kill("SIGKILL");
    return world.close();
  });

  test("it starts empty, and what is set outlives the server and stays off the host", async () => {
    expect(await editor.ok("clipboard")).toMatchObject({ text: "", length: 0, empty: true, truncated: false });
    const other = await world.home.serve();
    const set = await other.ok("clipboard", { action: "set", text: "č😀\r\n", instance: editor.instance });
    expect(set).toMatchObject({ set: true, length: 4 });
    await other.close();
    expect(await paste()).toBe("č😀\r\n");
    if (world.host) expect(await world.host.witness("xclip", "-o", "-selection", "clipboard")).toBe("");
  });

  test("an app pastes what was set, and what it copies is read", async () => {
    await editor.ok("clipboard", { action: "set", text: "größe 東京" });
    await editor.ok("press_keys", { keys: "ctrl+v" });
    await eventually(() => editor.text() === "größe 東京");
    await editor.ok("press_keys", { keys: "x ctrl+a ctrl+c" });
    expect((await editor.ok("clipboard")).text).toBe("größe 東京x");
  });

  test("another app's 5,000 characters are read, and a longer text page by page", async () => {
    await own("ab č".repeat(1250));
    expect(await editor.ok("clipboard")).toMatchObject({ text: "ab č".repeat(1250), length: 5000, truncated: false });
    await own(lines(4000));
    let [read, page] = ["", { truncated: true, next_offset: 0 }];
    while (page.truncated) {
      page = await editor.ok("clipboard", { offset: page.next_offset });
      read += page.text;
    }
    expect(read).toBe(lines(4000));
  });

  test("another app's 3 MB are read to their end", async () => {
    const text = lines(125_000);
    await own(text);
    const length = [...text].length;
    expect(await editor.ok("clipboard", { offset: length - 8 })).toMatchObject({ text: "öße 東京 😀", length });
  });

  test("an image is no text, and a lone surrogate does no harm", async () => {
    await own(Buffer.from("89504e47", "hex"), "image/png");
    expect(await editor.ok("clipboard")).toMatchObject({ text: "", empty: true });
    expect((await editor.ok("clipboard", { action: "set", text: "a\ud83d" })).warnings).toHaveLength(1);
    expect((await editor.ok("clipboard")).text).toBe("a\ufffd");
  });

  if (xServer === "Xephyr") return;

  test("an owner that is stopped is an error, which setting mends", async () => {
    (await own("held")).kill("SIGSTOP");
    const failure = await world.server.fails("clipboard");
    expect([failure.code, failure.error]).toEqual(["backend", expect.stringContaining("frozen")]);
    await editor.ok("clipboard", { action: "set", text: "new" });
    expect((await editor.ok("clipboard")).text).toBe("new");
  });

  test("3 MB are set, and pasted into a page", async () => {
    const text = lines(125_000);
    expect(Buffer.byteLength(text)).toBeGreaterThan(3_000_000);
    await editor.ok("launch_app", { command: `chromium ${site.origin}/paste` });
    await editor.ok("clipboard", { action: "set", text });
    await editor.ok("press_keys", { keys: "ctrl+v" });
    expect((await site.take("pasted")) === text).toBe(true);
    expect((await paste()) === text).toBe(true);
    expect((await world.server.fails("clipboard", { action: "set", text: "x".repeat(9e6) })).code).toBe("usage");
  });
});
