import { expect, test } from "bun:test";
import { featureFlags, graphicsFlags, withoutFeatures } from "../../src/guest/apps/browser-flags.ts";

const lists = (...words) => featureFlags(words).map((flag) => flag.replace(/^.*?=/, "").split(","));

test("a command's features join ours, from every flag that lists some", () => {
  const [enabled, disabled] = lists();
  const words = ["--enable-features=A:x/1,B<Trial", "-disable-features=C", "--enable-features=", "--enable-features=D"];
  expect(lists("chromium", ...words, "http://a/--enable-features=E")).toEqual([
    [...enabled, "A:x/1", "B<Trial", "D"],
    [...disabled, "C"],
  ]);
  expect(withoutFeatures([...words, "--lang=de", "page.html"])).toEqual(["--lang=de", "page.html"]);
});

test("a feature that the command names is as it says", () => {
  const [enabled, disabled] = lists(
    "--enable-features=*WebUIOmniboxPopup<T",
    "--disable-features=NetworkServiceInProcess2",
  );
  expect(enabled).toEqual(["*WebUIOmniboxPopup<T"]);
  expect(disabled).toContain("NetworkServiceInProcess2");
  expect(disabled).not.toContain("WebUIOmniboxPopup");
  expect(lists("--enable-features=NetworkServiceSandbox")[0]).toEqual(["NetworkServiceSandbox"]);
});

test("the GPU is turned off only where there is none, and the command says nothing of graphics", () => {
  expect(graphicsFlags(["chromium", "--single-process", "--app=http://gpu/", "gl"], false)).toEqual(["--disable-gpu"]);
  expect(graphicsFlags(["chromium"], true)).toEqual([]);
  for (const flag of ["--ignore-gpu-blocklist", "--use-gl=angle", "--use-angle=vulkan", "--enable-unsafe-webgpu"])
    expect(graphicsFlags(["chromium", flag], false)).toEqual([]);
});
