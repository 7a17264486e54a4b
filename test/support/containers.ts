import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeHome, PATH, run } from "./glovebox.ts";

/** Outside the checkout and kept between runs, since building the image takes over a minute. */
export const STORE = `/var/tmp/glovebox-test-containers-${process.getuid()}`;
const BASE = "localhost/glovebox-test-base";

/** Settings that keep Podman's images and containers in a folder of the tests' own. */
export function storageIn(folder) {
  const file = join(folder, "storage.conf");
  const roots = ["graphroot", "rootless_storage_path"].map((key) => `${key} = "${folder}/images"\n`).join("");
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, `[storage]\ndriver = "overlay"\nrunroot = "${folder}/run"\n${roots}`);
  return { CONTAINERS_STORAGE_CONF: file };
}

export async function must(argv, env) {
  const { code, stdout, stderr } = await run(argv, { PATH: `${PATH}:/usr/sbin:/sbin`, ...env });
  if (code !== 0) throw new Error(`${argv.join(" ")} failed: ${stderr.slice(-3000)}`);
  return stdout.trim();
}

/** Makes a base image from Debian's packages, with no registry, unless the store has it. */
export async function buildBase(store, env) {
  if (!(await must(["podman", "images", "--quiet", BASE], env))) {
    const archive = join(store, "base.tar");
    const slim = ["force-unsafe-io", "path-exclude=/usr/share/doc/*", "path-exclude=/usr/share/locale/*"];
    const options = slim.map((option) => `--dpkgopt=${option}`);
    await must(["mmdebstrap", "--quiet", "--variant=apt", ...options, "bookworm", archive]);
    await must(["podman", "import", archive, BASE], env);
    rmSync(archive);
  }
  return BASE;
}

/** The base image, made to trust what this machine trusts, which a package mirror may need. */
export async function buildTrustingBase(store, env) {
  const [name, folder] = ["localhost/glovebox-trial-base", join(store, "base")];
  cpSync("/usr/local/share/ca-certificates", join(folder, "trusted"), { recursive: true });
  const lines = `FROM ${await buildBase(store, env)}\nCOPY trusted /usr/local/share/ca-certificates\n`;
  writeFileSync(join(folder, "Containerfile"), lines);
  await must(["podman", "build", "--pull=never", "--layers", "--network=host", `--tag=${name}`, folder], env);
  return name;
}

/** Builds the image with `glovebox install --container`, and gives its settings. */
export async function buildImage() {
  const settings = { ...storageIn(STORE), GLOVEBOX_ISOLATION: "container", GLOVEBOX_CONTAINER_BASE: BASE };
  const home = makeHome(settings);
  try {
    await buildBase(STORE, home.env);
    const { code, stderr } = await home.cli(["install", "--container", "--no-packages"]);
    if (code !== 0) throw new Error(`glovebox install --container failed: ${stderr.slice(-3000)}`);
  } finally {
    await home.close();
  }
  return settings;
}

/** Builds an image on glovebox's own, with a layer for each list of packages, and gives its settings. */
export async function buildImageWith(name, ...packages) {
  const [image, folder] = [`localhost/glovebox-test-${name}`, join(STORE, name)];
  const settings = { ...(await buildImage()), GLOVEBOX_CONTAINER_IMAGE: image };
  const layers = packages.map((list) => `RUN apt-get update && apt-get install -y --no-install-recommends ${list}\n`);
  await Bun.write(join(folder, "Containerfile"), `FROM localhost/glovebox:1\n${layers.join("")}`);
  // As glovebox does: Podman's own limits may be above root's, and crun refuses hybrid cgroups.
  const flags = ["--network=host", "--layers", "--ulimit=nofile=4096:4096", "--ulimit=nproc=4096:4096"];
  await must(["podman", "--runtime=runc", "build", ...flags, "--tag", image, folder], settings);
  return settings;
}
