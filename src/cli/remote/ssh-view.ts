// The live view of another machine: `glovebox view` runs there, and a tunnel brings its port to this one's loopback.
import { once } from "node:events";
import { get } from "node:http";
import { type AddressInfo, createServer } from "node:net";
import { within } from "../../base/deadline.ts";
import { dropped } from "../../base/debug.ts";
import { Failure, quote } from "../../base/errors.ts";
import { listenOn } from "../../viewer/listen.ts";
import { type Flags, printable } from "../command.ts";
import { SshHost, SshRun } from "./ssh.ts";
import { settingWords, shellWord } from "./ssh-words.ts";

/** With no terminal, nothing signals a remote command when its link goes. The end of its input says so. */
const UNTIL_INPUT_ENDS = 'exec 3<&0; { cat; kill $$; } <&3 >/dev/null 2>&1 & exec "$@"';
/** Strict, since it comes from another machine and goes into a page. */
const LINK = /^http:\/\/127\.0\.0\.1:(\d{1,5})(\/\w+\/(\?scene)?(#\d+)?)$/;
const CANCEL_MS = 2000;

export interface RemoteView extends AsyncDisposable {
  url: string;
  /** Resolves to the reason, if it ends by itself. */
  lost: Promise<Failure>;
}

/** ssh takes no port 0 for a local forward, and only warns of one that is taken. */
async function freePort(wanted: number): Promise<number> {
  const server = createServer();
  await listenOn(server, wanted);
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** A server that forbids forwarding says so only at the first connection. This one carries no token. */
async function requireCarries(host: SshHost, port: number): Promise<void> {
  const request = get({ host: "127.0.0.1", port, agent: false });
  const answered = await host.answer(once(request, "response").catch(dropped("trying the tunnel")));
  request.destroy();
  if (answered) return;
  const fix = "Allow it with AllowTcpForwarding in that machine's sshd_config, and in your key's authorized_keys line.";
  throw new Failure("refused", `${host.destination} does not forward the view's port`, fix);
}

/** `args` are those of `glovebox view` there. */
export async function viewOverSsh(
  destination: string,
  args: string[],
  port: number,
  flags: Flags,
): Promise<RemoteView> {
  const host = new SshHost(destination);
  const words = ["view", "--no-open", ...settingWords(flags), ...args.map(shellWord)];
  const local = await freePort(port);
  const path = await host.findGlovebox();
  await using stack = new AsyncDisposableStack();
  const begin = async (command: string[], options?: string[]) => {
    const run = stack.use(host.run(["sh", "-c", ...command], options));
    const line = await host.answer(run.firstLine());
    if (line === undefined) throw await host.failure(run);
    return { run, line };
  };

  const view = await begin([shellWord(UNTIL_INPUT_ENDS), "sh", shellWord(path), ...words]);
  const [, remote, rest] = LINK.exec(view.line) ?? [];
  if (!remote) {
    const error = `the view on ${host.destination} printed ${quote(view.line)}, which is no link`;
    throw new Failure("backend", error, "Install the same release of glovebox on both machines.");
  }
  const forward = ["-L", `127.0.0.1:${local}:127.0.0.1:${remote}`];
  stack.defer(async () => {
    // A shared connection of the person's would keep the forward. Without one, this fails at once.
    using cancel = new SshRun(host.program, ["-O", "cancel", ...forward, "--", host.destination]);
    await within(CANCEL_MS, cancel.ended);
  });
  const tunnel = await begin([shellWord("echo; cat")], ["-oClearAllForwardings=no", ...forward]);
  await requireCarries(host, local);
  for (const [warning] of view.run.stderr.matchAll(/^warning: .*/gm)) console.error(printable(warning));

  const kept = stack.move();
  return {
    url: `http://127.0.0.1:${local}${rest}`,
    lost: Promise.race([view, tunnel].map(({ run }) => host.failure(run))),
    [Symbol.asyncDispose]: () => kept.disposeAsync(),
  };
}
