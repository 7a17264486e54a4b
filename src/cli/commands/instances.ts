import { quote as shellQuote } from "shlex";
import { Failure, quote } from "../../base/errors.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { closingWarnings, connectTo, stopInstance } from "../../instances/connect.ts";
import { listInstances } from "../../instances/reattach.ts";
import { PERSON } from "../../protocol/supervisor.ts";
import { runtimeNamed } from "../../runtimes/registry.ts";
import { complain, defineCommand, log } from "../command.ts";

const instance = { type: "positional", required: false, description: "The instance's number" } as const;

const running = async ({ folders }: Settings) => (await listInstances(folders)).map(({ entry }) => entry.instance);

/** The number as written; without one, 1 if it runs, else the only instance that does. */
export async function instanceNumber(written: string | undefined, settings: Settings): Promise<number> {
  if (written !== undefined) {
    if (/^\d{1,6}$/.test(written)) return Number(written);
    throw new Failure("usage", `${quote(written)} is not an instance's number`, "See `glovebox list-instances`.");
  }
  const [first, ...others] = await running(settings);
  if (first === undefined)
    throw new Failure("not-found", "no instance is running", "Start one with `glovebox start-display`.");
  if (first === PERSON || others.length === 0) return first;
  throw new Failure("usage", `several instances are running: ${[first, ...others].join(", ")}`, "Name one.");
}

export const stop = defineCommand({
  description: "Close an instance and its apps",
  args: { instance, all: { type: "boolean", description: "Close every instance" } },
  async run(args, settings) {
    if ((args.instance === undefined) === !args.all)
      throw new Failure("usage", "give either a number or --all", "For example: `glovebox stop 2`.");
    const numbers = args.all ? await running(settings) : [await instanceNumber(args.instance, settings)];
    if (numbers.length === 0) log.info("No instance is running.");
    const close = async (number: number) => {
      await stopInstance(settings, number);
      const [warning] = closingWarnings(settings, number);
      if (warning) log.warn(warning);
      else log.success(`Closed instance ${number}.`);
    };
    const outcomes = await Promise.allSettled(numbers.map(close));
    // With --all, one that ended by itself meanwhile is no failure.
    const failures = outcomes
      .flatMap((outcome) => (outcome.status === "rejected" ? [Failure.from(outcome.reason)] : []))
      .filter(({ code }) => !(args.all && code === "not-found"));
    for (const other of failures.slice(1)) complain(other.fields());
    if (failures[0]) throw failures[0];
  },
});

export const restart = defineCommand({
  description: "Start an instance's display and app again, with the same number, files and profile",
  args: { instance },
  async run(args, settings) {
    using connected = await connectTo(settings, await instanceNumber(args.instance, settings));
    const { hello, warnings } = await connected.call("restart", {});
    for (const warning of warnings) log.warn(warning);
    log.success(`Restarted instance ${hello.instance} on display ${hello.display}.`);
  },
});

export const env = defineCommand({
  description: "Print the shell exports that reach an instance's display",
  args: { instance },
  async run(args, settings) {
    using connected = await connectTo(settings, await instanceNumber(args.instance, settings));
    const { instance, isolation } = connected.hello;
    if (runtimeNamed(isolation)?.confined ?? true) {
      const error = `instance ${instance} is a ${isolation}, whose display cannot be reached from outside`;
      throw new Failure(
        "refused",
        error,
        `Watch it with \`glovebox view ${instance}\`, or start programs with launch-app.`,
      );
    }
    const { exports } = await connected.call("exports", {});
    for (const [name, value] of Object.entries(exports)) console.log(`export ${name}=${shellQuote(value)}`);
    console.log("unset WAYLAND_DISPLAY");
  },
});
