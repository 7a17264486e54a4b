import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** A processor to build for, and where its native packages are. */
export interface Target {
  arch: string;
  modules: string;
  /** The options that make `Bun.build` use that processor's Bun. */
  runtime?: { target: string; executablePath: string };
}

const ROOT = join(import.meta.dirname, "..");
const BUNS: Record<string, string> = { x64: "@oven/bun-linux-x64", arm64: "@oven/bun-linux-aarch64" };
export const ARCHITECTURES = Object.keys(BUNS);

/** For another processor than this one, its Bun and its sharp are installed into .tools, at the versions used here. */
export function targetFor(arch: string): Target {
  if (arch === process.arch) return { arch, modules: join(ROOT, "node_modules") };
  if (!ARCHITECTURES.includes(arch)) throw new Error(`Cannot build for ${arch}: use ${ARCHITECTURES.join(" or ")}.`);
  const folder = join(ROOT, ".tools", `linux-${arch}`);
  const offered = JSON.parse(readFileSync(join(ROOT, "node_modules/sharp/package.json"), "utf8")).optionalDependencies;
  const sharp = [`@img/sharp-linux-${arch}`, `@img/sharp-libvips-linux-${arch}`].map((name) => [name, offered[name]]);
  const dependencies = { ...Object.fromEntries(sharp), [BUNS[arch]]: Bun.version };
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, dependencies }));
  execFileSync(process.execPath, ["install", "--silent", `--cpu=${arch}`], { cwd: folder, stdio: "inherit" });
  const modules = join(folder, "node_modules");
  return {
    arch,
    modules,
    runtime: { target: `bun-linux-${arch}`, executablePath: join(modules, BUNS[arch], "bin/bun") },
  };
}
