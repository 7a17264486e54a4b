import { afterEach, expect, jest, test } from "bun:test";
import { ClientTurn } from "../../src/supervisor/client-turn.ts";
import { InputQueue } from "../../src/supervisor/input-queue.ts";

afterEach(() => jest.useRealTimers());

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

test("a holder that hangs in the middle of an exchange loses the input, later than one that reads pixels would answer", async () => {
  jest.useFakeTimers();
  const [never, called, told] = [new Promise(() => {}), [], []];
  const instance = { queue: new InputQueue(), actions: { note() {} }, call: async (method) => called.push(method) };
  const hung = { call: () => never, closed: never, idle: async () => {}, isIdle: false };
  const stop = new AbortController();
  await new ClientTurn(instance, hung, stop).wait(process.pid);
  const waiting = instance.queue.turn(never, { name: "the second", waitsFor: (name) => told.push(name) });
  const pass = async (seconds) => {
    for (let step = 0; step < seconds * 2; step++) {
      jest.advanceTimersByTime(500);
      for (let job = 0; job < 50; job++) await null;
    }
  };
  await pass(2);
  expect(told).toEqual([`the client in process ${process.pid}`]);
  await pass(30);
  expect(stop.signal.aborted).toBe(false);
  await pass(10);
  expect([stop.signal.aborted, called]).toEqual([true, ["releaseInput"]]);
  expect([await waiting, told.slice(1)]).toEqual([[expect.stringContaining("is suspended")], [undefined]]);
});
