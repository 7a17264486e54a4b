// A page in DevTools' device mode is drawn elsewhere in its window, and at another scale, than it knows of.
import { expect, test } from "bun:test";
import { useBrowser } from "../grounding/setup.ts";

const { ok, show, site } = useBrowser();
const button = (label, style = "") =>
  `<button style="${style}" onclick="report('click', '${label}')">${label}</button>`;
const BODY = `${button("Top")}<div style="height: 2500px; width: 900px"></div>
  <label>Name <input oninput="report('name', value)"></label>${button("Far", "margin-left: 820px")}`;

test("in device mode, clicks and keys reach a page that fits, one that is shrunk, and one that is panned", async () => {
  await show(
    `<p id="mode"></p><script>setInterval(() => (mode.textContent = "Ratio " + devicePixelRatio), 50)</script>`,
  );
  await ok("press_keys", { keys: "F12" });
  await ok("click_element", { text: "Toggle device toolbar", timeout_ms: 40_000 });
  expect((await ok("wait_for_text", { text: "Ratio 2", timeout_ms: 30_000 })).found).toBe(true);
  for (const content of ["width=device-width", "width=980", "width=device-width, initial-scale=1"]) {
    await show(`<meta name="viewport" content="${content}">${BODY}`);
    for (const text of ["Far", "Top"]) {
      await ok("click_element", { text });
      expect(await site.take("click")).toBe(text);
    }
    expect((await ok("fill", { label: "Name", value: "A" })).verified).toBe(true);
    expect(await site.take("name")).toBe("A");
  }
});
