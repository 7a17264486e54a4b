// An sshd of the tests' own on loopback, and the home of a person who logs in to it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { must } from "../support/containers.ts";
import { homeWithoutHost } from "../support/front-end.ts";
import { BINARY, eventually, ROOT } from "../support/glovebox.ts";

const UNPACKED = join(ROOT, ".tools/sshd/usr");
/** Each user's login shell. `bare` has no glovebox, `chatty` greets every login, and `closed` may forward no port. */
const SHELLS = { ana: "bash", fin: "fish", zoe: "zsh", bare: "sh", chatty: "zsh", closed: "sh" };

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export async function startSshd() {
  if (!existsSync(UNPACKED)) throw new Error(`${UNPACKED} is missing: run test/run.sh`);
  const [remote, local, port] = [homeWithoutHost(), homeWithoutHost(), await freePort()];
  const there = (...names) => join(remote.folder, ...names);
  const here = (...names) => join(local.folder, ...names);
  for (const key of [there("host-key"), here("key"), here("other-key")])
    await must(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key]);

  const homeOf = (user) => there(`${user}'s home`);
  for (const user of Object.keys(SHELLS)) {
    mkdirSync(join(homeOf(user), ".local/bin"), { recursive: true });
    if (user !== "bare") symlinkSync(BINARY, join(homeOf(user), ".local/bin/glovebox"));
  }
  writeFileSync(join(homeOf("chatty"), ".zshenv"), "echo Welcome back\n");
  // Or fish would spend its first start on reading every manual page.
  mkdirSync(join(homeOf("fin"), ".local/share/fish/generated_completions"), { recursive: true });
  const users = Object.entries(SHELLS).map(([user, shell]) => `${user}:*:1000:1000::${homeOf(user)}:/bin/${shell}\n`);
  writeFileSync(there("passwd"), users.join(""));
  // Without /usr/local/bin, where a real glovebox may be.
  const { HOME: _, ...env } = { ...remote.env, PATH: remote.env.PATH.replace(":/usr/local/bin", "") };
  // OpenSSH 9.8 and 10 each moved a part of sshd into a program of its own.
  const parts = { SshdSessionPath: "sshd-session", SshdAuthPath: "sshd-auth" };
  const config = [
    `ListenAddress 127.0.0.1:${port}\nHostKey ${there("host-key")}\nAuthorizedKeysFile ${here("key.pub")}`,
    "PidFile none\nStrictModes no\nUsePAM no\nPasswordAuthentication no\nKexAlgorithms curve25519-sha256",
    `SetEnv ${Object.entries(env)
      .map(([name, value]) => `"${name}=${value}"`)
      .join(" ")}`,
    ...Object.entries(parts)
      .map(([option, name]) => [option, join(UNPACKED, "lib/openssh", name)])
      .filter(([, path]) => existsSync(path))
      // These releases also shut out an address after a few refused logins.
      .map(([option, path]) => `${option} ${path}\nPerSourcePenalties no`),
    "Match User closed\nAllowTcpForwarding no\n",
  ];
  writeFileSync(there("sshd_config"), config.join("\n"));
  // In a user namespace it is an ordinary user with a list of users of its own, so no real account can be entered.
  const sandbox = "--dev-bind / / --unshare-user --uid 1000 --gid 1000 --die-with-parent".split(" ");
  const command = [join(UNPACKED, "sbin/sshd"), "-D", "-e", "-f", there("sshd_config")];
  const sshd = spawn("bwrap", [...sandbox, "--ro-bind", there("passwd"), "/etc/passwd", ...command], {
    env: { PATH: env.PATH },
    stdio: ["ignore", "ignore", "pipe"],
  });
  let log = "";
  sshd.stderr.on("data", (text) => {
    log += text;
  });
  await eventually(() => /listening/.test(log) || sshd.exitCode !== null);
  if (sshd.exitCode !== null) throw new Error(`sshd did not start: ${log}`);

  // Each Host is this sshd, reached with something else amiss.
  const known = (name, key) => `${name} ${readFileSync(key, "utf8")}`;
  writeFileSync(here("known_hosts"), known("box", there("host-key.pub")) + known("changed", here("other-key.pub")));
  const hosts = [
    "Host unknown\nHostKeyAlias unknown",
    "Host changed\nHostKeyAlias changed",
    `Host keyless\nIdentityFile ${here("other-key")}`,
    `Host shared\nControlPath ${here("control")}`,
    "Host busy\nRemoteCommand tmux\nRequestTTY force",
    `Host * !keyless\nIdentityFile ${here("key")}`,
    `Host *\nHostName 127.0.0.1\nPort ${port}\nHostKeyAlias box\nUserKnownHostsFile ${here("known_hosts")}`,
    "GlobalKnownHostsFile /dev/null\nUpdateHostKeys no\n",
  ];
  writeFileSync(here("ssh_config"), hosts.join("\n"));
  // ssh finds its config by the user's entry in /etc/passwd, and not by HOME.
  mkdirSync(here("bin"));
  writeFileSync(here("bin/ssh"), `#!/bin/sh\nexec /usr/bin/ssh -F ${here("ssh_config")} "$@"\n`, { mode: 0o755 });
  local.env.PATH = `${here("bin")}:${local.env.PATH}`;

  return {
    local,
    remote,
    port,
    homeOf,
    async close() {
      await local.close();
      await remote.close();
      sshd.kill();
    },
  };
}
