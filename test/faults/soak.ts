// Mixed actions from four servers on eight instances, in laps. In each lap one browser is launched: by turns on a
// ninth instance that is then closed, and in the place of one that has been at work.
import { readdirSync } from "node:fs";
import { eventually } from "../support/glovebox.ts";
import { alive, proc } from "../support/processes.ts";
import { auditLedger, auditUndisturbed } from "./audit.ts";
import { chance } from "./chance.ts";
import { census, PROCESSES } from "./enclosure.ts";
import { saveAndReplay } from "./replay.ts";
import { isBrowser, Rig } from "./rig.ts";

const APPS = ["chromium", "chromium", "chromium", "firefox", "gtk", "gtk", "gtk", "xterm"];
/** Which of those are typed a secret into. */
const WITH_SECRET = [0, 3, 4];
const SERVERS = 4;
const CLIENTS_EACH = 2;
/** The actions with which a browser that has just been launched is tried. */
const FIRST_ACTIONS = ["type", "click", "element"];
const ROLES = { supervisors: PROCESSES.supervisor, guests: PROCESSES.guest, "X servers": PROCESSES.display };

/** For each role, the megabytes that its processes have to themselves, and their open descriptors. */
function measure(rig) {
  const all = census().filter(({ run }) => run);
  const roles = Object.entries(ROLES).map(([role, pattern]) => [role, all.filter((one) => pattern.test(one.command))]);
  const figures = [["MCP servers", rig.servers], ...roles].map(([role, processes]) => {
    const sum = (figure) => processes.reduce((total, { pid }) => total + figure(pid), 0);
    const mb = sum((pid) => /^RssAnon:\s+(\d+)/m.exec(proc(pid, "status"))[1] / 1024);
    return [role, { mb, descriptors: sum((pid) => readdirSync(`/proc/${pid}/fd`).length) }];
  });
  return Object.fromEntries(figures);
}

async function launchBrowser(rig, replaced, dice) {
  const server = dice.pick(rig.servers);
  if (replaced) {
    await server.ok("manage_window", { action: "close", instance: replaced.instance });
    await eventually(() => !alive(replaced.pid), "the browser ends");
  }
  const fresh = await rig.open(
    replaced?.kind ?? "chromium",
    { instance: replaced?.instance, secret: replaced?.secret },
    server,
  );
  const calls = [];
  for (const name of FIRST_ACTIONS) calls.push(await rig.act(server, fresh, dice, name));
  const problems = [...auditUndisturbed(calls), ...(await auditLedger(fresh, calls))];
  const replay = await saveAndReplay(rig, fresh);
  if (!replaced) await server.ok("close_instance", { instance: fresh.instance });
  return { fresh, calls: [...calls, ...replay.calls], problems: [...problems, ...replay.problems] };
}

/** Yields the result of each lap, then of the closing. */
export async function* main({ seed, place, actions, launches }) {
  await using rig = await Rig.start(SERVERS, place);
  const targets = [];
  for (const [at, kind] of APPS.entries())
    targets.push(await rig.open(kind, { secret: WITH_SECRET.includes(at) }, rig.servers[at % SERVERS]));
  let done = 0;
  for (let lap = 0; lap < launches; lap++) {
    const dice = chance(seed, lap);
    const replaced = lap % 2 ? dice.pick(targets.filter(isBrowser)) : undefined;
    const working = targets.filter((one) => one !== replaced);
    const count = Math.max(0, Math.ceil((actions - done) / (launches - lap)) - FIRST_ACTIONS.length);
    const plan = Array.from({ length: count }, (_, at) => chance(seed, lap, at));
    const calls = [];
    const client = async (server) => {
      for (let next = plan.shift(); next; next = plan.shift())
        calls.push(await rig.act(server, next.pick(working), next));
    };
    const clients = rig.servers.flatMap((server) => Array.from({ length: CLIENTS_EACH }, () => client(server)));
    const [launch] = await Promise.all([launchBrowser(rig, replaced, dice), ...clients]);
    if (replaced) targets[targets.indexOf(replaced)] = launch.fresh;
    const ledgers = await Promise.all(working.map((target) => auditLedger(target, calls)));
    const problems = [
      ...launch.problems,
      ...auditUndisturbed(calls),
      ...ledgers.flat(),
      ...(await rig.leftovers(targets)),
      ...rig.auditSecret(),
    ];
    const all = [...calls, ...launch.calls];
    done += all.length;
    const names = all.map(({ name, tool }) => name ?? tool);
    yield {
      lap,
      names,
      actions: all.length,
      inputs: all.filter(({ entry }) => entry).length,
      problems,
      use: measure(rig),
    };
  }
  yield { problems: await rig.close() };
}
