// What a viewer is sent and when, from the supervisor's own parts and a stand-in for the guest.
import { expect, test } from "bun:test";
import sharp from "sharp";
import { packRuns } from "../../src/protocol/runs.ts";
import { Control } from "../../src/supervisor/control.ts";
import { InputQueue } from "../../src/supervisor/input-queue.ts";
import { PersonRequests } from "../../src/supervisor/person/requests.ts";
import { Drawings } from "../../src/supervisor/screen/drawings.ts";
import { Framebuffer } from "../../src/supervisor/screen/framebuffer.ts";
import { PngEncoder } from "../../src/supervisor/screen/png.ts";
import { Watcher } from "../../src/supervisor/screen/watcher.ts";

const [BLUE, RED] = [0x0000ff, 0xff0000];

/** A screen of one pixel. */
function watched() {
  const guest = { colour: BLUE, failing: false, drawn: Promise.withResolvers() };
  const instance = {
    hello: { instance: 2, workspaces: [0] },
    call: async () => ({}),
    queue: new InputQueue(),
    requests: new PersonRequests(),
    actions: { listeners: new Set(), recent: [], note() {} },
    secrets: { any: false },
    png: new PngEncoder(),
    drawings: new Drawings(async () => {
      await guest.drawn.promise;
      guest.drawn = Promise.withResolvers();
      return { pointer: [0, 0] };
    }),
    framebuffer: new Framebuffer(async () => {
      if (guest.failing) throw new Error("the display is frozen");
      const bytes = packRuns(new Uint8Array(Uint32Array.of(guest.colour).buffer), 1);
      return { width: 1, height: 1, boxes: [[0, 0, 1, 1]], bytes };
    }),
  };
  instance.control = new Control(instance);
  const watcher = new Watcher(instance, {});
  return { guest, instance, next: () => watcher.next({ watchOnly: true }, new AbortController().signal) };
}

const colourOf = async ({ bytes }) => (await sharp(bytes).raw().toBuffer()).readUIntBE(0, 3);

test.each([true, false])(
  "a watch-only link gets nothing of a takeover while the screen cannot be read (it saw the takeover begin: %p)",
  async (sawIt) => {
    const { guest, instance, next } = watched();
    const person = {};
    expect(await colourOf(await next())).toBe(BLUE);
    await instance.control.take(person);
    if (sawIt) expect(await next()).toMatchObject({ holder: "person", patches: [] });
    guest.colour = RED;
    await instance.framebuffer.refresh();
    Object.assign(guest, { colour: BLUE, failing: true });
    await instance.control.giveBack(person, "done");
    await expect(next()).rejects.toThrow("frozen");
    guest.failing = false;
    expect(await colourOf(await next())).toBe(BLUE);
  },
);

test("what was drawn while the last update was on its way is sent without a pause", async () => {
  const { guest, next } = watched();
  await next();
  guest.colour = RED;
  guest.drawn.resolve();
  // The stand-in answers within this turn of the event loop, so only a timer could take longer.
  const update = await Promise.race([next(), new Promise((resolve) => setImmediate(resolve))]);
  expect(update && (await colourOf(update))).toBe(RED);
});
