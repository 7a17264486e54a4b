import { dropped } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import type { Settings } from "../base/settings/settings.ts";
import type { Greeted, Handshake } from "../protocol/registry.ts";
import { PERSON } from "../protocol/supervisor.ts";
import { accessRefusal, limitsOf } from "../runtimes/access.ts";
import { type Connected, find, hasEnded, notRunning, stopInstance, usable } from "./connect.ts";
import { type LaunchRequest, launchInstance } from "./launch.ts";
import { listInstances } from "./reattach.ts";
import type { Grantable, TokenGrant } from "./tokens/grant.ts";

interface KnownRun {
  instance: number;
  run: string;
  /** Less isolated than this server's settings ask. */
  forbidden?: boolean;
}

export interface Scope {
  /** The one instance that a server may see. */
  only?: number;
  /** For the holder of an instance's token. It takes the place of `only`. */
  grant?: TokenGrant;
  /** For a command, which has launched nothing: the only instance that runs is the default. */
  shell?: boolean;
}

/**
 * The instances as one server sees them: those that it launched, and the one that it means by default. It also holds a
 * client to its scope, so tools reach instances, secrets and flows only by asking here.
 */
export class InstanceScope {
  private readonly launched: KnownRun[] = [];
  /** The run that each number meant when this server last used it. */
  private readonly usedRuns = new Map<number, string>();
  private chosenDefault: KnownRun | undefined;
  private readonly only: number | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly scope: Scope = {},
  ) {
    this.only = scope.grant?.instance ?? scope.only;
  }

  allows(kind: Grantable, name: string): boolean {
    return this.scope.grant?.allows(kind, name) ?? true;
  }

  /** The one run that may be reached, where that is fixed. A number alone may pass to another run during a call. */
  get onlyRun(): string | undefined {
    const { only } = this;
    // Instance 1 is the person's in every run, but a token is for one of them.
    return this.scope.grant?.run ?? (only === undefined || only === PERSON ? undefined : this.usedRuns.get(only));
  }

  /** Refuses whatever would start an instance, where only one may be seen. */
  requireMayLaunch(): void {
    if (this.only === undefined) return;
    const fix = "Call launch_app without `from`, to add an app to that instance.";
    throw new Failure("refused", `no instance can be started or forked. ${this.whyOnly}`, fix);
  }

  /** The number that a call may use for the one that it gave. Undefined means the default. */
  async allowedNumber(number: number | undefined): Promise<number | undefined> {
    const { only } = this;
    if (only === undefined) return number;
    this.requireInScope(number);
    const [visible] = await this.visible();
    if (!visible)
      throw hasEnded(this.settings, only, this.onlyRun, `${this.whyOnly}: ask the person to start both again.`);
    if (!this.usedRuns.has(only)) this.usedRuns.set(only, visible.entry.run);
    return only;
  }

  async launch(request: LaunchRequest, signal: AbortSignal) {
    this.requireMayLaunch();
    const started = await launchInstance(this.settings, request, { tied: this.settings.cleanup_on_exit, signal });
    const { instance, run } = started.hello;
    this.launched.push({ instance, run });
    this.usedRuns.set(instance, run);
    const old = this.chosenDefault;
    if (old && !(await this.running()).some((one) => one.run === old.run)) {
      this.chosenDefault = { instance, run };
      started.warnings.push(
        `The earlier default instance has ended. Calls without \`instance\` now go to ${instance}.`,
      );
    }
    return started;
  }

  async list() {
    return (await this.visible()).map(({ entry, hello }) => ({
      instance: entry.instance,
      display: hello?.display ?? null,
      name: hello?.name ?? "",
      command: (hello?.command ?? "").slice(0, 300).toWellFormed(),
      up: Boolean(hello?.display),
      launched_here: this.launched.some(({ run }) => run === entry.run),
      isolation: hello?.isolation ?? null,
      owner: entry.instance === PERSON ? "person" : "agent",
      held_by: hello?.heldBy,
    }));
  }

  async connect(
    number: number | undefined,
    warnings: string[],
    signal: AbortSignal,
    handshake: Handshake,
  ): Promise<Connected> {
    this.requireInScope(number);
    const meant = number ?? this.only;
    const greeted =
      meant === undefined
        ? await this.findDefault(handshake)
        : await find(this.settings, meant, this.onlyRun, handshake);
    if (!greeted) throw hasEnded(this.settings, meant ?? 0, this.onlyRun);
    const refusal = greeted.hello && accessRefusal(limitsOf(this.settings), greeted.hello);
    if (refusal) {
      greeted.link.close();
      throw refusal;
    }
    const { instance, run } = greeted.entry;
    if ((this.usedRuns.get(instance) ?? run) !== run)
      warnings.push(`Instance ${instance} is a new one: the earlier one with this number has ended.`);
    this.usedRuns.set(instance, run);
    // Naming the number of an ended default is the way to take up its successor.
    if (this.chosenDefault?.instance === instance) this.chosenDefault = { instance, run };
    return usable(greeted, signal);
  }

  /** The number that an omitted `instance` means, for what outlasts the instance. */
  async defaultNumber(): Promise<number> {
    if (this.chosenDefault) return this.chosenDefault.instance;
    const running = await this.running();
    const [only, another] = this.launched;
    const ended = only && !another && !running.some(({ instance, forbidden }) => instance === PERSON && !forbidden);
    return ended ? only.instance : this.choose(running).instance;
  }

  /** The run that a number meant when this server last used it. */
  lastUsedRun(number: number): string | undefined {
    return this.usedRuns.get(number);
  }

  /** Whether an omitted `instance` could mean any that runs. */
  async hasDefault(): Promise<boolean> {
    const known = [...this.launched, ...(this.chosenDefault ? [this.chosenDefault] : [])];
    const running = await this.running();
    return running.some(
      ({ instance, run, forbidden }) =>
        !forbidden &&
        (this.scope.shell || (instance === PERSON && !this.chosenDefault) || known.some((one) => one.run === run)),
    );
  }

  async close(): Promise<void> {
    if (!this.settings.cleanup_on_exit) return;
    const stop = ({ instance, run }: KnownRun) =>
      stopInstance(this.settings, instance, run).catch(dropped("closing an instance"));
    await Promise.all(this.launched.map(stop));
  }

  private get whyOnly(): string {
    return `${this.scope.grant ? "This token is" : "This server was started"} for instance ${this.only} alone`;
  }

  /** The refusal is the same whether or not that instance runs. */
  private requireInScope(number: number | undefined): void {
    if (this.only !== undefined && number !== undefined && number !== this.only)
      throw notRunning(number, `${this.whyOnly}: omit \`instance\`.`);
  }

  private visible() {
    const { only, onlyRun } = this;
    const isVisible = ({ instance, run }: KnownRun) => (only ?? instance) === instance && (onlyRun ?? run) === run;
    return listInstances(this.settings.folders, isVisible);
  }

  private async running(): Promise<KnownRun[]> {
    const all = await this.visible();
    return all.map(({ entry, hello }) => ({
      ...entry,
      forbidden: Boolean(hello && accessRefusal(limitsOf(this.settings), hello)),
    }));
  }

  private async findDefault(handshake: Handshake): Promise<Greeted> {
    const chosen = this.chosenDefault ?? this.choose(await this.running());
    if (!chosen.forbidden) this.chosenDefault ??= chosen;
    const greeted = await find(this.settings, chosen.instance, chosen.run, handshake);
    if (greeted) return greeted;
    throw hasEnded(
      this.settings,
      chosen.instance,
      chosen.run,
      "It was the default. Start another with launch_app, or name one from list_instances.",
    );
  }

  private choose(running: KnownRun[]): KnownRun {
    const own = running.filter(({ run }) => this.scope.shell || this.launched.some((one) => one.run === run));
    const person = running.find(({ instance }) => instance === PERSON);
    const drivable = own.filter(({ forbidden }) => !forbidden);
    // One that may not be driven is chosen last, for the refusal that says why.
    const candidates = drivable.length ? drivable : person ? [person] : own;
    const chosen = person && !person.forbidden ? person : candidates.length === 1 ? candidates[0] : undefined;
    if (chosen) return chosen;
    const last = this.launched.at(-1);
    if (last && own.length === 0) throw hasEnded(this.settings, last.instance, last.run);
    const instances = running.map(({ instance }) => instance);
    if (instances.length === 0)
      throw new Failure("not-found", "no instance is running", "Start one with launch_app.", { instances });
    throw new Failure("usage", `no instance is the default; running: ${instances.join(", ")}`, "Pass `instance`.", {
      instances,
    });
  }
}
