import { expect, test } from "bun:test";
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ROOT, run } from "../support/glovebox.ts";

test.each([
  [{ "base/a.ts": 'import "../tools/b.ts";' }, "base may not import tools"],
  [{ "guest/a.ts": 'import type { B } from "../supervisor/b.ts";' }, "guest may not import supervisor"],
  [{ "tools/a.ts": 'await import("../cli/b.ts");' }, "tools may not import cli"],
  [{ "guest/main.ts": 'import "../base/a.ts";', "base/a.ts": 'import "zod";' }, "guest/main.ts -> base/a.ts loads zod"],
  [{ "cli/a.ts": "Bun.sleep(1);" }, "uses a Bun API"],
  [{ "cli/a.ts": 'use(hello?.isolation !== "sandbox");' }, "compares an isolation's name"],
  [{ "cli/a.ts": 'switch (isolation) { case "display": use(); }' }, "compares an isolation's name"],
  [{ "cli/a.ts": 'use(["sandbox", "container"].includes(spec.isolation));' }, "compares an isolation's name"],
  [{ "guest/elements/a.ts": 'import type { Protocol } from "devtools-protocol";' }, "may know DevTools"],
  [{ "guest/browser/tab.ts": 'import { type B } from "./cdp/connection.ts";' }, "may know DevTools"],
  [{ "base/a.ts": 'import type { B } from "./b.ts";', "base/b.ts": 'import { type A } from "./a.ts";' }, "is a circle"],
  [{ "base/a.ts": "work().catch(() => {});" }, "drops an error"],
  [{ "base/a.ts": "try { work(); } catch { rest(); }" }, "drops an error"],
  [Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`base/${at}.ts`, ""])), "give it subfolders"],
  [{ "stray/a.ts": "" }, "no place in the import rule"],
])("the import rule catches %j", async (files, fault) => {
  const source = mkdtempSync("/tmp/glovebox-test-");
  for (const [name, text] of Object.entries(files)) await Bun.write(join(source, name), text);
  const { code, stdout } = await run([process.execPath, join(ROOT, "build/check-imports.ts"), source], process.env);
  rmSync(source, { recursive: true });
  expect(stdout).toContain(fault);
  expect(code).toBe(1);
});
