import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./glovebox.ts";

/** Installs others' work into `.tools/NAME` on first use, and returns that folder. */
export function installOnce(name, install) {
  const folder = join(ROOT, ".tools", name);
  if (existsSync(folder)) return folder;
  const draft = `${folder}.${process.pid}`;
  mkdirSync(draft, { recursive: true });
  try {
    install(draft);
    renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return folder;
}

/** The `node_modules` folder of these packages. */
export function npmPackages(name, packages) {
  const folder = installOnce(name, (cwd) => {
    writeFileSync(join(cwd, "package.json"), "{}");
    execFileSync("nice", [process.execPath, "add", "--ignore-scripts", ...packages], { cwd, stdio: "pipe" });
  });
  return join(folder, "node_modules");
}

/** The files of one package from PyPI, without what it depends on. */
export function pythonPackage(requirement) {
  return installOnce(requirement.replace("==", "-"), (target) =>
    execFileSync("python3", ["-m", "pip", "install", "--quiet", "--no-deps", "--target", target, requirement], {
      stdio: "pipe",
    }),
  );
}

/** The interpreter of a virtual environment that holds these packages from PyPI, and what they depend on. */
export function pythonEnvironment(requirements) {
  const folder = installOnce(`venv-${requirements.join("-").replaceAll("==", "-")}`, (target) => {
    execFileSync("python3", ["-m", "venv", "--without-pip", target], { stdio: "pipe" });
    const pip = ["python3", "-m", "pip", "--python", join(target, "bin/python")];
    execFileSync("nice", [...pip, "install", "--quiet", "--no-compile", ...requirements], { stdio: "pipe" });
  });
  return join(folder, "bin/python");
}

/** Installs those of these Debian packages that are missing, as test/run.sh does. */
export function debianPackages(packages) {
  const script = '. "$0" && apt_install "$@"';
  execFileSync("bash", ["-c", script, join(ROOT, "build/setup.sh"), ...packages], { stdio: "inherit" });
}

/** The folder of one package from conda-forge. It is moved once installed, so its programs must not rely on their path. */
export function condaPackage(name, version) {
  return installOnce(`conda-${name}-${version}`, (target) => {
    const installer = [pythonEnvironment(["py-rattler==0.28.0"]), join(import.meta.dirname, "install-from-conda.py")];
    execFileSync("nice", [...installer, `${name}==${version}`, target], { stdio: "pipe" });
  });
}
