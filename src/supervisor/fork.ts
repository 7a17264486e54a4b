// Fetches the logins that a fork begins with. Nothing is ever sent back to their source.

import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { dropped } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import type { SecretValue } from "../base/secrets/masking.ts";
import { LinkClosed } from "../protocol/link.ts";
import {
  type ForkSource,
  INHERITED_COOKIES,
  type Logins,
  packFiles,
  SAVED_COOKIES,
  unpackFiles,
} from "../protocol/logins/formats.ts";
import { readProfile } from "../protocol/logins/profile-files.ts";
import { type Entry, entryFor, greet, removeFolder } from "../protocol/registry.ts";
import { type InstanceSpec, PROTOCOL } from "../protocol/supervisor.ts";
import { limitsOf } from "../runtimes/access.ts";
import { runtimeNamed, runtimeOf } from "../runtimes/registry.ts";
import { readRemoteLogins } from "./remote/kept-logins.ts";

/** Takes a secret that the source has used, and its logins may hold. */
type Mask = (secret: SecretValue) => void;

/** The source's own guest reads its files, and its supervisor applies the rules of any agent's call. */
async function fromRunning(
  source: Entry,
  spec: InstanceSpec,
  fork: Entry,
  mask: Mask,
  signal?: AbortSignal,
): Promise<Logins> {
  const begun = performance.now();
  const ended = new Failure("not-found", `instance ${source.instance} ended before it was copied`, "Launch again.");
  const link = (await greet(source))?.link;
  if (!link) throw ended;
  try {
    const { settings, debug, run } = spec;
    await link.call("begin", { protocol: PROTOCOL, limits: limitsOf(settings), client: run, debug }, signal);
    const logins = await link.call("exportLogins", {}, signal);
    for (const secret of (await link.call("usedSecrets", {}, signal)).secrets) mask(secret);
    const entry = {
      action: "fork",
      detail: `to=${fork.instance}`,
      ok: true,
      ms: Math.round(performance.now() - begun),
    };
    await link.call("finish", { entry, last: false, debugLines: [] }).catch(dropped("logging a fork"));
    return logins;
  } catch (cause) {
    throw cause instanceof LinkClosed ? ended : cause;
  } finally {
    link.close();
  }
}

async function fromClosed(name: string, spec: InstanceSpec, fork: Entry, signal?: AbortSignal): Promise<Logins> {
  const runtime = runtimeOf(spec);
  if (runtime.remote) return readRemoteLogins(runtime, spec, name, signal);
  const scratch = join(fork.folder, "source");
  mkdirSync(scratch);
  try {
    const { files, warnings } = await readProfile(await runtime.keptProfile(spec, name, scratch), signal);
    return { ...packFiles(files), warnings };
  } finally {
    removeFolder(scratch);
  }
}

/** A profile can hold code, such as extensions, and what a sandbox wrote must not run outside one. Cookies are data. */
function cookiesAlone(logins: Logins, { instance, isolation }: ForkSource): Logins {
  const files = unpackFiles(logins).filter(({ path }) => [SAVED_COOKIES, INHERITED_COOKIES].includes(basename(path)));
  const warning = `Only cookies were copied: instance ${instance} has ${isolation} isolation, and its files stay within that. For the rest, set GLOVEBOX_ISOLATION=${isolation}.`;
  return { ...packFiles(files), warnings: [warning] };
}

export async function fetchLogins(from: ForkSource, spec: InstanceSpec, fork: Entry, mask: Mask, signal?: AbortSignal) {
  const { name = "", instance, run, isolation } = from;
  if (instance === undefined || run === undefined) return fromClosed(name, spec, fork, signal);
  const logins = await fromRunning(entryFor(spec.folders.runtime, instance, run), spec, fork, mask, signal);
  const confinedFurther = (runtimeNamed(isolation)?.strength ?? Infinity) > runtimeOf(spec).strength;
  return confinedFurther ? cookiesAlone(logins, from) : logins;
}
