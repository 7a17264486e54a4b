// The programs of the trial's cluster, and the image of its pods. Each is installed or built on first use.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildTrustingBase, must, STORE, storageIn } from "../../support/containers.ts";
import { BINARY, ROOT } from "../../support/glovebox.ts";
import { condaPackage, installOnce } from "../../support/outside.ts";

export const IMAGE = "localhost/glovebox-cluster:1";
export const PAUSE_IMAGE = "localhost/glovebox-pause:1";
const KUBERNETES = "1.34.3";

export function installPrograms() {
  const versions = { etcd: "3.4.16", "kubernetes-helm": "4.2.0" };
  for (const part of ["server", "node", "client"]) versions[`kubernetes-${part}`] = KUBERNETES;
  const folders = Object.entries(versions).map(([name, version]) => condaPackage(name, version));
  // Only unpacked, since installing it would start a service.
  const containerd = installOnce("containerd", (cwd) =>
    execFileSync("sh", ["-c", "apt-get -qq download containerd && dpkg-deb -x containerd_*.deb ."], { cwd }),
  );
  return {
    path: [...folders, join(containerd, "usr")].map((folder) => join(folder, "bin")).join(":"),
    networkPlugins: join(condaPackage("cni-plugins", "1.3.0"), "lib/cni"),
  };
}

/** Builds deploy/Containerfile round the tests' executable, and a pause image on it. Gives the command that prints both. */
export async function buildImages(scratch) {
  const store = `${STORE}-computer`;
  const env = storageIn(store);
  const limits = ["nofile", "nproc"].map((name) => `--ulimit=${name}=4096:4096`);
  const podman = ["podman", "--runtime=runc"];
  const build = (...args) =>
    must([...podman, "build", "--pull=never", "--layers", "--network=host", ...limits, ...args], env);
  mkdirSync(scratch, { recursive: true });
  cpSync(BINARY, join(scratch, "glovebox"), { preserveTimestamps: true });
  const base = `--build-arg=BASE=${await buildTrustingBase(store, env)}`;
  await build(
    base,
    `--build-context=binary=${scratch}`,
    `--tag=${IMAGE}`,
    "-f",
    join(ROOT, "deploy/Containerfile"),
    ROOT,
  );
  rmSync(join(scratch, "glovebox"));
  writeFileSync(
    join(scratch, "Containerfile"),
    `FROM ${IMAGE}\nENTRYPOINT ["tini", "--", "sleep", "infinity"]\nCMD []\n`,
  );
  await build(`--tag=${PAUSE_IMAGE}`, scratch);
  return { argv: [...podman, "save", "--quiet", "--multi-image-archive", IMAGE, PAUSE_IMAGE], env };
}
