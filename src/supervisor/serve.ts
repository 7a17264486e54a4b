import type { Socket } from "node:net";
import { abortable } from "../base/deadline.ts";
import { Failure } from "../base/errors.ts";
import { type Box, crop, shareInside } from "../base/geometry.ts";
import { INPUT_METHODS, type InputApi, READ_METHODS, type ReadApi } from "../protocol/desktop.ts";
import { type Handlers, Link } from "../protocol/link.ts";
import type { SupervisorApi } from "../protocol/supervisor.ts";
import type { Instance } from "./instance.ts";
import { Recorder } from "./recorder.ts";
import { awaitStillness } from "./settle.ts";
import { Watcher } from "./watching.ts";

/** Their success is reported even if a person has taken control meanwhile, since it has happened. */
const CHANGING = new Set<string>([...INPUT_METHODS, "execute", "writeFile", "editFile"]);

type AgentsApi = InputApi &
  ReadApi &
  Pick<SupervisorApi, "admit" | "hold" | "version" | "identify" | "recall" | "frame" | "png" | "still">;
type Handler = (params: never, signal: AbortSignal) => unknown;

/** What tools ask for. `turnEnded` is when this connection's turn at the input is over. */
function agentsHandlers(
  instance: Instance,
  recorder: Recorder,
  turnEnded: () => Promise<unknown>,
): Handlers<AgentsApi> {
  const { framebuffer, ids } = instance;
  let holding = false;
  const forward = (method: keyof (InputApi & ReadApi)) => async (params: never, signal: AbortSignal) => {
    if (!INPUT_METHODS.includes(method as keyof InputApi)) return instance.call(method, params, signal);
    if (!holding) throw new Error(`${method} needs the input's turn`);
    const result = await instance.call(method, params, signal);
    recorder.noteInput(params, result);
    return result;
  };
  const forwarded = Object.fromEntries([...INPUT_METHODS, ...READ_METHODS].map((method) => [method, forward(method)]));
  return {
    ...(forwarded as unknown as Handlers<InputApi & ReadApi>),
    admit: () => ({}),
    async hold(_, signal) {
      if (!holding) await abortable(instance.queue.turn(turnEnded()), signal);
      await abortable(instance.started, signal);
      holding = true;
      return {};
    },
    identify: ({ elements }) => ({ ids: ids.identify(elements) }),
    recall: ({ id }) => ids.recall(id),
    async frame({ region }) {
      const frame = await framebuffer.refresh();
      const screen: Box = [0, 0, frame.width, frame.height];
      if (region && shareInside(region, screen) < 1)
        throw new Failure("backend", "the display was resized", "Call it again.");
      // A copy: the framebuffer may change while the socket is still sending.
      const { width, height, data } = crop(frame, region ?? screen);
      return { width, height, bytes: data };
    },
    async version({ boxes }) {
      const { width, height } = await framebuffer.refresh();
      const rows = boxes?.map(([, top, , down]) =>
        Math.max(0, ...framebuffer.rowVersions.subarray(Math.max(0, top), top + down)),
      );
      return { width, height, version: rows ? Math.max(0, ...rows) : framebuffer.version };
    },
    async png() {
      // The first rows are encoded while the guest still reads the later ones.
      const frame = await framebuffer.refresh(() => instance.png.update(framebuffer.frame, framebuffer.rowVersions));
      return { width: frame.width, height: frame.height, bytes: instance.png.encode(frame, framebuffer.rowVersions) };
    },
    still({ since, ...params }, signal) {
      const busy = async () => since !== undefined && (await instance.call("busy", { since }, signal)).busy;
      return awaitStillness(framebuffer, params, busy, signal);
    },
  };
}

/**
 * Answers one front end's connection. A tool's connection lasts for one call, so its end frees whatever the call held.
 * A viewer's lasts as long as its page.
 */
export function serve(instance: Instance, socket: Socket): void {
  const link = new Link(socket, socket);
  const { control } = instance;
  const recorder = new Recorder(instance);
  const stop = new AbortController();
  let watcher: Watcher | undefined;

  const unlessTaken = (method: string, handler: Handler) => async (params: never, signal: AbortSignal) => {
    stop.signal.throwIfAborted();
    control.admit();
    control.calls.add(stop);
    try {
      const result = await handler(params, AbortSignal.any([signal, stop.signal]));
      if (!CHANGING.has(method)) stop.signal.throwIfAborted();
      return result;
    } catch (cause) {
      throw stop.signal.aborted ? stop.signal.reason.with(Failure.from(cause).details) : cause;
    }
  };
  // The turn ends only when cancelled input has stopped, and let go of its keys.
  const turnEnded = () =>
    abortable(link.closed, stop.signal)
      .catch(() => {})
      .then(() => link.idle());
  const guarded = Object.entries(agentsHandlers(instance, recorder, turnEnded)).map(([method, handler]) => [
    method,
    unlessTaken(method, handler),
  ]);
  link.closed.then(() => {
    control.calls.delete(stop);
    return control.giveBack(link);
  });

  link.serve<SupervisorApi>({
    ...(Object.fromEntries(guarded) as Handlers<AgentsApi>),
    hello: () => instance.hello,
    stop: () => instance.end().then(() => ({})),
    restart: () => instance.restart(),
    ...instance.network.handlers,
    exports: () => ({ exports: instance.exports }),
    occupied: (_, signal) => (instance.starting ? { occupied: true } : instance.call("occupied", {}, signal)),
    record: (report, signal) => recorder.record(report, signal),
    watch({ watchOnly }, signal) {
      watcher ??= new Watcher(instance, link, link.closed);
      return watcher.next(watchOnly, signal);
    },
    takeControl: () => control.take(link).then(() => ({})),
    giveBack: () => control.giveBack(link).then(() => ({})),
    gesture: (gesture) => control.perform(link, gesture).then(() => ({})),
  });
}
