// Only OCR can find a secret in a canvas, and in a picture of a page that has changed since.
import { afterAll, expect, test } from "bun:test";
import { makeHome } from "../support/glovebox.ts";
import { leaks, readPicture, setSecret } from "../support/secrets.ts";
import { serveSite } from "../support/site.ts";

const SECRET = "Qz7#vW9xKp2$Lm4R/t";
const site = serveSite({
  "/": `<input type="password" aria-label="Password" onchange="draw(value)"><br><canvas width=700 height=400></canvas><script>
    function draw(value) {
      const canvas = document.querySelector("canvas").getContext("2d");
      const fonts = ["DejaVu Sans", "Liberation Sans", "Liberation Serif"].flatMap((face) => [13, 15, 17, 20].map((size) => size + "px " + face));
      for (const [at, font] of fonts.entries()) Object.assign(canvas, { font }).fillText(value, 10, 25 + at * 30);
      canvas.fillText("Plainly drawn", 450, 390);
    }</script>`,
});
const home = makeHome({ GLOVEBOX_VISION: "basic" });
afterAll(() => Promise.all([home.close(), site.close()]));

test("a password that reads as no word is covered in each font", async () => {
  await setSecret(home, "drawn", SECRET, "--for", site.origin);
  const { ok } = await home.serve();
  await ok("launch_app", { command: `chromium ${site.origin}`, size: "800x600" });
  const { image } = await ok("fill", { label: "Password", secret: "drawn", commit: true, observe: "screenshot" });
  const text = await readPicture(image);
  expect(text).toContain("Plainly drawn");
  expect([text, leaks(text, SECRET)]).toEqual([text, []]);
});
