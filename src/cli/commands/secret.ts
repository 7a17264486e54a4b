import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { parse as parseDomain } from "tldts";
import { codeGenerator, requireUsable } from "../../api/secrets/value.ts";
import { decodeText } from "../../base/encoding.ts";
import { Failure, quote } from "../../base/errors.ts";
import { isCommon } from "../../base/secrets/masking.ts";
import { APP } from "../../base/secrets/places.ts";
import { changeSecrets, describeSecret, readSecrets, storePath } from "../../base/secrets/store.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { browserFamily, isMozilla } from "../../base/system/browsers.ts";
import { shorten } from "../../base/text.ts";
import { splitCommand } from "../../instances/command.ts";
import { visibleInside } from "../../runtimes/visible-paths.ts";
import { defineCommand, log, printable, readStdin } from "../command.ts";

const MAX_PLACES = 50;
const PLACE_FORMS = "Give --for places such as https://app.example.com,https://*.example.com or app:keepassxc.";

export function parsePlace(written: string): string {
  const refuse = (why: string) => new Failure("usage", `the place ${quote(written)} ${why}`, PLACE_FORMS);
  if (written.toLowerCase().startsWith(APP)) {
    const app = written.slice(APP.length).toLowerCase();
    if (!/^[\w.+-]{1,100}$/.test(app)) throw refuse("is not the name of a program");
    if (browserFamily(app) || isMozilla(app)) throw refuse("is a browser, which would stand for every site");
    return APP + app;
  }
  const wildcard = written.includes("://*.");
  const url = URL.parse(written.replace("://*.", "://"));
  if (!url || !/^https?:$/.test(url.protocol) || url.host.includes("*")) throw refuse("is no web origin and no app");
  if (url.href !== `${url.origin}/`)
    throw refuse(`says more than its origin, ${shorten(url.origin, 300)}, and only that counts`);
  if (!wildcard) return url.origin;
  const { isIp, domain } = parseDomain(url.hostname, { allowPrivateDomains: true, validHosts: ["localhost"] });
  if (isIp || !domain) throw refuse("would cover other people's sites");
  return url.origin.replace("://", "://*.");
}

/** Asks without showing what is typed. */
async function prompt(question: string): Promise<string> {
  const output = new Writable({ write: (_chunk, _encoding, done) => done() });
  const lines = createInterface({ input: process.stdin, output, terminal: true });
  process.stderr.write(question);
  try {
    return await new Promise((resolve) => lines.once("line", resolve).once("close", () => resolve("")));
  } finally {
    lines.close();
    process.stderr.write("\n");
  }
}

/** Drops the line break that ends a text of one line, and any empty lines after it. */
function withoutEmptyLines(text: string): string {
  const end = text.search(/[\r\n]/);
  return end >= 0 && text.slice(end).trim() === "" ? text.slice(0, end) : text;
}

async function readValue(name: string, totp: boolean): Promise<string> {
  const given = process.stdin.isTTY
    ? await prompt(`The ${totp ? "seed" : "value"} of ${name}: `)
    : withoutEmptyLines(decodeText(await readStdin()));
  const value = requireUsable(given, "the value");
  if (totp) await codeGenerator(value, "the value");
  else if (isCommon(value))
    log.warn(
      "It is short or looks like a word, so the same word is masked wherever else it stands, and gives it away.",
    );
  if (!totp && value !== value.trim()) log.warn("It begins or ends with a space, which is kept as a part of it.");
  return value;
}

async function set(name: string, args: { for?: string; totp?: boolean; command?: string }, settings: Settings) {
  const { config } = settings.folders;
  const places = [
    ...new Set(
      (args.for ?? "")
        .split(/[\s,]+/)
        .filter(Boolean)
        .map(parsePlace),
    ),
  ];
  if (places.length === 0 || places.length > MAX_PLACES)
    throw new Failure("usage", `a secret needs 1 to ${MAX_PLACES} places`, PLACE_FORMS);
  const totp = args.totp || undefined;
  const source =
    args.command === undefined ? { value: await readValue(name, !!totp) } : { command: splitCommand(args.command) };
  await changeSecrets(config, (all) => [...all.filter((one) => one.name !== name), { name, places, totp, ...source }]);
  log.success(`An agent can now call fill(secret="${name}") in ${places.join(", ")}.`);
  const path = storePath(config);
  if (visibleInside(settings, path)) {
    log.warn(
      `Under ${settings.isolation} isolation an agent can start a program that reads ${path}, which is not encrypted. To prevent that, run the agent's server with GLOVEBOX_ISOLATION=sandbox.`,
    );
  }
}

function list({ folders }: Settings, json = false) {
  const secrets = readSecrets(folders.config).map(describeSecret);
  if (json) return console.log(JSON.stringify({ ok: true, secrets }));
  if (secrets.length === 0) log.info("There are no secrets. Add one with `glovebox secret set NAME --for PLACE`.");
  for (const { name, places, totp, command } of secrets) {
    const notes = [totp && "one-time codes", command && "from a command"].filter(Boolean).join(", ");
    console.log(printable(`${name}  ${places.join(",")}${notes && `  (${notes})`}`));
  }
}

async function remove(name: string, { folders }: Settings): Promise<void> {
  await changeSecrets(folders.config, (all) => {
    if (all.some((one) => one.name === name)) return all.filter((one) => one.name !== name);
    throw new Failure("not-found", `there is no secret ${quote(name)}`, "See `glovebox secret list`.");
  });
  log.success(`Removed ${name}. Running instances that have used it go on masking it.`);
}

export const secret = defineCommand({
  description: "Keep a password that agents can type in named places, and never see",
  args: {
    action: { type: "positional", required: true, description: "set, list or remove" },
    name: { type: "positional", required: false, description: "The secret's name" },
    for: {
      type: "string",
      valueHint: "PLACES",
      description: "Where it may be typed: origins, https://*.DOMAIN, app:NAME",
    },
    totp: { type: "boolean", description: "The value is the seed of one-time codes" },
    command: { type: "string", description: "Take the value from this command's first line, each time" },
    json: { type: "boolean", description: "Print the list as one JSON object" },
  },
  async run(args, settings) {
    const { action, name = "" } = args;
    if (action === "list") return list(settings, args.json);
    if (action !== "set" && action !== "remove")
      throw new Failure("usage", `\`glovebox secret\` has no action ${quote(action)}`, "Use set, list or remove.");
    if (!/^\w[\w.-]{0,63}$/.test(name))
      throw new Failure(
        "usage",
        `${quote(name)} is no name for a secret`,
        "Use 1 to 64 letters, digits, _, - and dots.",
      );
    return action === "set" ? set(name, args, settings) : remove(name, settings);
  },
});
