import { afterAll, describe, expect, test } from "bun:test";
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { parseJsonc } from "../src/base/settings/jsonc.ts";
import { realBrowsers } from "./browsers/machine.ts";
import { homeWithoutHost } from "./support/front-end.ts";
import { BINARY, ROOT, run } from "./support/glovebox.ts";

const home = homeWithoutHost();
afterAll(() => home.close());

/** A person's own home, in which glovebox uses its default folders. */
function person(files = {}) {
  const folder = mkdtempSync(join(home.folder, "person-"));
  const path = (name) => join(folder, name);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content, { mode: name.startsWith("bin/") ? 0o755 : 0o644 });
  }
  const env = { ...home.env, HOME: folder, GLOVEBOX_HOME: "", PATH: `${path("bin")}:${home.env.PATH}` };
  const install = (...args) => run([BINARY, "install", "--no-packages", ...args], env);
  return { folder, path, env, install, read: (name) => readFileSync(path(name), "utf8") };
}

describe("install", () => {
  test("saves the mode beside what is there, and writes an entry that a client can start", async () => {
    const { install, read } = person({ ".config/glovebox/config.json": '{\n\t// few\n\t"max_instances": 3\n}\n' });
    expect((await install("none")).code).toBe(0);
    expect((await install()).code).toBe(0);
    const saved = read(".config/glovebox/config.json");
    expect(saved).toContain("\t// few\n");
    expect(parseJsonc(saved)).toEqual({ max_instances: 3, version: 1, vision: "none" });
    const { command, args } = JSON.parse(read(".config/glovebox/mcp-config.json")).mcpServers.glovebox;
    expect((await (await home.serve({}, [command, ...args])).ok("list_instances")).count).toBe(0);
  });

  test("changes nothing in a dry run, or with a bad argument", async () => {
    const { install, folder } = person();
    expect(await install("local", "--dry-run", "--client", "cursor")).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("Would register"),
    });
    expect([(await install("best")).code, (await install("--client", "cursor,emacs")).code]).toEqual([2, 2]);
    expect(readdirSync(folder)).toEqual([]);
  });

  test("builds the image with a Docker that, like the snap, sees neither /tmp nor hidden folders", async () => {
    const docker = `#!/bin/sh
for word; do case "\${word#--file=}" in /tmp/*|/var/tmp/*|*/.*) echo "path $word not found" >&2; exit 1;; esac; done
[ "$1 $word" = "build -" ] && cat > "$HOME/received"
`;
    const { install, read } = person({ "bin/docker": docker });
    expect((await install("--container", "--container-engine", "docker")).code).toBe(0);
    expect(read("received")).toBe(readFileSync(join(ROOT, "Containerfile"), "utf8"));
  });

  test("has apt install a browser that is missing, and says so where Ubuntu offers only a snap", async () => {
    const stub = "#!/bin/sh\necho 'requires the chromium snap' >&2; exit 1\n";
    const apt =
      '#!/bin/sh\necho "$*" >> "$HOME/apt.log"\ncase "$*" in *install*) printf "#!/bin/sh\\necho Chromium 1.0" > "$HOME/bin/chromium";; esac\n';
    const offering = (name) => ({
      "bin/chromium": stub,
      "bin/apt-get": apt,
      "bin/sudo": '#!/bin/sh\nshift; exec "$@"\n',
      "bin/apt-cache": `#!/bin/sh\nprintf '${name}:\\n  Installed: (none)\\n  Candidate: 1.0\\n'\n`,
    });
    // A browser of this machine that runs would be chosen over the stub.
    const hidden = realBrowsers().flatMap((path) => ["--ro-bind", "/dev/null", path]);
    const install = ["bwrap", "--dev-bind", "/", "/", ...hidden, BINARY, "install"];
    const debian = person(offering("chromium"));
    expect((await run(install, debian.env)).stderr).toContain("The system packages are installed");
    expect(debian.read("apt.log")).toMatch(/update\n.* install .* chromium\n$/);
    const ubuntu = person(offering("chromium-browser"));
    const { stderr } = await run(install, ubuntu.env);
    expect(stderr + ubuntu.read("apt.log")).toContain(
      existsSync("/run/snapd.socket") ? " chromium-browser\n" : "is a snap",
    );
  });
});

describe("install --client", () => {
  const command = realpathSync(BINARY);
  const JSON_CLIENTS = [
    ["claude-code", ".claude.json", "mcpServers"],
    ["claude-desktop", ".config/Claude/claude_desktop_config.json", "mcpServers"],
    ["cursor", ".cursor/mcp.json", "mcpServers"],
    ["vscode", ".config/Code/User/mcp.json", "servers"],
    ["gemini", ".gemini/settings.json", "mcpServers"],
  ];

  test("makes each client's file where there is none, with the flags as variables", async () => {
    const { install, read } = person();
    await install(
      "--client",
      "Claude Code,claude-desktop,cursor,VS-Code,gemini-cli,codex",
      "--max-instances",
      "2",
      "--models",
      "m",
    );
    const entry = { command, args: [], env: { GLOVEBOX_MAX_INSTANCES: "2", GLOVEBOX_MODELS: resolve("m") } };
    for (const [, file, key] of JSON_CLIENTS) expect(JSON.parse(read(file))[key].glovebox).toMatchObject(entry);
    expect(Bun.TOML.parse(read(".codex/config.toml")).mcp_servers.glovebox).toEqual(entry);
  });

  test.each(JSON_CLIENTS)("keeps the rest of %s's file, and is safe to repeat", async (client, file, key) => {
    const before = `{\r\n    // Mine\r\n    "big": 12345678901234567890,\r\n    "${key}": {\r\n        "other": {\r\n            "command": "x" /* kept */\r\n        }\r\n    }\r\n}\r\n`;
    const { install, read } = person({ [file]: before });
    await install("--client", client);
    const after = read(file);
    expect(parseJsonc(after)[key].glovebox.command).toBe(command);
    expect(after.replace(/,\r\n {8}"glovebox": \{.*?\r\n {8}\}/s, "")).toBe(before);
    expect((await install("--client", client)).stderr).toContain("already");
    expect(read(file)).toBe(after);
  });

  test("keeps an earlier entry's limits, a link and the file's mode", async () => {
    const before =
      '# Mine\n[mcp_servers.glovebox]\ncommand = "/old/glovebox" # here\nargs = ["--instance", "3"]\nenv = { GLOVEBOX_ISOLATION = "sandbox" }\n';
    const { install, read, path } = person({ "dotfiles/codex.toml": before, ".codex/other": "" });
    symlinkSync(path("dotfiles/codex.toml"), path(".codex/config.toml"));
    chmodSync(path("dotfiles/codex.toml"), 0o640);
    await install("--client", "codex");
    expect(read("dotfiles/codex.toml")).toBe(before.replace("/old/glovebox", command));
    expect(lstatSync(path(".codex/config.toml")).isSymbolicLink()).toBe(true);
    expect(statSync(path("dotfiles/codex.toml")).mode & 0o777).toBe(0o640);
  });

  test("keeps a sandbox and a tool limit, shows its change without secrets, and saves each old file", async () => {
    const file = ".cursor/mcp.json";
    const entry = (start) => `{"command":${start}"--isolation","sandbox","--tools","screenshot"],"env":{"KEY":"hush"}}`;
    const holding = (start) => `{"mcpServers":{"glovebox":${entry(start)},"b":{"args":["hush"]}}}`;
    const [before, after] = [holding('"npx","args":["glovebox",'), holding(`"${command}","args":[`)];
    const { install, read, path } = person({ [file]: before });
    chmodSync(path(file), 0o660);
    for (const [flags, content] of [
      [["--dry-run"], before],
      [[], after],
    ]) {
      const { stderr } = await install("--client", "cursor", ...flags);
      expect(stderr).toContain(`program: "npx" "glovebox" -> "${command}"`);
      expect(stderr).toContain("mcp.json.glovebox-backup-1");
      expect(stderr).not.toContain("hush");
      expect(read(file)).toBe(content);
    }
    await install("--client", "cursor");
    await install("--client", "cursor", "--trace");
    const names = ["mcp.json", "mcp.json.glovebox-backup-1", "mcp.json.glovebox-backup-2"];
    expect(readdirSync(path(".cursor")).sort()).toEqual(names);
    expect(names.slice(1).map((name) => read(`.cursor/${name}`))).toEqual([before, after]);
    expect(names.map((name) => statSync(path(`.cursor/${name}`)).mode & 0o777)).toEqual([0o660, 0o660, 0o660]);
    const { args } = JSON.parse(read(file)).mcpServers.glovebox;
    const { tools } = await (await home.serve({}, [command, ...args])).client.listTools();
    expect(tools.map(({ name }) => name)).toEqual(["screenshot"]);
  });

  test("leaves a script that has the binary's name, and an entry's own home", async () => {
    const { env, read, path } = person({
      "bin/glovebox": '#!/bin/sh\nexec /opt/glovebox --isolation sandbox "$@"\n',
      ".cursor/mcp.json": '{"mcpServers":{"glovebox":{"command":"glovebox"}}}',
      ".gemini/settings.json": '{"mcpServers":{"glovebox":{"command":"/old/glovebox"}}}',
    });
    const { stderr } = await run([BINARY, "install", "--no-packages", "--client", "cursor,gemini"], {
      ...env,
      GLOVEBOX_HOME: path("other"),
    });
    expect(stderr).toMatch(/a wrapper.*keeps its own home/s);
    expect(JSON.parse(read(".cursor/mcp.json")).mcpServers.glovebox).toEqual({ command: "glovebox" });
    expect(JSON.parse(read(".gemini/settings.json")).mcpServers.glovebox).toEqual({ command });
  });

  test.each(["~/bin", "$HOME/bin", `\${userHome}/bin`, `\${workspaceFolder}`, "./bin"])(
    "leaves a script in %s, which the client resolves",
    async (folder) => {
      const before = JSON.stringify({ mcpServers: { glovebox: { command: `${folder}/glovebox` } } });
      const { env, read } = person({ "bin/glovebox": "#!/bin/sh\n", ".cursor/mcp.json": before });
      const { stderr } = await run([BINARY, "install", "--no-packages", "--client", "cursor"], env);
      expect([stderr, read(".cursor/mcp.json")]).toEqual([expect.stringContaining("a wrapper"), before]);
    },
  );

  test("finds Gemini's file under GEMINI_CLI_HOME", async () => {
    const { env, read, path } = person();
    await run([BINARY, "install", "--no-packages", "--client", "gemini"], { ...env, GEMINI_CLI_HOME: path("work") });
    expect(JSON.parse(read("work/.gemini/settings.json")).mcpServers.glovebox.command).toBe(command);
    expect(existsSync(path(".gemini"))).toBe(false);
  });

  test("does not quote the line of a file that does not parse", async () => {
    const { install } = person({ ".codex/config.toml": "\nkey = hush\n" });
    const { stderr } = await install("--client", "codex");
    expect([stderr.includes("line 2"), stderr.includes("hush")]).toEqual([true, false]);
  });

  test.each([
    ["cursor", ".cursor/mcp.json", '{"mcpServers": {'],
    ["cursor", ".cursor/mcp.json", '{"mcpServers": []}'],
    ["cursor", ".cursor/mcp.json", '{"mcpServers": {}, "mcpServers": {"other": {}}}'],
    ["cursor", ".cursor/mcp.json", '{"mcpServers": {"glovebox": {"url": "http://localhost:1/mcp"}}}'],
    ["cursor", ".cursor/mcp.json", "[".repeat(200_000)],
    ["codex", ".codex/config.toml", "[mcp_servers\n"],
  ])("leaves a file that it cannot edit untouched (%#)", async (client, file, content) => {
    const { install, read, path } = person({ [file]: content });
    expect(await install("--client", `gemini,${client}`)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("left untouched"),
    });
    expect([read(file), existsSync(path(".gemini"))]).toEqual([content, false]);
  });
});

describe("check", () => {
  const check = async (env) => {
    const { code, stdout } = await home.cli(["check", "--json"], env);
    const { ok, problems } = JSON.parse(stdout);
    for (const { fix } of problems) expect(fix).toBeString();
    return [code, ok, ...problems.map(({ level, name }) => `${level} ${name}`)];
  };

  test("passes a set-up that works", async () => {
    expect(await check()).toEqual([0, true]);
    expect((await home.cli(["check"])).stdout).toMatch(/^ok +browser +\w.* \d+\./m);
  });

  test("only warns of what the set-up can do without", async () => {
    expect(await check({ GLOVEBOX_TESS_LANG: "xyz" })).toEqual([0, true, "warning vision"]);
    expect(await check({ GLOVEBOX_HEADLESS: "" })).toEqual([0, true, "warning display"]);
    expect(await check({ PATH: person({ "bin/chromium": "#!/bin/sh\nexit 1\n" }).env.PATH })).toEqual([
      0,
      true,
      "warning browser",
    ]);
  });

  test("fails one that cannot work", async () => {
    expect(await check({ GLOVEBOX_TESS_LANG: "xyz", GLOVEBOX_VISION: "basic" })).toEqual([5, false, "error vision"]);
    expect(await check({ GLOVEBOX_HEADLESS: "0" })).toEqual([5, false, "error display"]);
    expect(await check({ GLOVEBOX_ROOT: join(home.folder, "missing") })).toEqual([5, false, "error data"]);
    expect(await check({ GLOVEBOX_TOOLS: "nothing" })).toEqual([5, false, "error tools"]);
  });
});

describe("install.sh --from", () => {
  const packed = Bun.gzipSync(readFileSync(BINARY), { level: 1 });
  const sumOf = (bytes) => new Bun.CryptoHasher("sha256").update(bytes).digest("hex");
  const files = { "glovebox-linux.gz": packed, "cut.gz": packed.subarray(0, 1000), junk: "\0junk", unlisted: "" };
  const SHA256SUMS = `${sumOf(packed)}  glovebox-linux.gz\r\n${sumOf(packed)} *cut.gz\n${sumOf(files.junk)}  junk\n`;
  // The script is alone: there is no checkout beside it.
  const { env, path, folder } = person({ ...files, SHA256SUMS, "install.sh": readFileSync(join(ROOT, "install.sh")) });
  const install = (...args) =>
    run(["bash", "install.sh", "--bin-dir=my bin", "--no-packages", ...args], env, { cwd: folder });

  test("verifies and installs a release from a URL, and a bad one does not replace it", async () => {
    using server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      fetch: ({ url }) => new Response(Bun.file(path(new URL(url).pathname))),
    });
    expect((await install("--from", `${server.url}glovebox-linux.gz`, "none")).code).toBe(0);
    const entry = JSON.parse(readFileSync(path(".config/glovebox/mcp-config.json"), "utf8")).mcpServers.glovebox;
    expect(entry.command).toBe(path("my bin/glovebox"));

    expect(await install("--from", "cut.gz")).toMatchObject({ code: 4, stderr: expect.stringContaining("checksum") });
    expect((await install("--from", "glovebox-linux.gz", "--sha256", "00")).code).toBe(4);
    expect(await install("--from", "unlisted")).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("does not list"),
    });
    expect((await install("--from", "missing.gz")).code).toBe(3);
    expect(await install("--from", "junk")).toMatchObject({
      code: 5,
      stderr: expect.stringContaining("Nothing was changed"),
    });
    expect(readdirSync(path("my bin"))).toEqual(["glovebox"]);
    expect(sumOf(readFileSync(entry.command))).toBe(sumOf(readFileSync(BINARY)));
  });
});
