// Holds each of the guest's methods to the `workspaces` setting.
import { within } from "../../../base/deadline.ts";
import { dropped } from "../../../base/debug.ts";
import { Failure } from "../../../base/errors.ts";
import { type Handlers, wrapHandlers } from "../../../protocol/link.ts";
import { hasTrait } from "../../../protocol/methods.ts";
import type { Desktop } from "../../desktop.ts";
import type { DesktopApi } from "../../handlers.ts";
import { AT_WORK_MS, keepsSwitching, type WorkspaceLimit } from "./limit.ts";

const MAX_READS = 5;
/** A command's result does not wait long for a display that is frozen. */
const AFTER_COMMAND_MS = 1000;

type Work<Reply> = (signal: AbortSignal) => Reply | Promise<Reply>;

const rule = ({ allowed }: WorkspaceLimit) => `GLOVEBOX_WORKSPACES allows only ${allowed.join(", ")}`;

const undone = (limit: WorkspaceLimit, refused: string[]) => `glovebox undid ${refused.join(" and ")}: ${rule(limit)}`;

function withWarning<Reply extends object>(limit: WorkspaceLimit, reply: Reply, refused: string[]): Reply {
  if (refused.length === 0) return reply;
  const earlier = "warnings" in reply && Array.isArray(reply.warnings) ? reply.warnings : [];
  return { ...reply, warnings: [...earlier, `${undone(limit, refused)}.`] };
}

function requireAllowed(limit: WorkspaceLimit, workspace: number | undefined): void {
  if (workspace === undefined || limit.allows(workspace)) return;
  throw new Failure("refused", `workspace ${workspace} is not for agents: ${rule(limit)}`, "Use one of those.");
}

async function requireAllowedShown(limit: WorkspaceLimit, repainted = true): Promise<void> {
  await (repainted ? limit.repainted() : limit.settled());
  if (limit.shownBeyond === undefined) return;
  throw new Failure(
    "refused",
    `the person is on workspace ${limit.shownBeyond}, and ${rule(limit)}`,
    `Wait until they leave it, or call manage_window(action="show_workspace", workspace=${limit.allowed[0]}).`,
  );
}

/** Comes before a call that may bring the screen back from a workspace of the person's. */
async function requireNotInUse(limit: WorkspaceLimit): Promise<void> {
  await limit.settled();
  if (!(await limit.isInUse())) return;
  throw new Failure(
    "refused",
    `the person is at work on workspace ${limit.shownBeyond}, and their keys would follow the screen`,
    `Call it again once they have left it, or have not used their keys or pointer for ${AT_WORK_MS / 1000} s.`,
  );
}

/** An action that crosses the limit is stopped and fails. An app that does so as it starts is only put back. */
async function act(
  { barrier }: Desktop,
  limit: WorkspaceLimit,
  work: Work<object>,
  signal: AbortSignal,
  stops: boolean,
): Promise<object> {
  const stop = new AbortController();
  const refused = new Set<string>();
  const hear = (news: string[]) => {
    for (const one of news) refused.add(one);
    if (!stops) return;
    const fix = "Some of the input may have arrived. Look at the screen before you go on.";
    stop.abort(new Failure("refused", undone(limit, news), fix));
  };
  limit.actions.add(hear);
  const [outcome] = await Promise.allSettled([work(AbortSignal.any([signal, stop.signal]))]);
  await barrier
    .windowManager()
    .then(() => limit.settled())
    .finally(() => limit.actions.delete(hear));
  if (outcome.status === "rejected")
    throw stop.signal.aborted ? stop.signal.reason.with(Failure.from(outcome.reason).details) : outcome.reason;
  stop.signal.throwIfAborted();
  return withWarning(limit, outcome.value, [...limit.takeUntold(), ...refused]);
}

/** Reads again where the workspaces changed meanwhile, since the result may hold what another one shows. */
async function read<Reply>(limit: WorkspaceLimit, work: Work<Reply>, signal: AbortSignal): Promise<Reply> {
  for (let tries = 0; tries < MAX_READS; tries++) {
    await requireAllowedShown(limit);
    const { changes } = limit;
    const reply = await work(signal);
    if (changes === limit.changes) return reply;
  }
  return keepsSwitching();
}

/** The methods that have a rule of their own. */
function particular(desktop: Desktop, limit: WorkspaceLimit, handlers: Handlers<DesktopApi>) {
  const { browsers, windows } = desktop;
  const current = () => limit.settled().then(() => browsers.withholdTabs());
  let wholeAt = -1;
  let handover: Promise<unknown> = Promise.resolve();
  return {
    async setControl(params, signal) {
      if (params.person) await current().catch(dropped("placing the tabs before a takeover"));
      handover = limit.setControl(params.person).catch(dropped("returning to the agent's workspace"));
      await handover;
      return handlers.setControl(params, signal);
    },
    // Each report builds on the last. So after a change none is good until the whole screen has been asked for.
    async damage(params, signal) {
      // After a new link to a pod, the supervisor does not wait for the handover.
      await handover;
      if (limit.personHasControl) return handlers.damage(params, signal);
      await requireAllowedShown(limit, params.all);
      if (params.all) wholeAt = limit.changes;
      const { width, height, ...pixels } = await handlers.damage(params, signal);
      return { width, height, ...(wholeAt === limit.changes ? pixels : { boxes: [], stale: true }) };
    },
    scan: (params, signal) => read(limit, () => current().then(() => handlers.scan(params, signal)), signal),
    pagePicture: (params, signal) =>
      read(limit, () => current().then(() => handlers.pagePicture(params, signal)), signal),
    // These three tell nothing of another workspace, and an agent needs them to come back from one.
    size: handlers.size,
    windows: (params, signal) => limit.settled().then(() => handlers.windows(params, signal)),
    events: (params, signal) => current().then(() => handlers.events(params, signal)),
    async execute(params, signal) {
      if (params.visible) await requireAllowedShown(limit);
      const reply = await handlers.execute(params, signal);
      const settled = desktop.barrier.windowManager().then(() => limit.settled());
      await within(AFTER_COMMAND_MS, settled.catch(dropped("checking the workspaces after a command")));
      return withWarning(limit, reply, limit.takeUntold());
    },
    async changeWindow(params, signal) {
      const { action, id, workspace } = params;
      requireAllowed(limit, workspace);
      await (action === "show_workspace" || action === "focus" ? requireNotInUse(limit) : requireAllowedShown(limit));
      if (action !== "show_workspace" && !(await windows.ids()).includes(id))
        throw new Failure("not-found", "that window is gone", "Call window_info to see the windows.");
      const reply = await handlers.changeWindow(params, signal);
      await limit.settled();
      return withWarning(limit, reply, limit.takeUntold());
    },
  } satisfies Partial<Handlers<DesktopApi>>;
}

export function withWorkspaceLimit(desktop: Desktop, handlers: Handlers<DesktopApi>): Handlers<DesktopApi> {
  const { limit, browsers, arranger } = desktop;
  if (!limit) return handlers;
  const guarded = wrapHandlers(handlers, async (method, run, signal) => {
    const isAgents = method === "readHar" || (hasTrait(method, "forAgents") && !hasTrait(method, "needsNoDisplay"));
    if (!isAgents || limit.personHasControl) return run(signal);
    await requireAllowedShown(limit);
    await browsers.withholdTabs();
    if (!hasTrait(method, "takesTurn")) return run(signal);
    return act(desktop, limit, run, signal, hasTrait(method, "usesKeysOrPointer"));
  });
  return {
    ...guarded,
    ...particular(desktop, limit, handlers),
    async launch(params, signal) {
      requireAllowed(limit, params.workspace);
      if (params.workspace !== undefined) {
        await requireNotInUse(limit);
        await arranger.showExisting(params.workspace);
      }
      return guarded.launch(params, signal);
    },
  };
}
