// install, check and view with --ssh, through the system's ssh and a real sshd.
import { afterAll, beforeAll, expect, setDefaultTimeout, test } from "bun:test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import * as fc from "fast-check";
import { mergeSshEntry, sshEntry } from "../../src/cli/remote/ssh-entry.ts";
import { readDestination, shellWord } from "../../src/cli/remote/ssh-words.ts";
import { must } from "../support/containers.ts";
import { RECORDER, typedInto } from "../support/front-end.ts";
import { BINARY, eventually } from "../support/glovebox.ts";
import { proc } from "../support/processes.ts";
import { openSocket, startView } from "../support/viewer.ts";
import { freePort, startSshd } from "./sshd.ts";

setDefaultTimeout(120_000);
let sshd, local, remote;
beforeAll(async () => {
  sshd = await startSshd();
  ({ local, remote } = sshd);
});
afterAll(() => sshd.close());

const here = (name) => join(local.folder, name);
const cursorEntry = () => JSON.parse(readFileSync(here(".cursor/mcp.json"), "utf8")).mcpServers.glovebox;
const outcome = async (args, env) => {
  const { code, stdout, stderr } = await local.cli(args, env);
  return `${code} ${stdout}${stderr}`;
};
/** The processes, on either side, whose command lines hold all of these. */
const processesWith = (...texts) =>
  readdirSync("/proc").filter((pid) => /^\d+$/.test(pid) && texts.every((text) => proc(pid, "cmdline").includes(text)));
const remoteViews = () => processesWith(remote.folder, "\0view\0--no-open");
const tunnels = () => processesWith(here("ssh_config"), "\0-L\0");

test("install writes an entry with which a client drives the other machine", async () => {
  const args = ["install", "--client", "cursor", "--ssh", "ana@busy", "--max-instances", "1"];
  expect(await outcome([...args, "--dry-run"])).toMatch(/^0 .*Would register/s);
  expect(existsSync(here(".cursor"))).toBe(false);
  expect(await outcome(args, { GLOVEBOX_ISOLATION: "sandbox" })).toMatch(/^0 .*add --isolation sandbox.*Registered/s);
  const entry = cursorEntry();
  const server = await local.serve({}, [entry.command, ...entry.args]);
  const app = await server.ok("launch_app", { command: RECORDER, size: "400x300" });
  expect(app.files_dir).toStartWith(remote.folder);
  await server.ok("type_text", { text: "čez ssh\n" });
  await typedInto(app, "čez ssh\n");
  expect((await server.ok("screenshot")).image.readUInt32BE(16)).toBe(400);
  expect((await server.fails("launch_app", { command: "xterm" })).code).toBe("refused");
  await server.close();
  await eventually(() => processesWith(remote.folder, "\0mcp\0").length === 0);
});

test("check gives the other machine's diagnosis, where the instance has outlived the link", async () => {
  const { code, stdout } = await local.cli(["check", "--ssh", `ssh://zoe@box:${sshd.port}`, "--json", "--tools=none"]);
  const problems = expect.arrayContaining([expect.objectContaining({ name: "tools", level: "error" })]);
  expect([code, JSON.parse(stdout)]).toMatchObject([5, { ok: false, instances: [{ instance: 2 }], problems }]);
});

test.each(["ana", "fin", "zoe"])("a setting stays text in the login shell of %s", async (user) => {
  const marker = join(remote.folder, "ran");
  const text = `~/a b\\'; touch ${marker} #"$(touch ${marker})\`touch ${marker}\`*!$HOME{a,b}č`;
  const { stdout } = await local.cli(["install", "--ssh", `${user}@box`, "--flows-dir", text, "--tools", "list_flows"]);
  const { command, args } = JSON.parse(stdout).mcpServers.glovebox;
  expect(args.join(" ")).not.toMatch(/\$[\w{]/);
  const server = await local.serve({}, [command, ...args]);
  expect((await server.ok("list_flows")).dir).toBe(sshd.homeOf(user) + text.slice(1));
  expect(existsSync(marker)).toBe(false);
  await server.close();
});

test.each(["sh", "bash", "zsh", "fish"])("%s reads any quoted word as it was", async (shell) => {
  const unit = fc.constantFrom(..."'\"\\!$`*?[]{}()<>|&;#~=%^,-aZ0 č😀");
  const words = await fc.sample(fc.string({ unit, maxLength: 8 }), { seed: 17, numRuns: 500 });
  const line = `/usr/bin/printf '<%s>\\n' ${words.map(shellWord).join(" ")}`;
  const printed = await must([shell, "-c", line], { HOME: sshd.homeOf("fin"), LANG: "C.UTF-8" });
  expect(printed.split("\n")).toEqual(words.map((word) => `<${word}>`));
});

test("view brings the link here, and ends the view there when it is stopped or killed", async () => {
  const port = await freePort();
  for (const [args, signal, controls] of [
    [["--port", `${port}`], "SIGINT", true],
    [["2", "--watch-only", "--scene"], "SIGKILL", false],
  ]) {
    const view = await startView(local.env, ["--ssh", "fin@box", ...args]);
    if (controls) expect(view.url).toStartWith(`http://127.0.0.1:${port}/`);
    else expect(view.url).toEndWith("/?scene");
    expect(await (await fetch(view.url)).text()).toContain("<title>");
    const { messages } = await openSocket(view.url);
    const listed = await eventually(() => messages.find(({ instances }) => instances?.length));
    expect(listed).toMatchObject({ controls, instances: [{ instance: 2 }] });
    expect([remoteViews().length > 0, tunnels().length]).toEqual([true, 1]);
    expect(await view.stop(signal)).toEqual(controls ? [0, null] : [null, signal]);
    await eventually(() => remoteViews().length + tunnels().length === 0);
  }
});

test("view says when its link is lost", async () => {
  const view = spawn(BINARY, ["view", "--ssh", "ana@box"], { env: local.env });
  const [said, exited] = [Array.fromAsync(createInterface(view.stderr)), once(view, "exit")];
  await once(view.stdout, "data");
  process.kill(Number(tunnels()[0]));
  expect(await exited).toEqual([5, null]);
  expect((await said).join("\n")).toContain("error: the link to ana@box failed");
  await eventually(() => remoteViews().length === 0);
});

test("view uses a shared connection, and leaves no forward on it", async () => {
  const master = spawn(here("bin/ssh"), ["-MN", "ana@shared"], { stdio: "ignore" });
  await eventually(() => existsSync(here("control")));
  const view = await startView(local.env, ["--ssh", "ana@shared"]);
  expect((await fetch(view.url)).status).toBe(200);
  await view.stop();
  expect(await fetch(view.url).catch(({ code }) => code)).toMatch(/refused/i);
  await eventually(() => remoteViews().length === 0);
  master.kill();
});

test.each([
  ["ana@unknown", /^4 error: the host key of ana@unknown is not known\nRun `ssh ana@unknown` once/],
  ["ana@changed", /^4 error: the host key of ana@changed has changed.*\nSomebody may be in between/],
  ["ana@keyless", /^4 error: ana@keyless refused the login\n.*ssh-copy-id ana@keyless/],
  ["bare@box", /^3 error: glovebox is not on the PATH of bare@box.*\nRun .\/install.sh there/],
  ["chatty@box", /^5 error: a login to chatty@box prints "Welcome back".*\n.*start-up files/],
  ["-V", /^2 error: --ssh is "-V", which is no ssh destination\nGive USER@HOST/],
])("%s gets its cause and fix from each command, and no entry", async (destination, expected) => {
  const commands = [["install", "--client", "gemini"], ["check"], ["view"]];
  for (const said of await Promise.all(commands.map((command) => outcome([...command, "--ssh", destination]))))
    expect(said).toMatch(expected);
  expect(existsSync(here(".gemini"))).toBe(false);
});

test("other faults get theirs", async () => {
  const closedPort = `ssh://ana@box:${await freePort()}`;
  const cases = [
    [["check", "--ssh", closedPort], /^5 error: the link to .* failed: .*Connection refused/],
    [["view", "--ssh", "closed@box"], /^4 error: closed@box does not forward.*\n.*AllowTcpForwarding/],
    [["view", "9", "--ssh", "ana@box"], /^3 error: on ana@box, instance 9 is not running\nStart one/],
    [["view", "--ssh", "ana@box", "--port", `${sshd.port}`], /^4 error: port \d+ is taken/],
    [["check", "--ssh", "ana@box", "--browser", "a\nb"], /^2 error: "a\\nb" holds a control character/],
    [["install", "local", "--ssh", "ana@box"], /^2 error: --ssh installs nothing/],
  ];
  await Promise.all(cases.map(async ([args, expected]) => expect(await outcome(args)).toMatch(expected)));
  await eventually(() => remoteViews().length + tunnels().length === 0);
});

test("install warns where the login needs the ssh agent", async () => {
  const env = { SSH_AUTH_SOCK: here("agent") };
  const agent = spawn("ssh-agent", ["-D", "-a", env.SSH_AUTH_SOCK], { stdio: "ignore" });
  await eventually(() => existsSync(env.SSH_AUTH_SOCK));
  await must(["ssh-add", here("key")], env);
  const said = await Promise.all(["ana@keyless", "ana@box"].map((host) => outcome(["install", "--ssh", host], env)));
  agent.kill();
  expect(said.map((text) => [text[0], text.includes("needs your ssh agent")])).toEqual([
    ["0", true],
    ["0", false],
  ]);
});

test("a later install keeps an entry's limits, or leaves the file alone", async () => {
  const install = (...args) => outcome(["install", "--client", "cursor", "--no-packages", ...args]);
  expect(await install("--ssh", "zoe@box", "--isolation", "sandbox")).toMatch(/^0 .*"ana@busy".* -> "zoe@box"/s);
  const moved = cursorEntry();
  expect(moved.args.slice(-3)).toEqual(["mcp", "--max-instances=1", "--isolation=sandbox"]);
  expect([await install(), cursorEntry()]).toEqual([expect.stringContaining("It was left as it is"), moved]);

  rmSync(here(".cursor"), { recursive: true });
  mkdirSync(here(".cursor"));
  const limited = { command: "glovebox", env: { GLOVEBOX_ISOLATION: "sandbox" } };
  writeFileSync(here(".cursor/mcp.json"), JSON.stringify({ mcpServers: { glovebox: limited } }));
  expect(await install("--ssh", "ana@box")).toMatch(/^2 .*would be lost over ssh\n.*rename that server/s);
  expect(cursorEntry()).toEqual(limited);
});

test("an earlier entry is changed only where nothing is lost", () => {
  const wanted = (...flags) => sshEntry("/usr/bin/ssh", "ana@box", "/bin/glovebox", flags);
  const byHand = (...flags) => ({
    command: "ssh",
    args: ["-i", "key", "--", "ana@box", "/bin/glovebox", "mcp", "--instance", "2", ...flags],
    timeout: 9,
  });
  const merge = (old, ...flags) => mergeSshEntry(old, wanted(...flags));
  expect(merge(byHand("--trace=true"), "--trace=true")).toMatchObject({ entry: byHand("--trace=true"), changes: [] });
  expect(merge(byHand("--trace=true", "--debug"), "--trace=false").entry).toEqual(byHand("--debug", "--trace=false"));
  expect(merge({ command: "/opt/glovebox", args: [] }).entry).toEqual({ command: "/usr/bin/ssh", args: wanted().args });
  for (const line of ["glovebox --tools screenshot", "env A=1 glovebox", "firejail glovebox", "ssh box glovebox"]) {
    const [command, ...args] = line.split(" ");
    expect(() => merge({ command, args })).toThrow(/limits|would be lost/);
  }
});

test("a destination is a user and a host, and never an option or a command", () => {
  for (const good of ["box", "ana@box.example", "a.b@corp.example@10.0.0.2", "ana@::1", "ssh://ana@box:2222"])
    expect(readDestination(` ${good}\n`)).toBe(good);
  const bad = ["", "-oProxyCommand=id", "ana@-p", "-l@box", "ssh://-x", "box:22", "a b", "a@`id`", "$(id)@box", "a\nb"];
  for (const one of [...bad, "a".repeat(1e6)]) expect(() => readDestination(one)).toThrow("no ssh destination");
});
