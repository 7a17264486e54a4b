// What a tool call asks of the supervisor. An action takes three calls: `begin`, `act` and `finish`.
import { abortable } from "../base/deadline.ts";
import { dropped, timed } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import { isPixelKey, readPixelKey } from "../perception/merge.ts";
import { requireOnScreen } from "../perception/on-screen.ts";
import type { Handlers, Link } from "../protocol/link.ts";
import { hasTrait, methodsWith } from "../protocol/methods.ts";
import { type AgentApi, type BeginRequest, type Begun, PROTOCOL } from "../protocol/supervisor.ts";
import type { FrontEndApi, Reading } from "../protocol/survey.ts";
import { accessRefusal } from "../runtimes/access.ts";
import type { Done } from "./desk/shown-input.ts";
import type { Instance } from "./instance.ts";
import type { Recorder } from "./logs/recorder.ts";
import { askIdleAhead, awaitSettled, capture, observe } from "./screen/observer.ts";
import { Surveyor } from "./screen/surveyor.ts";

const TREES_ALONE: Reading = { source: "a11y", granularity: "line", boxThreshold: 1 };

export interface AgentConnection {
  recorder: Recorder;
  frontEnd: Pick<Link<FrontEndApi>, "call" | "notify">;
  /** Resolves, with any warnings, when this connection's turn at the input begins. */
  awaitTurn(pid: number | undefined, signal: AbortSignal): Promise<string[]>;
}

/** The front end words these refusals itself, from `hello`, since it must for other releases too. */
export function requireUsable({ hello }: Instance, { protocol, limits }: BeginRequest): void {
  if (protocol !== PROTOCOL || !hello.display || accessRefusal(limits, hello))
    throw new Failure("backend", `instance ${hello.instance} is not ready for this caller`, "Try again in a moment.");
}

export function agentHandlers(instance: Instance, connection: AgentConnection): Handlers<AgentApi> {
  const surveyor = new Surveyor(instance, connection.frontEnd.call);
  let holdsTurn = false;

  async function takeTurn({ pid }: BeginRequest, signal: AbortSignal): Promise<string[]> {
    const warnings = holdsTurn ? [] : await connection.awaitTurn(pid, signal);
    await abortable(instance.started, signal);
    holdsTurn = true;
    return warnings;
  }

  async function find({ find: wanted, withContext }: BeginRequest, signal: AbortSignal): Promise<Begun["found"]> {
    if (!wanted || !("id" in wanted)) return wanted && { survey: await surveyor.survey(wanted, signal) };
    const { id, readsPixels } = wanted;
    const element = instance.ids.recall(id);
    if (readsPixels !== undefined && isPixelKey(element.key)) {
      // An element that only pixels show has nothing else to be found by, so they are read again.
      const { window: _, ...reading } = readPixelKey(element.key);
      const survey = await surveyor.survey({ reading, query: "", readsPixels }, signal);
      return { element, survey };
    }
    if (!withContext) return { element };
    const around = { reading: TREES_ALONE, query: element.label, readsPixels: false, containers: { id, always: true } };
    return { element, context: await surveyor.survey(around, signal).catch(dropped("looking around an element")) };
  }

  const reads = methodsWith("forAgents").filter((method) => !hasTrait(method, "takesTurn"));
  const forwarded = reads.map((method) => [
    method,
    (params: never, signal: AbortSignal) => instance.call(method, params, signal),
  ]);
  return {
    ...Object.fromEntries(forwarded),
    ...({
      async begin(request, signal) {
        const { turn, points, wantsCursor, baseline } = request;
        requireUsable(instance, request);
        if (instance.remote?.knowsSecrets === false) await instance.call("ping", {}, signal);
        surveyor.client = request.client;
        const checked =
          points?.length && instance.call("size", {}, signal).then((size) => requireOnScreen(points, size));
        const taken = turn ? timed("wait for the turn", () => takeTurn(request, signal)) : undefined;
        // The guest's parts are asked for together, since each answer may take a round trip over a network.
        const cursor = Promise.resolve(taken).then(() =>
          wantsCursor ? instance.call("events", {}, signal) : undefined,
        );
        const look = async () => {
          await taken;
          // What keeps the screen from being read now is reported after the action.
          const before =
            baseline && (await surveyor.survey(baseline, signal).catch(dropped("looking before an action")));
          return { baseline: before, found: await find(request, signal) };
        };
        const [, events, seen] = await Promise.all([checked, cursor, look()]);
        return { hello: instance.hello, warnings: await taken, cursor: events?.cursor, ...seen };
      },
      async act({ method, params, observe: then }, signal) {
        if (!holdsTurn || !hasTrait(method, "takesTurn")) throw new Error(`${method} is no action of this turn`);
        if ("target" in params && params.target) instance.secrets.requireNoSecretIn(params.target);
        connection.recorder.noteAction();
        instance.activity.actionBegins();
        const masked = method === "browser" && { masked: instance.secrets.any };
        const acting = instance.call(method, { ...params, ...masked }, signal);
        const idle = then && askIdleAhead(instance, method, then, signal);
        const reply = await ("submit" in params ? instance.secrets.during(params.key, params.secret, acting) : acting);
        connection.recorder.noteInput(params, reply);
        // The compiler cannot tie a method to its parameters and reply.
        instance.activity.actionDone({ method, params, reply } as Done);
        if (then?.settle || then?.sleepMs !== undefined) connection.frontEnd.notify("acted", { reply });
        return { reply, ...(then && (await observe(instance, surveyor, then, signal, idle))) };
      },
      execute: (params, signal) =>
        instance.activity.during({ method: "execute", params }, instance.call("execute", params, signal)),
      writeFile: (params, signal) =>
        instance.activity.during({ method: "writeFile", params }, instance.call("writeFile", params, signal)),
      editFile: (params, signal) =>
        instance.activity.during({ method: "editFile", params }, instance.call("editFile", params, signal)),
      exportLogins(params, signal) {
        // A fork would take these logins back onto the network.
        instance.network.requireCable();
        return instance.call("exportLogins", params, signal);
      },
      observe: (request, signal) => observe(instance, surveyor, request, signal),
      survey: (request, signal) => surveyor.survey(request, signal),
      capture: (request, signal) => capture(instance, surveyor, request, signal),
      settle: (rule, signal) => awaitSettled(instance, rule, signal),
      useSecret({ oneTime, ...secret }) {
        instance.useSecret(secret, oneTime);
        return {};
      },
      // Only the screen has its secrets painted over.
      pagePicture: (request, signal) =>
        instance.call("pagePicture", { ...request, masked: instance.secrets.any }, signal),
      async har(filter, signal) {
        const { bytes, title, ...facts } = await instance.call("readHar", filter, signal);
        const saved = await instance.call("saveHar", { title, bytes: instance.secrets.inJson(bytes) }, signal);
        return { ...saved, ...facts };
      },
      identify: ({ elements }) => ({ ids: instance.ids.identify(elements) }),
      recall() {
        const { files_dir, from } = instance.hello;
        const unnamedSource = from?.name ? undefined : from?.instance;
        return { launch: instance.launch, files_dir, unnamedSource, ...instance.memory.recall() };
      },
      noteHalt({ halt }) {
        instance.memory.noteHalt(halt);
        return {};
      },
      checkAccess: () => ({}),
    } satisfies Partial<Handlers<AgentApi>>),
  };
}
