// Servers, and instances whose apps keep a ledger of the input that they get. For use inside an enclosure.
import { appendFileSync, copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY, eventually, makeHome } from "../support/glovebox.ts";
import { runFolders } from "../support/processes.ts";
import { readPicture, setSecret } from "../support/secrets.ts";
import { serveSite } from "../support/site.ts";
import { actionFor, SHARED_FLOW } from "./actions.ts";
import { ASIDE, census, leftovers } from "./enclosure.ts";
import { startPlace } from "./places.ts";
import { leaksIn, leaksOnDisk, SECRET } from "./secret.ts";

const [PAGE, SCRIPT] = ["html", "py"].map((type) => readFileSync(join(import.meta.dirname, `ledger.${type}`), "utf8"));
const TOOLS = "desktop,workspace,devtools,computer";
export const LOGIN = "user=ana";
export const isBrowser = ({ kind }) => ["chromium", "firefox"].includes(kind);

const ledgerPath = (id) => join(ASIDE, `ledger-${id}`);
const idIn = (request) => new URL(request.url).searchParams.get("id");
const linesOf = (path) => (existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : []);

export class Rig {
  binary = join(ASIDE, "glovebox");
  servers = [];
  /** The cookies with which each ledger's page was last asked for. */
  cookies = new Map();
  /** The results that held the secret, since the last audit. */
  leaks = [];
  serial = 0;
  /** All that a confined app needs comes from here, since it sees none of the harness's files. */
  site = serveSite({
    "/ledger": (request) => {
      this.cookies.set(idIn(request), request.headers.get("cookie") ?? "");
      const login = request.url.endsWith("&login") && { "set-cookie": `${LOGIN}; Max-Age=99999` };
      return new Response(`<!doctype html>${PAGE}`, { headers: { "content-type": "text/html", ...login } });
    },
    "/ledger.py": () => new Response(SCRIPT),
    "/note": async (request) => {
      appendFileSync(ledgerPath(idIn(request)), `${await request.text()}\n`);
      return new Response(null, { status: 204 });
    },
  });
  origin = this.site.otherOrigin;

  static async start(servers, place) {
    const rig = new Rig();
    copyFileSync(BINARY, rig.binary);
    rig.place = await startPlace(place, new URL(rig.origin).host);
    rig.host = { display: rig.place.host?.display, pids: census().map(({ pid }) => pid) };
    rig.home = makeHome({ GLOVEBOX_TOOLS: TOOLS, GLOVEBOX_VISION: "basic", ...rig.place.settings });
    await setSecret(rig.home, SECRET.name, SECRET.value, "--for", `${rig.origin},app:python3`);
    const flows = join(rig.home.env.GLOVEBOX_HOME, "flows");
    mkdirSync(flows);
    writeFileSync(join(flows, "shared.yaml"), SHARED_FLOW);
    // A server with flows looks at the screen around its steps, so the others go without.
    const toolsOf = (at) => (at === servers - 1 ? `${TOOLS},flows` : TOOLS);
    rig.servers = await Promise.all(Array.from({ length: servers }, (_, at) => rig.serve(toolsOf(at))));
    return rig;
  }

  get flowServer() {
    return this.servers.at(-1);
  }

  serve(tools = TOOLS) {
    return this.home.serve({ GLOVEBOX_TOOLS: tools }, [this.binary]);
  }

  /** The command of an app that keeps a ledger. */
  commandFor(kind, id, login) {
    const page = `'${this.origin}/ledger?id=${id}${login ? "&login" : ""}'`;
    const fetching = "import sys, urllib.request; exec(urllib.request.urlopen(sys.argv[2]).read())";
    return {
      chromium: `chromium ${page}`,
      firefox: `firefox-esr ${page}`,
      gtk: `/usr/bin/python3 -c '${fetching}' '${this.origin}/note?id=${id}' ${this.origin}/ledger.py`,
      xterm: `xterm -u8 -T Ledger -e sh -c 'exec cat >>ledger-${id}'`,
    }[kind];
  }

  /** Starts an app, on a new instance unless `where` names one. With `secret`, its actions include typing that. */
  async open(kind, { login, secret, ...where } = {}, server = this.servers[0]) {
    const id = String(++this.serial);
    const size = where.instance ? {} : { size: "800x600" };
    const launched = await server.ok("launch_app", { command: this.commandFor(kind, id, login), ...size, ...where });
    const { window, instance, files_dir } = launched;
    if (!window) throw new Error(`A launch missed its window: ${launched.raw}`);
    // A launch waits only so long for the first page.
    const waited =
      isBrowser({ kind }) && (await server.ok("wait_for_text", { text: "Charlie", instance, timeout_ms: 40_000 }));
    if (waited.timed_out) throw new Error(`A launch missed its page: ${waited.raw}`);
    // The load of the page that a browser starts with may go unrecorded, and its requests are then listed with a warning.
    if (isBrowser({ kind })) await server.ok("browser", { action: "reload", instance });
    const run = this.runOf(instance);
    const { pid } = census().find((one) => one.run === run && one.inner === launched.pid);
    const path = kind === "xterm" ? join(files_dir, `ledger-${id}`) : ledgerPath(id);
    return { ...launched, kind, id, secret, pid, run, entries: () => linesOf(path), audited: 0 };
  }

  runOf(instance) {
    return runFolders(this.home)
      .find((name) => name.startsWith(`${instance}-`))
      ?.split("-")[1];
  }

  /** Makes a call and notes how it went. `answer` is missing where the server gave none. */
  async call(server, tool, args) {
    const begun = performance.now();
    const outcome = await server.call(tool, args).then(
      (answer) => ({ answer }),
      (cause) => ({ silence: cause.message }),
    );
    this.leaks.push(...leaksIn(`a result of ${tool}`, outcome.answer?.raw ?? outcome.silence));
    return { tool, server, begun, ended: performance.now(), ...outcome };
  }

  async act(server, target, dice, name = undefined) {
    const action = actionFor(target, dice, ++this.serial, name);
    const caller = action.name === "flow" ? this.flowServer : server;
    const call = await this.call(caller, action.tool, { ...action.args, instance: target.instance });
    if (target.secret && call.answer?.image)
      this.leaks.push(...leaksIn(`the picture of ${action.name}`, await readPicture(call.answer.image)));
    return { ...action, ...call, target };
  }

  /** Where the secret has come out: in results since the last audit, or in a log or flow. */
  auditSecret() {
    return [...this.leaks.splice(0), ...leaksOnDisk(this.home)];
  }

  /** What stays behind, beside `instances` and the servers, once everything has had the time to go. */
  async leftovers(instances) {
    const servers = this.servers.map(({ pid }) => pid);
    const find = () => leftovers(instances, servers, this.host);
    // No second look after a clean one, since it could catch a live instance's short process as that exits.
    return eventually(() => find().length === 0).then(
      () => [],
      () => find().map((one) => `left behind: ${one}`),
    );
  }

  /** Closes all in good order, and returns what even that leaves. A name's container is meant to stay. */
  async close() {
    await Promise.all(this.servers.splice(0).map((server) => server.close()));
    await Promise.all([this.home.cli(["stop", "--all"]), this.home.cli(["vision-service", "stop"])]);
    const problems = [...(await this.leftovers([])), ...this.auditSecret()];
    const containers = (await this.place.containers?.()) ?? [];
    return [
      ...problems,
      ...containers.filter((name) => !name.includes("-kept-")).map((name) => `left behind: ${name}`),
    ];
  }

  /** An engine's containers have cgroups, which would outlast the enclosure. */
  async [Symbol.asyncDispose]() {
    await this.place.close?.();
  }
}
