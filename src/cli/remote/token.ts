import { Failure, quote } from "../../base/errors.ts";
import { readSecrets } from "../../base/secrets/store.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { flowName, flowPath, readFlowText } from "../../flows/files.ts";
import { parseFlow } from "../../flows/format.ts";
import { connectTo } from "../../instances/connect.ts";
import { issueToken, revokeTokens } from "../../instances/tokens/store.ts";
import { runtimeNamed } from "../../runtimes/registry.ts";
import { defineCommand, log } from "../command.ts";
import { instanceNumber } from "../commands/instances.ts";

/** A flow's name may hold spaces. */
const namesIn = (list = ""): string[] => [...new Set(list.split(",").map((name) => name.trim()))].filter(Boolean);

function secretsNamed(list: string | undefined, { folders }: Settings): string[] {
  const names = namesIn(list);
  const known = names.length ? readSecrets(folders.config).map(({ name }) => name) : [];
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return names;
  throw new Failure("not-found", `there is no secret ${quote(unknown)}`, "See `glovebox secret list`.");
}

/** A flow brings no secret with it: its holder could have that typed into any field of the secret's places. */
function flowsNamed(list: string | undefined, secrets: string[], settings: Settings): string[] {
  return namesIn(list).map((name) => {
    const path = flowPath(settings, name);
    const used = parseFlow(readFlowText(settings, path), path).steps.map(({ args }) => args.secret);
    for (const secret of new Set(used))
      if (typeof secret === "string" && secret && !secrets.includes(secret))
        log.warn(`The flow ${quote(name)} will halt at the secret ${quote(secret)}, which --secrets does not grant.`);
    return flowName(path);
  });
}

async function revoke(number: number, { folders }: Settings, json: boolean): Promise<void> {
  const revoked = await revokeTokens(folders, number);
  if (json) console.log(JSON.stringify({ ok: true, instance: number, revoked }));
  else if (revoked === 0) log.info(`Instance ${number} has no token.`);
  else log.success(`Revoked ${revoked === 1 ? "the token" : `the ${revoked} tokens`} of instance ${number}.`);
}

export const token = defineCommand({
  description: "Print a token with which an HTTP client sees and drives one instance, and nothing else",
  args: {
    instance: { type: "positional", required: true, description: "The instance's number" },
    secrets: { type: "string", valueHint: "NAMES", description: "A comma list of the secrets that it may use" },
    flows: { type: "string", valueHint: "NAMES", description: "A comma list of the flows that it may read and run" },
    revoke: { type: "boolean", description: "End all of the instance's tokens, and their sessions" },
    json: { type: "boolean", description: "Print one JSON object" },
  },
  async run({ json = false, ...args }, settings) {
    const number = await instanceNumber(args.instance, settings);
    if (args.revoke) {
      if (args.secrets === undefined && args.flows === undefined) return revoke(number, settings, json);
      const fix = "Run it alone, then make a new token with what you still grant.";
      throw new Failure("usage", "--revoke ends whole tokens, and takes no --secrets or --flows", fix);
    }
    using connected = await connectTo(settings, number);
    const { instance, run, isolation } = connected.hello;
    const secrets = secretsNamed(args.secrets, settings);
    const flows = flowsNamed(args.flows, secrets, settings);
    const issued = await issueToken(settings.folders, { instance, run, secrets, flows });
    console.log(json ? JSON.stringify({ ok: true, instance, token: issued, secrets, flows }) : issued);
    log.info(
      `\`glovebox mcp --http\` takes it until instance ${instance} ends, or you run \`glovebox token ${instance} --revoke\`. It is not shown again.`,
    );
    if (!runtimeNamed(isolation)?.confined) {
      log.warn(
        `Instance ${instance} has ${isolation} isolation, so the token's holder can start programs that run as you, and reach your files, secrets and other instances with those. To prevent that, launch it with GLOVEBOX_ISOLATION=sandbox.`,
      );
    }
  },
});
