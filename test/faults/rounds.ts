// Rounds of one fault each. Two of three instances are under load from two servers: one is struck, and the other must go on.
import { Database } from "bun:sqlite";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../support/glovebox.ts";
import { alive } from "../support/processes.ts";
import { DOCUMENT, documentOf, LEAVING_STATE, namesFor, SCRATCH, WRITING } from "./actions.ts";
import { auditLedger, auditUndisturbed, claimed, describe, TIME_OUT, warningsOf } from "./audit.ts";
import { chance } from "./chance.ts";
import { ASIDE } from "./enclosure.ts";
import { FAULTS } from "./faults.ts";
import { saveAndReplay } from "./replay.ts";
import { isBrowser, LOGIN, Rig } from "./rig.ts";

const CALL_LIMIT_MS = 55_000;
const NAMES = Object.keys(FAULTS);
const LAUNCHES = { chromium: { name: "kept-chromium", secret: true }, firefox: { name: "kept-firefox" }, gtk: {} };
/** Where each browser keeps its cookies: the folder in the profile, the file and the table. */
const COOKIES = {
  chromium: ["chromium/Default", "Cookies", "cookies"],
  firefox: ["firefox-esr", "cookies.sqlite", "moz_cookies"],
};

/** Keeps calls going until it is stopped: three clients on the target, one on the other, and what the fault asks for. */
function startLoad(rig, target, other, fault, seed) {
  const [first, second] = rig.servers;
  const calls = [];
  let stopped = false;
  const lane = async (number, step) => {
    const dice = chance(seed, number);
    while (!stopped) {
      const call = { ...(await step(dice)), lane: number };
      calls.push(call);
      if (!call.answer) return;
      await Bun.sleep(call.answer.ok ? dice.between(0, 10) : 20);
    }
  };
  const churn = async () => {
    const launch = await rig.call(first, "launch_app", { command: "xterm", size: "300x200" });
    if (!launch.answer?.ok) return { ...launch, churn: true };
    calls.push({ ...launch, churn: true });
    return { ...(await rig.call(first, "close_instance", { instance: launch.answer.instance })), churn: true };
  };
  const names = namesFor(target).filter((name) => !LEAVING_STATE.includes(name));
  const steps = [
    ...[first, second, first].map((server) => (dice) => rig.act(server, target, dice, dice.pick(names))),
    (dice) => rig.act(second, other, dice),
    ...(fault.also ? [(dice) => rig.act(second, target, dice, fault.also)] : []),
    ...(fault.churn ? [churn] : []),
  ];
  const lanes = Promise.all(steps.map((step, number) => lane(number, step)));
  const after = (holds) => {
    const now = performance.now();
    return eventually(() => holds(calls.filter(({ ended }) => ended > now)), "the calls go on", CALL_LIMIT_MS + 5000);
  };
  return {
    calls,
    /** Resolves once the target has given this many more answers. */
    answers: (count) => after((later) => later.filter((call) => call.target === target).length >= count),
    churned: (count) => after((later) => later.filter((call) => call.churn && "lane" in call).length >= count),
    stop() {
      stopped = true;
      return lanes;
    },
  };
}

function auditDisturbed(disturbed, calls, fault, struck) {
  return disturbed.flatMap((call) => {
    const { answer, begun, ended } = call;
    if (!answer) return fault.hits === "server" ? [] : [`no answer to ${describe(call)}`];
    const waited = Math.round(ended - Math.max(begun, struck));
    if (waited > (fault.limitMs ?? CALL_LIMIT_MS)) return [`${TIME_OUT}late by ${waited} ms: ${describe(call)}`];
    if (claimed(call) && fault.ends !== "app") return auditUndisturbed([call], calls);
    if (claimed(call)) return [];
    const said = `${answer.error} ${warningsOf(answer)}`;
    // A warning that any call may get takes nothing from its result.
    if (answer.ok && fault.warns?.test(said) && (call.holds?.(answer) ?? true)) return [];
    const explained = (fault.says?.test(said) && (answer.ok || answer.fix)) || !auditUndisturbed([call], calls).length;
    return explained ? [] : [`wrong cause: ${describe(call)}`];
  });
}

/** The staged document must be one whole version, and no older than the last that was said to be written. */
function auditDocument(target, calls) {
  const writes = calls.filter((call) => call.target === target && call.version);
  const path = join(target.files_dir, DOCUMENT);
  const text = existsSync(path) ? readFileSync(path, "utf8") : undefined;
  const version = Number.parseInt(text, 10);
  if (text !== undefined && text !== documentOf(version)) return [`${path} is torn`];
  const held = writes.find((call) => call.version === version);
  const outdated = writes.some((call) => claimed(call) && (!held || (claimed(held) && call.begun > held.ended)));
  return outdated ? [`${path} holds version ${version}, and a later one was written`] : [];
}

/** Reads a copy of the named profile's cookies, as the browser's next start would find them. */
async function savedCookies(rig, { kind, name }) {
  const [folder, file, table] = COOKIES[kind];
  const copy = mkdtempSync(join(ASIDE, "cookies-"));
  try {
    await rig.place.copyProfile(rig.home, name, folder, copy);
    if (kind === "chromium") JSON.parse(readFileSync(join(copy, "Preferences"), "utf8"));
    using database = new Database(join(copy, file));
    const [[verdict]] = database.query("pragma integrity_check").values();
    return verdict === "ok" ? database.query(`select name from ${table}`).values().flat() : [verdict];
  } catch (cause) {
    return [cause.message];
  } finally {
    rmSync(copy, { recursive: true });
  }
}

/** Puts back what the fault took, by the calls that an agent would use. Returns the faults that it meets. */
async function recover(rig, targets, target, fault) {
  if (!alive(rig.servers[0].pid)) rig.servers[0] = await rig.serve();
  const [server] = rig.servers;
  const kept = targets.filter((one) => one !== target || fault.ends !== "instance");
  // A server that is killed may have launched one, which rightly outlives it.
  const strangers = async () =>
    (await server.ok("list_instances")).instances.filter((one) => !targets.some((t) => t.instance === one.instance));
  if (fault.hits === "server")
    for (const { instance } of await strangers()) await server.call("close_instance", { instance });
  const problems = await rig.leftovers(kept);
  // An app may go on without its bus, but is then no longer in any tree.
  if (fault.ends === "app" && alive(target.pid)) process.kill(target.pid, "SIGKILL");
  if (!fault.ends) return problems;
  await eventually(() => !alive(target.pid));
  const saved = isBrowser(target) && (await savedCookies(rig, target));
  if (saved && !saved.includes("user")) problems.push(`the profile is damaged: ${saved}`);
  const { name, secret } = LAUNCHES[target.kind];
  const fresh = await rig.open(target.kind, {
    secret,
    ...(fault.ends === "app" ? { instance: target.instance } : { name }),
  });
  targets[targets.indexOf(target)] = fresh;
  if (isBrowser(target) && !rig.cookies.get(fresh.id)?.includes(LOGIN)) problems.push("the login was lost");
  // Each server is told once that the number has a new instance.
  await Promise.all(rig.servers.map((one) => one.ok("get_screen_size", { instance: fresh.instance })));
  const drafts = readdirSync(fresh.files_dir).filter((name) => ![DOCUMENT, SCRATCH].includes(name));
  return [...problems, ...drafts.map((name) => `left among the staged files: ${name}`)];
}

/** Shows that the target takes input again, and leaves its field empty. */
async function prove(rig, target, fault, dice) {
  const calls = [];
  for (const name of ["fill", "click", "type", "parse", "write", "select", ...(fault.also ? [fault.also] : [])])
    calls.push(await rig.act(rig.servers[0], target, dice, name));
  const problems = [...auditUndisturbed(calls), ...(await auditLedger(target, calls))];
  problems.push(...(await saveAndReplay(rig, target)).problems);
  return problems.map((problem) => `afterwards, ${problem}`);
}

async function playRound(rig, targets, name, seed) {
  const [fault, dice] = [FAULTS[name], chance(seed)];
  const target = dice.pick(fault.browser ? targets.filter(isBrowser) : targets);
  const other = dice.pick(targets.filter((one) => one !== target));
  const load = startLoad(rig, target, other, fault, seed);
  await Bun.sleep(dice.between(50, 500));
  const struck = performance.now();
  try {
    await fault.strike({ rig, targets, target, dice, ...load });
    await Bun.sleep(dice.between(50, 250));
  } finally {
    await load.stop();
  }
  const { calls } = load;
  const exposed = { target: (call) => call.target === target, server: (call) => call.server === rig.servers[0] };
  const isHit = { ...exposed, churn: (call) => call.churn, all: (call) => call.churn || WRITING.includes(call.name) }[
    fault.hits
  ];
  const isDisturbed = (call) =>
    call.ended > struck && (isHit?.(call) || call.name === "read" || fault.warns?.test(call.answer?.raw));
  const [disturbed, calm] = [calls.filter(isDisturbed), calls.filter((call) => !isDisturbed(call))];
  // An app that is killed may have read an input and not yet noted it.
  const inputs = calls.filter((call) => fault.ends && call.target === target && call.entry && claimed(call));
  // And a click where an app used to be is still a click.
  const blind = inputs.filter(
    (call) => fault.ends === "app" && call.ended > struck && /^(pointer|wheel)/.test(call.entry),
  );
  const excused = [...blind, inputs.findLast((call) => !blind.includes(call))];
  // Input that waited in a stopped process comes before this.
  if (!fault.ends) await rig.call(rig.servers[1], "move_mouse", { x: 400, y: 400, instance: target.instance });
  const problems = [
    ...auditUndisturbed(calm, calls),
    ...auditDisturbed(disturbed, calls, fault, struck),
    ...(await auditLedger(target, calls, excused)),
    ...(await auditLedger(other, calls)),
    ...targets.flatMap((one) => auditDocument(one, calls)),
    ...(await recover(rig, targets, target, fault)),
  ];
  const successor = targets.find(({ kind }) => kind === target.kind);
  const waits = calls.map((call) => ({ name: call.name ?? call.tool, ms: call.ended - Math.max(call.begun, struck) }));
  return {
    app: target.kind,
    calls: calls.length,
    refusals: disturbed.filter((call) => !claimed(call)).length,
    slowest: waits.sort((a, b) => b.ms - a.ms)[0],
    problems: [...new Set([...problems, ...(await prove(rig, successor, fault, dice)), ...rig.auditSecret()])],
  };
}

/** Yields the result of each round, then of the closing. Each run of as many rounds as there are faults has them all. */
export async function* main({ seed, place, first = 0, rounds = NAMES.length, only = "" }) {
  await using rig = await Rig.start(2, place);
  const targets = [];
  for (const [kind, launch] of Object.entries(LAUNCHES)) targets.push(await rig.open(kind, { ...launch, login: true }));
  for (const target of targets.filter(isBrowser))
    await eventually(
      async () => (await savedCookies(rig, target)).includes("user"),
      `${target.kind} saves the login`,
      40_000,
    );
  const names = NAMES.filter((name) => new RegExp(only).test(name));
  for (let round = first; round < first + rounds; round++) {
    const fault = chance(seed, Math.floor(round / names.length)).shuffle(names)[round % names.length];
    const begun = performance.now();
    const result = await playRound(rig, targets, fault, `${seed} round ${round}`);
    yield { round, fault, ms: Math.round(performance.now() - begun), ...result };
  }
  yield { fault: "closing", problems: await rig.close() };
}
