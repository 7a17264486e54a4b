import { expect, test } from "bun:test";
import { InputQueue } from "../../src/supervisor/input-queue.ts";

test("a client that answers keeps the input, and one that gives up waiting is told who has it", async () => {
  const [queue, ended, givesUp] = [new InputQueue(), Promise.withResolvers(), new AbortController()];
  const evictions = [];
  const isSuspended = async () => givesUp.abort() ?? false;
  await queue.turn(ended.promise, { name: "the first", isSuspended, evict: (reason) => evictions.push(reason) });
  const waiting = queue.turn(Promise.resolve(), { name: "the second" }, givesUp.signal);
  await expect(waiting).rejects.toMatchObject({ code: "refused", details: { held_by: "the first" } });
  const third = queue.turn(Promise.resolve(), { name: "the third" });
  ended.resolve();
  expect([await third, evictions]).toEqual([[], []]);
});
