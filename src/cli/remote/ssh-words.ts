// What is given to ssh: a destination, options, and the words of a command for the remote user's shell.
import { Failure, quote } from "../../base/errors.ts";
import { flagOf } from "../../base/settings/settings.ts";
import type { Flags } from "../command.ts";

const USER = String.raw`(\w[\w.+@-]*@)?`;
const NAME = String.raw`\w[\w.-]*`;
const IPV6 = String.raw`[\da-f]*:[\da-f]*:[\da-f:.]*`;
/** Narrow, since ssh puts the host and user into a ProxyCommand's shell line unquoted. */
const DESTINATION = new RegExp(String.raw`^(${USER}(${NAME}|${IPV6})|ssh://${USER}${NAME}(:\d{1,5})?)$`, "i");
const MAX_DESTINATION = 300;

/**
 * No terminal, since it would alter the stream, and no question, since a client has nobody to ask. The person's ssh
 * agent and X display are not forwarded, whatever their config says: the remote apps could use them.
 */
export const SSH_OPTIONS = [
  "-Tax",
  ...["BatchMode=yes", "RemoteCommand=none", "ConnectTimeout=15", "ServerAliveInterval=15"].map((one) => `-o${one}`),
];

export function readDestination(written: string): string {
  const destination = written.trim();
  if (destination.length <= MAX_DESTINATION && DESTINATION.test(destination)) return destination;
  const fix = "Give USER@HOST, ssh://USER@HOST:PORT or a Host of ~/.ssh/config, where any other option belongs.";
  throw new Failure("usage", `--ssh is ${quote(written)}, which is no ssh destination`, fix);
}

/**
 * ssh joins its words, and the remote login shell splits them again. shlex quotes for POSIX shells alone: within single
 * quotes fish reads `\`, csh reads `!`, and MCP clients replace `$NAME` in an entry. So those stand outside the quotes.
 */
export function shellWord(text: string): string {
  if (/\p{Cc}/u.test(text))
    throw new Failure("usage", `${quote(text)} holds a control character`, "Give it as one line of plain text.");
  return /^[\w,./:@+-]+$/.test(text) ? text : `'${text.replace(/['\\!$]/g, (special) => `'\\${special}'`)}'`;
}

/** The settings that were given as flags, quoted. A path stays as it was written, since it is the other machine's. */
export const settingWords = (flags: Flags): string[] =>
  Object.entries(flags).map(([name, value]) => `--${flagOf(name)}=${shellWord(value)}`);
