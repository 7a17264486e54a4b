// Another machine than this one, as far as browsers go: an ordinary user, no network, and no browser but stand-ins.
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { installedBrowsers } from "../../src/base/system/browsers.ts";
import { findProgram } from "../../src/base/system/programs.ts";
import { BINARY, connect, ROOT, run } from "../support/glovebox.ts";

export const HOME = "/home/person";
const OWN = ["home", "run", "tmp", "snap", "proc", "dev", "root", "stand-ins", "host"];
const QUIET = "--disable-quic --disable-background-networking --disable-component-update --disable-sync";

export const realBrowsers = () =>
  installedBrowsers(true).flatMap(({ argv, fault }) => (fault ? [] : [realpathSync(findProgram(argv[0]))]));

/**
 * `programs` are the names of files in stand-ins/, and `scripts` the text of further programs; all are on the PATH.
 * With `snap`, snapd and the user's systemd run, and `browser` is installed as a snap. `mounts` go to bubblewrap.
 * The program `real-browser` starts that browser: "chromium" or "firefox".
 */
export function makeMachine({
  programs = [],
  scripts = {},
  snap = false,
  keepBrowsers = false,
  mounts = [],
  browser = "chromium",
} = {}) {
  const folder = mkdtempSync("/tmp/glovebox-test-");
  const write = (path, text, mode = 0o755) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text, { mode });
  };
  for (const name of ["home", "tmp/.X11-unix", "run/scopes", "run/user/1000", "snap/bin"])
    mkdirSync(join(folder, name), { recursive: true });
  const isFirefox = browser === "firefox";
  const real = realBrowsers().find((path) => path.includes("firefox") === isFirefox);
  if (!real) throw new Error(`these tests need ${isFirefox ? "Firefox" : "Chromium or Google Chrome"}`);
  write("bin/real-browser", `#!/bin/sh\nexec /host${real} ${isFirefox ? "" : QUIET} "$@"\n`);
  for (const name of [...programs, ...(snap ? ["snap", "systemd-run"] : [])])
    cpSync(join(import.meta.dirname, "stand-ins", name), join(folder, "bin", name));
  for (const [name, text] of Object.entries(scripts)) write(join("bin", name), text);
  write("passwd", `person:x:1000:1000::${HOME}:/bin/sh\n`, 0o644);
  if (snap) {
    for (const name of ["run/snapd.socket", "run/user/1000/systemd/private", `snap/${browser}/1/meta`]) write(name, "");
    symlinkSync("/stand-ins/snap", join(folder, `snap/bin/${browser}`));
  }
  const system = readdirSync("/")
    .filter((name) => !OWN.includes(name) && existsSync(`/${name}`))
    .map((name) => `/${name}`)
    .flatMap((path) =>
      lstatSync(path).isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : ["--ro-bind", path, path],
    );
  const cache = join(ROOT, ".tools/test-cache");
  mkdirSync(cache, { recursive: true });
  const own = { home: HOME, tmp: "/tmp", run: "/run", snap: "/snap", bin: "/stand-ins", passwd: "/etc/passwd" };
  const enter = [
    ...["bwrap", "--unshare-user", "--uid", "1000", "--gid", "1000"],
    ...["--unshare-net", "--unshare-pid", "--die-with-parent", ...system, "--proc", "/proc", "--dev", "/dev"],
    // The kernel lets a nested sandbox mount /proc only where one is mounted with nothing covered.
    ...["--bind", "/proc", "/host/proc", "--ro-bind", "/usr", "/host/usr", "--ro-bind-try", "/opt", "/host/opt"],
    ...Object.entries(own).flatMap(([name, path]) => ["--bind", join(folder, name), path]),
    ...(keepBrowsers ? [] : realBrowsers().flatMap((path) => ["--ro-bind", "/dev/null", path])),
    ...["--ro-bind", BINARY, "/glovebox-program", "--bind", cache, "/cache", ...mounts, "--chdir", HOME],
  ];
  const env = {
    HOME,
    PATH: "/stand-ins:/usr/local/bin:/usr/bin:/bin",
    GLOVEBOX_HEADLESS: "1",
    XDG_CACHE_HOME: "/cache",
  };
  const servers = [];
  return {
    /** Where a path of the person's home, /tmp or /run lies outside. */
    outside: (path) => join(folder, path.replace(HOME, "home")),
    run: (argv, more = {}) => run([...enter, ...argv], { ...env, ...more }),
    /** Everything that a command or a server has started ends with it. */
    cli: (args, more = {}) => run([...enter, "/glovebox-program", ...args], { ...env, ...more }),
    async serve(more = {}) {
      servers.push(await connect({ ...env, ...more }, [...enter, "/glovebox-program"]));
      return servers.at(-1);
    },
    async [Symbol.asyncDispose]() {
      await Promise.all(servers.map((server) => server.close()));
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

/** Runs `glovebox demo`, and returns what it printed. GLOVEBOX_TEST_PICTURES names a folder to keep its picture in. */
export async function passesDemo(machine, name, env = {}) {
  const { code, stdout, stderr } = await machine.cli(["demo"], env);
  if (code !== 0 || !stdout.includes("exactly")) throw new Error(`the demo failed with ${code}: ${stderr}`);
  const keep = process.env.GLOVEBOX_TEST_PICTURES;
  if (keep) cpSync(machine.outside(`${HOME}/glovebox-demo.png`), join(keep, `${name}.png`));
  return stderr + stdout;
}

/** The exit code of `glovebox check`, and what it says against the browser. */
export async function checkBrowser(machine, env = {}) {
  const { code, stdout } = await machine.cli(["check", "--json"], env);
  return { code, problems: JSON.parse(stdout).problems.filter(({ name }) => name === "browser") };
}
