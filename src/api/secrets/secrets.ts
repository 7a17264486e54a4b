import { Failure, quote } from "../../base/errors.ts";
import { readSecrets, type StoredSecret } from "../../base/secrets/store.ts";
import type { Call } from "../call.ts";
import type { Target } from "../desktop/targets.ts";
import { currentValue } from "./value.ts";

export function secretNamed({ settings, client }: Call, name: string): StoredSecret {
  const all = client.instances.allows("secrets", name) ? readSecrets(settings.folders.config) : [];
  const secret = all.find((one) => one.name === name);
  if (secret) return secret;
  const how = client.scope.grant
    ? "grant one, with `glovebox token N --secrets NAME`"
    : "add one, with `glovebox secret set`";
  const fix = `status lists the secrets. Only your person can ${how}.`;
  throw new Failure("refused", `there is no secret ${quote(name)}, so nothing was typed`, fix);
}

/** The value to type into a field, once that is known to be in one of the secret's places and the value will be masked. */
export async function releaseSecret(call: Call, secret: StoredSecret, { key, name, type }: Target): Promise<string> {
  if (type !== "input")
    throw new Failure("refused", `${name} is no text field, so no secret was typed`, "Name the field that takes it.");
  await call.ask("requirePlace", { key, name, secret: secret.name, places: secret.places });
  const value = await currentValue(secret, call.signal);
  await call.ask("useSecret", { name: secret.name, value, oneTime: secret.totp === true });
  return value;
}
