import { expect, test } from "bun:test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  chownSync,
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { homeWithoutHost, RECORDER, typedInto } from "./support/front-end.ts";
import { BINARY, connect, PATH, ROOT, run, UNDER_DENO } from "./support/glovebox.ts";

const NOBODY = 65_534;
const isRoot = process.getuid() === 0;

/**
 * A machine with no network and a /tmp of its own, in which an ordinary user has nothing but the binary, HOME and PATH.
 * The checkout is hidden, so that nothing can be loaded from it. Without root, a user namespace stands in for that user.
 */
async function bareMachine() {
  const folder = mkdtempSync("/tmp/glovebox-test-");
  for (const name of ["", ".X11-unix", "home", "bin"]) {
    mkdirSync(join(folder, name), { recursive: true });
    chmodSync(join(folder, name), name === "home" ? 0o700 : 0o1777);
  }
  if (isRoot) chownSync(join(folder, "home"), NOBODY, NOBODY);
  copyFileSync(BINARY, join(folder, "bin/glovebox"));
  copyFileSync(join(ROOT, "test/support/bin/chromium"), join(folder, "bin/chromium"));
  for (const name of ["glovebox", "chromium"]) chmodSync(join(folder, "bin", name), 0o755);
  const script = 'ip link set lo up && mount -t tmpfs none "$1" && mount --bind "$0" /tmp && echo && read -r';
  const namespaces = [
    ...(isRoot ? [] : ["--map-current-user", "--keep-caps"]),
    "--net",
    "--mount",
    "--pid",
    "--mount-proc",
    "--kill-child",
  ];
  const holder = spawn("unshare", [...namespaces, "bash", "--norc", "-c", script, folder, ROOT], {
    env: { PATH: `${PATH}:/usr/sbin:/sbin` },
    cwd: "/",
    stdio: ["pipe", "pipe", "inherit"],
  });
  const ended = once(holder, "exit");
  await Promise.race([once(holder.stdout, "data"), ended.then(() => Promise.reject(new Error("unshare failed")))]);
  const user = isRoot ? [`--setuid=${NOBODY}`, `--setgid=${NOBODY}`] : ["--user", "--preserve-credentials"];
  const enter = [
    "nsenter",
    `--target=${holder.pid}`,
    "--net",
    "--mount",
    `--pid=/proc/${holder.pid}/ns/pid_for_children`,
    ...user,
  ];
  return {
    glovebox: [...enter, "env", "-i", "-C", "/tmp/home", "HOME=/tmp/home", "PATH=/tmp/bin:/usr/bin:/bin", "glovebox"],
    outside: (path) => path.replace(/^\/tmp/, folder),
    async [Symbol.asyncDispose]() {
      holder.stdin.end();
      await ended;
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

/** Types into a terminal, whose text only pixels show, then finds it by OCR and clicks it. */
async function driveTerminal(server, outside = (path) => path) {
  const app = await server.ok("launch_app", {
    command: RECORDER.replace("-u8", "-u8 -fa Monospace -fs 14"),
    size: "800x600",
  });
  await server.ok("type_text", { text: "Kovačič 東京\n\nlighthouse\n" });
  await typedInto({ files_dir: outside(app.files_dir) }, "Kovačič 東京\n\nlighthouse\n");
  const { element } = await server.ok("wait_for_text", { text: "lighthouse", timeout_ms: 40_000 });
  expect(element.source).toBe("ocr");
  await server.ok("click_element", { id: element.id });
  expect((await server.ok("window_info")).pointer).toEqual(element.center);
  expect(String((await server.ok("parse_screen")).image.subarray(1, 4))).toBe("PNG");
  return app;
}

test("the binary alone passes its demo, offline, as an ordinary user", async () => {
  await using machine = await bareMachine();
  const { code, stdout, stderr } = await run([...machine.glovebox, "demo"], { PATH });
  expect({ code, stderr, stdout }).toMatchObject({ code: 0, stdout: expect.stringContaining("The page received") });
  expect(String(readFileSync(machine.outside("/tmp/home/glovebox-demo.png")).subarray(1, 4))).toBe("PNG");
  expect(readdirSync(machine.outside("/tmp/home/glovebox/files/2"))).toEqual([]);
  expect((await run([...machine.glovebox, "list-instances"], { PATH })).stdout).toBe("count: 0\n");
});

test("a server with only HOME and PATH reads pixels offline, and shares its instances with a shell", async () => {
  await using machine = await bareMachine();
  // Clients start the server in any project's folder.
  writeFileSync(machine.outside("/tmp/home/.env"), "GLOVEBOX_TOOLS=nothing\n");
  writeFileSync(machine.outside("/tmp/home/bunfig.toml"), 'preload = ["./missing.ts"]\n');
  const server = await connect({ PATH }, machine.glovebox);
  const app = await driveTerminal(server, machine.outside);
  await server.close();
  const shell = machine.glovebox.toSpliced(-1, 0, "XDG_RUNTIME_DIR=/tmp/home", "TMPDIR=/tmp/home");
  expect((await run([...shell, "type-text", "from a shell\n"], { PATH })).code).toBe(0);
  await typedInto({ files_dir: machine.outside(app.files_dir) }, "from a shell\n");
});

test("the same source drives a real app under Deno", async () => {
  const home = homeWithoutHost({ DENO_NO_UPDATE_CHECK: "1" });
  try {
    const server = await home.serve({}, UNDER_DENO);
    const { instance } = await driveTerminal(server);
    await server.ok("close_instance", { instance });
  } finally {
    await home.close();
  }
});
