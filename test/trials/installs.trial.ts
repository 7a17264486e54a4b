// Each way to install, from a clone of the last commit, ends with a glovebox whose demo passes.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import { VERSION } from "../../src/base/version.ts";
import { homeWithoutHost } from "../support/front-end.ts";
import { ROOT, run } from "../support/glovebox.ts";
import { compileConsumer, RUNTIMES, runConsumer } from "../support/library.ts";

const home = homeWithoutHost();
const path = (name) => join(home.folder, name);
const clone = path("clone");
beforeAll(() => $`git clone -q ${ROOT} ${clone}`.then());
afterAll(() => home.close());

async function passesDemo(...argv) {
  const { code, stdout, stderr } = await run(argv, home.env, { cwd: home.folder });
  expect({ code, stdout, stderr }).toMatchObject({ code: 0, stdout: expect.stringContaining("The page received") });
}

test("a packed tarball", async () => {
  await $`npm pack --silent --pack-destination ${home.folder}`.cwd(clone).quiet();
  await $`npm install --global --prefix ${path("packed")} ${path(`glovebox-${VERSION}.tgz`)}`.cwd(home.folder).quiet();
  await passesDemo(path("packed/bin/glovebox"), "demo");
});

test("a git URL, with npm", async () => {
  await $`npm install --global --prefix ${path("npm")} git+file://${ROOT}`.cwd(home.folder).quiet();
  await passesDemo(path("npm/bin/glovebox"), "demo");
});

test("a git URL, with Bun", async () => {
  await $`BUN_INSTALL=${path("bun")} ${process.execPath} add --global git+file://${ROOT}`.cwd(home.folder).quiet();
  await $`${path("bun/bin/glovebox")} --version`.quiet();
  await passesDemo(path("bun/bin/glovebox"), "demo");
});

test("install.sh in a clone", () => passesDemo(join(clone, "install.sh"), "--bin-dir", "built", "--demo"));

test("a release, which holds a binary for each processor", async () => {
  await $`${process.execPath} install --frozen-lockfile --ignore-scripts`.cwd(clone).quiet();
  await $`${process.execPath} run release`.cwd(clone).quiet();
  const release = join(clone, "dist/release");
  await $`sha256sum --check SHA256SUMS`.cwd(release).quiet();
  const machines = readdirSync(release)
    .filter((name) => name.endsWith(".gz"))
    .sort()
    .map((name) => Buffer.from(Bun.gunzipSync(readFileSync(join(release, name)))).readUInt16LE(18));
  const [AARCH64, X86_64] = [183, 62];
  expect(machines).toEqual([AARCH64, X86_64]);
  const file = join(release, `glovebox-${VERSION}-linux-${process.arch}.gz`);
  await passesDemo(join(release, "install.sh"), "--from", file, "--bin-dir", "released", "--demo");
});

/** Installs the package in a project of its own, and uses it as a library under each runtime. */
async function worksAsLibrary(name, install) {
  const project = path(name);
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), "{}");
  await install(project);
  await compileConsumer(project);
  for (const runtime of Object.keys(RUNTIMES)) await runConsumer(project, runtime, home.env);
}

test("the library, from a packed tarball", async () => {
  const tarball = path(`glovebox-${VERSION}.tgz`);
  if (!existsSync(tarball)) await $`npm pack --silent --pack-destination ${home.folder}`.cwd(clone).quiet();
  await worksAsLibrary("from-tarball", (project) => $`npm install ${tarball}`.cwd(project).quiet());
});

test("the library, from a git URL with npm", () =>
  worksAsLibrary("from-npm", (project) => $`npm install git+file://${ROOT}`.cwd(project).quiet()));

test("the library, from a git URL that Bun trusts", () =>
  worksAsLibrary("from-trusted", (project) =>
    $`${process.execPath} add --trust git+file://${ROOT}`.cwd(project).quiet(),
  ));

test("the library, from a git URL with Bun, where the first connection builds", () =>
  worksAsLibrary("from-bun", async (project) => {
    await $`${process.execPath} add git+file://${ROOT}`.cwd(project).quiet();
    const program = `import { connect } from "glovebox"; await (await connect()).close();`;
    await $`node --input-type=module -e ${program}`.cwd(project).quiet();
  }));
