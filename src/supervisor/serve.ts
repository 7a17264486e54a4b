import type { Socket } from "node:net";
import { abortable } from "../base/deadline.ts";
import { Failure } from "../base/errors.ts";
import { type Box, crop, shareInside } from "../base/geometry.ts";
import { INPUT_METHODS, type InputApi, READ_METHODS, type ReadApi } from "../protocol/desktop.ts";
import { type Handlers, Link } from "../protocol/link.ts";
import type { SupervisorApi } from "../protocol/supervisor.ts";
import type { Instance } from "./instance.ts";
import { awaitStillness } from "./stillness.ts";

/** Answers one front end's connection. A connection lasts for one tool call, so its end frees whatever the call held. */
export function serve(instance: Instance, socket: Socket): void {
  const link = new Link(socket, socket);
  const { shadow, ids } = instance;
  let holding = false;

  const forward = (method: keyof (InputApi & ReadApi)) => (params: never, signal: AbortSignal) => {
    if (!holding && INPUT_METHODS.includes(method as keyof InputApi))
      throw new Error(`${method} needs the input's turn`);
    return instance.call(method, params, signal);
  };
  const forwarded = Object.fromEntries([...INPUT_METHODS, ...READ_METHODS].map((method) => [method, forward(method)]));

  link.serve<SupervisorApi>({
    ...(forwarded as unknown as Handlers<InputApi & ReadApi>),
    hello: () => instance.hello,
    stop: () => instance.end().then(() => ({})),
    restart: () => instance.restart(),
    ...instance.network.handlers,
    exports: () => ({ exports: instance.exports }),
    occupied: (_, signal) => (instance.starting ? { occupied: true } : instance.call("occupied", {}, signal)),
    async hold(_, signal) {
      // The turn ends only when cancelled input has stopped, and let go of its keys.
      if (!holding) await abortable(instance.queue.turn(link.closed.then(() => link.idle())), signal);
      await abortable(instance.started, signal);
      holding = true;
      return {};
    },
    identify: ({ elements }) => ({ ids: ids.identify(elements) }),
    recall: ({ id }) => ids.recall(id),
    async frame({ region }) {
      const frame = await shadow.refresh();
      const screen: Box = [0, 0, frame.width, frame.height];
      if (region && shareInside(region, screen) < 1)
        throw new Failure("backend", "the display was resized", "Call it again.");
      // A copy: the shadow may change while the socket is still sending.
      const { width, height, data } = crop(frame, region ?? screen);
      return { width, height, bytes: data };
    },
    async version({ boxes }) {
      const { width, height } = await shadow.refresh();
      const rows = boxes?.map(([, top, , down]) =>
        Math.max(0, ...shadow.rowVersions.subarray(Math.max(0, top), top + down)),
      );
      return { width, height, version: rows ? Math.max(0, ...rows) : shadow.version };
    },
    async png() {
      // The first rows are encoded while the guest still reads the later ones.
      const frame = await shadow.refresh(() => instance.png.update(shadow.frame, shadow.rowVersions));
      return { width: frame.width, height: frame.height, bytes: instance.png.encode(frame, shadow.rowVersions) };
    },
    still({ since, ...params }, signal) {
      const busy = async () => since !== undefined && (await instance.call("busy", { since }, signal)).busy;
      return awaitStillness(shadow, params, busy, signal);
    },
  });
}
