import { Failure } from "../../base/errors.ts";
import { readIfPresent } from "../../base/files.ts";
import { requireUntaken } from "../../instances/access.ts";
import { DEFAULT_SIZE, splitCommand } from "../../instances/command.ts";
import { closeWindows, closingWarnings, requireAccessToLastRun, stopInstance } from "../../instances/connect.ts";
import { listInstances, reattach } from "../../instances/reattach.ts";
import type { Size } from "../../protocol/desktop.ts";
import { listEntries, logPath } from "../../protocol/registry.ts";
import { PERSON } from "../../protocol/supervisor.ts";
import { allowlistWarnings } from "../../runtimes/access.ts";
import type { Call } from "../call.ts";
import { takeScreenshot } from "../screen/capture.ts";
import { fitItems } from "../tokens.ts";
import { diagnose } from "./diagnosis.ts";

const MAX_LOG_LINE = 2000;
const MAX_UNCLOSED = 20;

interface Launch {
  command: string;
  name: string;
  size: Size;
  wayland: boolean;
  workspace?: number;
  from?: string | number;
}

/** Starting, listing and closing instances. */
export class Instances {
  constructor(private readonly call: Call) {}

  status() {
    const { settings, warnings, client } = this.call;
    warnings.push(...settings.warnings);
    return diagnose(settings, client.instances, warnings);
  }

  /** Starts an app: on the instance that the call names, else on a new one. */
  async launch(launch: Launch) {
    const { hello, width, height, window, pid } = await (this.call.number === undefined
      ? this.launchNew(launch)
      : this.launchBeside(launch));
    const command = launch.command.slice(0, 2000).toWellFormed();
    return { name: hello.name, command, files_dir: hello.files_dir, width, height, window, pid, warnings: [] };
  }

  private async launchNew({ command, name, size, wayland, workspace, from }: Launch) {
    const { call } = this;
    const { app, warnings, ...started } = await call.client.instances.launch(
      { command, name, wayland, workspace, from, ...size },
      call.signal,
    );
    call.subject = { instance: started.hello.instance, display: started.hello.display };
    call.warnings.push(...warnings);
    return { ...started, window: app?.window, pid: app?.pid };
  }

  private async launchBeside({ command, name, size, wayland, workspace, from }: Launch) {
    const { call } = this;
    if (from !== undefined) {
      call.client.instances.requireMayLaunch();
      const error = `\`from\` starts a new instance, but this call is for instance ${call.number}`;
      throw new Failure("usage", error, "Call it without `instance`, and outside a batch.");
    }
    call.warnings.push(...allowlistWarnings(call.settings));
    const params = { argv: splitCommand(command), wayland, workspace };
    const { reply, observed } = await call.act("launch", params, { events: {} });
    const [hello, seen] = [await call.hello(), await call.lastSeen()];
    if ((name && name !== hello.name) || `${size.width}x${size.height}` !== DEFAULT_SIZE)
      call.warnings.push("`name` and `size` are for a new instance, and were ignored.");
    // The caller has this window in the result, and need not hear of it again.
    seen.cursor = observed.events?.cursor ?? seen.cursor;
    return { hello, ...(await call.ask("size", {})), window: reply.window, pid: reply.pid };
  }

  async list() {
    const instances = await this.call.client.instances.list();
    return { count: instances.length, instances };
  }

  async close(instance: number) {
    const { settings, subject, warnings, client } = this.call;
    const run = client.instances.onlyRun;
    if (instance === PERSON)
      throw new Failure("refused", "instance 1 is the person's", "They can close it with `glovebox stop 1`.");
    await reattach(settings.folders, (entry) => entry.instance === instance);
    if (listEntries(settings.folders.runtime).some((entry) => entry.instance === instance))
      requireAccessToLastRun(settings, instance);
    await requireUntaken(settings, instance);
    const open = await closeWindows(settings, instance, run);
    subject.display = (await stopInstance(settings, instance, run))?.display ?? null;
    warnings.push(...closingWarnings(settings, instance));
    if (!open) warnings.push("Its apps could not be asked to close first, so what they had not saved is lost.");
    if (open?.length) warnings.push("Some windows would not close, and were ended. What they had not saved is lost.");
    return { detail: `closed instance ${instance}`, unclosed: open?.length ? open.slice(0, MAX_UNCLOSED) : undefined };
  }

  /** The last lines that an instance's apps printed. Its supervisor keeps them on this machine, past its end. */
  async appLog({ lines: asked }: { lines: number }) {
    const { call } = this;
    const { folders } = call.settings;
    const number = call.number ?? (await call.client.instances.defaultNumber());
    const [running] = await listInstances(folders, (entry) => entry.instance === number);
    call.subject = { instance: number, display: running?.hello?.display ?? null };
    await requireUntaken(call.settings, number);
    const path = logPath(folders.logs, number);
    const text = readIfPresent(path);
    if (text === undefined)
      throw new Failure("not-found", `instance ${number} has no log: it has never run`, "See list_instances.");
    const run = requireAccessToLastRun(call.settings, number);
    const { instances } = call.client;
    const meant = call.number === undefined ? instances.lastUsedRun(number) : instances.onlyRun;
    if (run !== (meant ?? run)) {
      const error = `instance ${number} has ended, and a new one with its number has replaced its log`;
      throw new Failure("not-found", error, `Pass instance=${number} for the new one's.`);
    }
    const all = text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : [];
    const cut = (line: string) =>
      line.length > MAX_LOG_LINE ? `${line.slice(0, MAX_LOG_LINE).toWellFormed()}…` : line;
    const last = all.slice(-call.clamp("lines", asked, 1, 500)).map(cut);
    const lines = fitItems(last.reverse()).reverse();
    return { path, lines, total_lines: all.length, truncated: lines.length < all.length };
  }

  /** A link at which the person can watch the instance, for as long as this client stays. */
  async watchLink({ image, scene }: { image: boolean; scene: boolean }) {
    const { call } = this;
    const hello = await call.hello();
    if (call.client.scope.shell) {
      const fix = `Run \`glovebox view ${hello.instance} --watch-only\`, which stays running.`;
      throw new Failure("refused", "the link would end with this command", fix);
    }
    const url = (await call.client.viewServer()).watchUrl(hello.run) + (scene ? "?scene" : "");
    return { url, watch_only: true, picture: image ? (await takeScreenshot(call)).picture : undefined };
  }
}
