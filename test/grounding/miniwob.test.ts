import { afterAll, expect, test } from "bun:test";
import { serveMiniwob } from "../support/miniwob/server.ts";
import { SOLVERS } from "../support/miniwob/solvers.ts";
import { useBrowser } from "./setup.ts";

const context = useBrowser();
// The benchmark keeps each task's own time limit.
const miniwob = serveMiniwob({ limitMs: 60_000 });
afterAll(() => miniwob.close());

// The benchmark plays every task.
const TASKS = [
  "login-user",
  "click-checkboxes",
  "choose-list",
  "use-slider",
  "drag-items",
  "email-inbox",
  "book-flight",
];

test.each(TASKS)("MiniWoB++ %s is solved with the tools alone", async (task) => {
  for (const seed of [1, 2]) expect(await miniwob.play(context.glovebox, task, seed, SOLVERS[task])).toBe(1);
});
