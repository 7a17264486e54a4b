import type { Socket } from "node:net";
import { Failure } from "../base/errors.ts";
import { Link, wrapHandlers } from "../protocol/link.ts";
import { hasTrait } from "../protocol/methods.ts";
import type { SupervisorApi } from "../protocol/supervisor.ts";
import type { FrontEndApi } from "../protocol/survey.ts";
import { agentHandlers, requireUsable } from "./agent-handlers.ts";
import { ClientTurn } from "./client-turn.ts";
import type { Instance } from "./instance.ts";
import type { DebugTap } from "./logs/debug-log.ts";
import { Recorder } from "./logs/recorder.ts";
import { viewingHandlers } from "./person/handlers.ts";

/** Their success is reported even if a person has taken control meanwhile, since it has happened. */
const hasHappened = (method: string) => ["act", "observe", "har"].includes(method) || hasTrait(method, "changesFiles");

/**
 * Answers one front end's connection. A tool's connection lasts for one call, so its end frees whatever the call held.
 * A viewer's lasts as long as its page.
 */
export function serve(instance: Instance, socket: Socket): void {
  const link = new Link<FrontEndApi>(socket, socket);
  const { control, requests, status } = instance;
  const takeover = new AbortController();
  const turn = new ClientTurn(instance, link, takeover);
  const frontEnd = { call: turn.call, notify: link.notify.bind(link) };
  const recorder = new Recorder(instance, frontEnd.call);
  let debugTap: DebugTap | undefined;

  const agent = wrapHandlers(
    agentHandlers(instance, { recorder, frontEnd, awaitTurn: turn.wait }),
    async (method, run, signal) => {
      takeover.signal.throwIfAborted();
      control.requireAgent();
      control.calls.add(takeover);
      if (method === "act") requests.withdraw();
      try {
        const result = await status.duringCall(() => run(AbortSignal.any([signal, takeover.signal])));
        if (!hasHappened(method)) takeover.signal.throwIfAborted();
        return result;
      } catch (cause) {
        throw takeover.signal.aborted ? Failure.from(takeover.signal.reason).with(Failure.from(cause).details) : cause;
      }
    },
  );
  link.closed.then(() => {
    debugTap?.close();
    control.calls.delete(takeover);
    return control.giveBack(link, "left");
  });

  link.serve<SupervisorApi>({
    ...agent,
    begin(request, signal) {
      if (request.debug) debugTap ??= instance.debugLog.tap();
      if (!request.awaitsPerson) return agent.begin(request, signal);
      requireUsable(instance, request);
      return { hello: instance.hello };
    },
    async finish({ entry, step, traceBytes, last, debugLines }, signal) {
      recorder.remember(step);
      const warnings = entry ? await recorder.record(entry, traceBytes, signal) : [];
      if (last) warnings.push(...instance.network.takeWarnings());
      instance.debugLog.append(debugLines);
      return instance.secrets.reply({ warnings, debugLines: debugTap?.take() });
    },
    usedSecrets: () => ({ secrets: instance.secrets.masker.secrets }),
    hello: () => ({ ...instance.hello, heldBy: control.holder() === "agent" ? instance.queue.heldBy : "a person" }),
    stop: () => instance.end().then(() => ({})),
    closeWindows: (_, signal) => (instance.starting ? { open: [] } : instance.call("closeWindows", {}, signal)),
    restart: () => instance.restart(),
    ...instance.network.handlers,
    async setCable({ pulled }, signal) {
      const before = instance.network.cable();
      const state = await instance.network.handlers.setCable({ pulled }, signal);
      if (before !== instance.network.cable()) instance.actions.note("person", pulled ? "pull_cable" : "plug_cable");
      instance.activity.changed();
      return state;
    },
    deskActivity: (request, signal) => instance.activity.next(request, signal),
    exports: () => ({ exports: instance.exports }),
    occupied: (_, signal) => (instance.starting ? { occupied: true } : instance.call("occupied", {}, signal)),
    askPerson({ reason }) {
      const text = reason.toWellFormed().replace(/\p{Cc}/gu, " ");
      return instance.secrets.reply({ notice: requests.ask(text) ? text : undefined });
    },
    async awaitPerson({ waitMs }, signal) {
      const { answer, dropped } = await requests.wait(waitMs, signal);
      return {
        answer,
        ...instance.secrets.reply({ dropped }),
        holder: control.holder(),
        pageOpen: status.pages.size > 0,
      };
    },
    ...viewingHandlers(instance, link),
  });
}
