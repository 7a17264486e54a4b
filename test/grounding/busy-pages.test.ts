import { expect, test } from "bun:test";
import { eventually } from "../support/glovebox.ts";
import { useBrowser } from "./setup.ts";

const { home, site, ok, show } = useBrowser();

test("a key or click whose listener waits for a synchronous request returns after that listener", async () => {
  site.routes["/slowly"] = () => Bun.sleep(500).then(() => new Response("yes"));
  await show(`<input autofocus onkeydown="work()"><button onclick="work()">Go</button><script>
    let done = 0;
    function work() {
      const request = new XMLHttpRequest();
      request.open("GET", "/slowly", false);
      request.send();
      document.title = ++done;
    }</script>`);
  const title = async () => (await ok("browser", { action: "eval", js: "document.title" })).result;
  await ok("press_keys", { keys: "Return" });
  expect(await title()).toBe("1");
  await ok("click_element", { text: "Go" });
  expect(await title()).toBe("2");
});

test("keys that come while a page waits for a synchronous request are not lost", async () => {
  let asked = false;
  site.routes["/slow"] = async () => {
    asked = true;
    return new Response(await Bun.sleep(1000));
  };
  await show(`<input aria-label="Note" oninput="report('typed', value)" onclick="setTimeout(ask, 300)"><script>
    function ask() {
      const request = new XMLHttpRequest();
      request.open("GET", "/slow", false);
      request.send();
    }</script>`);
  await ok("click_element", { text: "Note" });
  await eventually(() => asked);
  expect((await ok("type_text", { text: "abc" })).warnings).toBeUndefined();
  await eventually(() => site.all("typed").includes("abc"), "the field has the keys", 10_000);
});

test("a look that only serves flows adds no warning to a step", async () => {
  const recording = await home.serve({ GLOVEBOX_TOOLS: "desktop,flows" });
  await show(`<button onclick="alert('Saved'); report('closed')">Save</button>`);
  await ok("click_element", { text: "Save" });
  await eventually(async () => (await ok("parse_screen", { image: false, source: "a11y" })).unknown);
  expect((await recording.ok("press_keys", { keys: "shift", instance: 2 })).warnings).toBeUndefined();
  await ok("browser", { action: "dialog" });
  await site.take("closed");
});
