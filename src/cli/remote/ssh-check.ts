import { EXIT_CODES } from "../../base/errors.ts";
import { type Flags, log, printable } from "../command.ts";
import { SshHost } from "./ssh.ts";
import { settingWords, shellWord } from "./ssh-words.ts";

/** Logs in as a client would, and passes on what `glovebox check` says there. */
export async function checkOverSsh(destination: string, json: boolean, flags: Flags): Promise<number> {
  const host = new SshHost(destination);
  const words = ["check", ...(json ? ["--json"] : []), ...settingWords(flags)];
  const path = await host.findGlovebox();
  log.success(`Logged in to ${host.destination}, where glovebox is ${path}.`);
  using run = host.run([shellWord(path), ...words]);
  const code = await run.ended;
  if (!run.stdout || code === null || code > EXIT_CODES.backend) throw await host.failure(run);
  process.stderr.write(printable(run.stderr));
  process.stdout.write(printable(run.stdout));
  return code;
}
