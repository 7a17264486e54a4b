// bun run release [x64] [arm64]: compressed binaries, the installer and their checksums, in dist/release.
import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { VERSION } from "../src/base/version.ts";
import { ARCHITECTURES } from "./target.ts";

const root = join(import.meta.dirname, "..");
const folder = join(root, "dist/release");
const named = process.argv.slice(2);
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });

function publish(name: string, bytes: Uint8Array, mode = 0o644): string {
  writeFileSync(join(folder, name), bytes, { mode });
  console.log(`dist/release/${name}  ${(bytes.length / 1e6).toFixed(1)} MB`);
  return `${hash("sha256", bytes)}  ${name}\n`;
}

const binaries = (named.length ? named : ARCHITECTURES).map((arch) => {
  const binary = join(folder, "glovebox");
  execFileSync(process.execPath, [join(root, "build/compile.ts"), join(root, "src/main.ts"), binary, arch], {
    stdio: "inherit",
  });
  const packed = gzipSync(readFileSync(binary), { level: 9 });
  rmSync(binary);
  return publish(`glovebox-${VERSION}-linux-${arch}.gz`, packed);
});
const copied = (name: string, mode?: number) => publish(name, readFileSync(join(root, name)), mode);
const sums = [...binaries, copied("install.sh", 0o755), copied("LICENSE"), copied("NOTICES.md")];
writeFileSync(join(folder, "SHA256SUMS"), sums.join(""));
