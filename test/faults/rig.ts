// Servers, and instances whose apps keep a ledger of the input that they get. For use inside an enclosure.
import { appendFileSync, copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY, eventually, makeHome } from "../support/glovebox.ts";
import { runFolders } from "../support/processes.ts";
import { serveSite } from "../support/site.ts";
import { actionFor } from "./actions.ts";
import { ASIDE, leftovers } from "./enclosure.ts";

const PAGE = readFileSync(join(import.meta.dirname, "ledger.html"), "utf8");
export const LOGIN = "user=ana";

const ledgerPath = (id) => join(ASIDE, `ledger-${id}`);
const idIn = (request) => new URL(request.url).searchParams.get("id");

export class Rig {
  home = makeHome({ GLOVEBOX_TOOLS: "desktop,workspace", GLOVEBOX_VISION: "basic" });
  binary = join(ASIDE, "glovebox");
  servers = [];
  /** The cookies with which each ledger's page was last asked for. */
  cookies = new Map();
  serial = 0;
  site = serveSite({
    "/ledger": (request) => {
      this.cookies.set(idIn(request), request.headers.get("cookie") ?? "");
      const login = request.url.endsWith("&login") && { "set-cookie": `${LOGIN}; Max-Age=99999` };
      return new Response(`<!doctype html>${PAGE}`, { headers: { "content-type": "text/html", ...login } });
    },
    "/note": async (request) => {
      appendFileSync(ledgerPath(idIn(request)), `${await request.text()}\n`);
      return new Response(null, { status: 204 });
    },
  });

  static async start(servers) {
    const rig = new Rig();
    copyFileSync(BINARY, rig.binary);
    rig.servers = await Promise.all(Array.from({ length: servers }, () => rig.serve()));
    return rig;
  }

  serve() {
    return this.home.serve({}, [this.binary]);
  }

  /** A new, empty ledger, and the command of an app that keeps it. */
  app(kind, login = false) {
    const id = String(++this.serial);
    const path = ledgerPath(id);
    writeFileSync(path, "");
    const command = {
      chromium: `chromium '${this.site.origin}/ledger?id=${id}${login ? "&login" : ""}'`,
      gtk: `/usr/bin/python3 '${import.meta.dirname}/ledger.py' ${path}`,
      xterm: `xterm -u8 -T Ledger -e sh -c 'exec cat >>${path}'`,
    }[kind];
    return { kind, id, command, entries: () => readFileSync(path, "utf8").split("\n").slice(0, -1) };
  }

  /** Starts an app, on a new instance unless `where` names one. */
  async open(kind, { login, ...where } = {}, server = this.servers[0]) {
    const app = this.app(kind, login);
    const size = where.instance ? {} : { size: "800x600" };
    const launched = await server.ok("launch_app", { command: app.command, ...size, ...where });
    if (!launched.window) throw new Error(`A launch missed its window: ${launched.raw}`);
    // A launch waits only so long for the first page.
    if (kind === "chromium") await server.ok("wait_for_text", { text: "Charlie", instance: launched.instance });
    return { ...launched, ...app, run: this.runOf(launched.instance), audited: 0 };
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
    return { tool, server, begun, ended: performance.now(), ...outcome };
  }

  async act(server, target, dice, name = undefined) {
    const action = actionFor(target.kind, dice, ++this.serial, name);
    const call = await this.call(server, action.tool, { ...action.args, instance: target.instance });
    return { ...action, ...call, target };
  }

  /** What stays behind, beside `instances` and the servers, once everything has had the time to go. */
  async leftovers(instances) {
    const find = () =>
      leftovers(
        instances,
        this.servers.map(({ pid }) => pid),
      );
    await eventually(() => find().length === 0).catch(() => {});
    return find().map((one) => `left behind: ${one}`);
  }

  /** Closes all in good order, and returns what even that leaves. */
  async close() {
    await Promise.all(this.servers.splice(0).map((server) => server.close()));
    await Promise.all([this.home.cli(["stop", "--all"]), this.home.cli(["vision-service", "stop"])]);
    return this.leftovers([]);
  }
}
