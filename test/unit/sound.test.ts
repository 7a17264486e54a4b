import { expect, test } from "bun:test";
import { RecentSound } from "../../src/guest/sound/recent-sound.ts";
import { captured, MAX_CAPTURED_BYTES } from "../../src/protocol/sound/pcm.ts";
import { SoundRelay } from "../../src/supervisor/person/sound-relay.ts";
import { Soundtrack } from "../../src/viewer/video/soundtrack.ts";
import { chance } from "../faults/chance.ts";

/** Frames that hold their own number, from 1. */
const numbered = (from, count) => Buffer.from(Uint32Array.from({ length: count }, (_, at) => from + at + 1).buffer);

test("however a stream is cut and taken, each piece is whole frames from its stated place, and none is too long", () => {
  const { between } = chance("recent sound");
  const stream = Buffer.concat([numbered(0, 60_000), Buffer.alloc(800_000), numbered(260_000, 60_000)]);
  for (let round = 0; round < 8; round++) {
    const [recent, most] = [new RecentSound(), between(1, 30)];
    let [taken, sent] = [0, 0];
    for (let at = 0; at < stream.length; ) {
      for (let chunks = between(1, most); chunks > 0 && at < stream.length; chunks--) {
        const chunk = stream.subarray(at, at + between(1, 9999));
        recent.add(chunk);
        at += chunk.length;
      }
      const { end, bytes = Buffer.alloc(0) } = captured.parse({ capture: 1, ...recent.take() });
      expect(end).toBe(at >> 2);
      expect(stream.subarray(end * 4 - bytes.length, end * 4).equals(bytes)).toBe(true);
      // What is left out is silence, unless there was more than may be kept.
      const omitted = stream.subarray(taken * 4, end * 4 - bytes.length);
      expect(bytes.length === MAX_CAPTURED_BYTES || omitted.every((byte) => byte === 0)).toBe(true);
      [taken, sent] = [end, sent + bytes.length];
    }
    expect(sent).toBeLessThan(stream.length / 2 + MAX_CAPTURED_BYTES);
  }
});

test("a soundtrack keeps each stretch within 60 ms of its time, through gaps and overlaps, and has the video's length", async () => {
  const { between, pick } = chance("soundtrack");
  for (let round = 0; round < 20; round++) {
    const written = [];
    const track = new Soundtrack(async (bytes) => void written.push(bytes));
    const endMs = between(1, 3000);
    for (let ms = between(-200, 200); ms < 3500; ) {
      const length = between(10, 300);
      await track.add(ms, numbered((ms + 1000) * 48, length * 48), endMs);
      ms = Math.max(-500, ms + length + pick([0, 0, 0, between(-30, 30), between(-200, 900)]));
    }
    await track.fillUpTo(endMs);
    const frames = new Uint32Array(new Uint8Array(Buffer.concat(written)).buffer);
    expect(frames.length).toBe(endMs * 48);
    expect(frames.findIndex((frame, at) => frame && Math.abs(frame - 1 - 48_000 - at) > 60 * 48)).toBe(-1);
  }
});

test("a guest that floods the supervisor fills no more than the backlog, and is asked once for all listeners", async () => {
  const { promise: flooded, resolve } = Promise.withResolvers();
  let [calls, end] = [0, 0];
  const fetch = async () => {
    if (++calls > 12) return resolve() ?? new Promise(() => {});
    end += MAX_CAPTURED_BYTES / 4;
    return { capture: 1, end, bytes: new Uint8Array(MAX_CAPTURED_BYTES) };
  };
  const relay = new SoundRelay(fetch, { holder: () => "agent", listeners: new Set() });
  const [slow, quick] = [relay.listener(), relay.listener()];
  const ask = (listener) => listener({ watchOnly: false, backlogMs: 1e9 }, new AbortController().signal);
  await Promise.all([ask(slow), ask(quick)]);
  while (calls <= 12) await ask(quick);
  await flooded;
  let missed = 0;
  for (let heard = await ask(slow); heard.bytes; heard = await ask(slow)) missed += heard.bytes.length;
  expect(missed).toBeLessThanOrEqual(4 * MAX_CAPTURED_BYTES);
  expect(calls).toBe(13);
  expect(captured.safeParse({ capture: 1, end: 1, bytes: new Uint8Array(MAX_CAPTURED_BYTES + 4) }).success).toBe(false);
});
