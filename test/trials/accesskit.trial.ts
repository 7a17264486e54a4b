// Real AccessKit apps, which build a tree only when the session says that accessibility is on. Needs pip and cargo.
import { expect, test } from "bun:test";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import { eventually, makeHome, ROOT } from "../support/glovebox.ts";

/** Kept between runs, since egui takes minutes to build. */
const BUILD = join(ROOT, ".tools/accesskit");
cpSync(join(ROOT, "test/apps/accesskit"), BUILD, { recursive: true });

async function slint() {
  await $`/usr/bin/python3 -m pip install --quiet --upgrade --target ${BUILD}/packages slint==1.9.2a1`.quiet();
  return `env SLINT_BACKEND=winit-software "PYTHONPATH=${BUILD}/packages" /usr/bin/python3 "${BUILD}/order.py"`;
}

async function egui() {
  await $`cargo build --quiet`.cwd(BUILD);
  return `"${BUILD}/target/debug/order"`;
}

test.each(Object.entries({ slint, egui }))(
  "a form in %s is listed, filled and sent, with no pixels read",
  async (_, build) => {
    const command = await build();
    const home = makeHome({ GLOVEBOX_VISION: "none" });
    try {
      const { ok } = await home.serve();
      await ok("launch_app", { command, size: "600x400" });
      const { warnings, element } = await ok("wait_for_text", { text: "Save" });
      expect({ warnings, element }).toMatchObject({
        warnings: undefined,
        element: { type: "button", source: "atspi" },
      });
      await ok("fill", { label: "Name", value: "Žan" });
      expect(await ok("fill", { label: "Gift", value: "true" })).toMatchObject({ verified: true });
      await ok("click_element", { text: "Save" });
      await eventually(async () => (await ok("app_log")).lines.includes("saved Žan true"), "the app gets the values");
    } finally {
      await home.close();
    }
  },
);
