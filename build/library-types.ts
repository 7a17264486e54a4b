// Writes the library's types as one file that imports nothing: bun build/library-types.ts [output file]

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { replaceFile } from "../src/base/files.ts";
import { TOOLSETS } from "../src/tools/catalog.ts";

const root = join(import.meta.dirname, "..");
const [outfile = join(root, "dist/library.d.ts")] = process.argv.slice(2);

/** The compiler's declarations for library/declared.ts. */
function declaredTypes(): string {
  const folder = mkdtempSync(join(tmpdir(), "glovebox-types-"));
  try {
    const compilerOptions = {
      ...{ noEmit: false, noCheck: true, declaration: true, emitDeclarationOnly: true },
      ...{ rootDir: root, outDir: folder, typeRoots: [join(root, "node_modules/@types")] },
    };
    const files = [join(root, "library/declared.ts")];
    const config = { extends: join(root, "tsconfig.json"), compilerOptions, files, include: [`${root}/src/**/*.d.ts`] };
    writeFileSync(join(folder, "tsconfig.json"), JSON.stringify(config));
    execFileSync(process.execPath, [join(root, "node_modules/typescript/bin/tsc"), "-p", folder], { stdio: "inherit" });
    return readFileSync(join(folder, "library/declared.d.ts"), "utf8");
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function replaceLine(text: string, line: RegExp, replacement: string): string {
  if (!line.test(text)) throw new Error(`library/types.ts has no line like ${line}`);
  return text.replace(line, () => replacement);
}

const declared = declaredTypes().replaceAll(/^export (declare const )/gm, "$1");
const unspelled = /.*\bimport\b.*/.exec(declared.replaceAll(/"[^"\n]*"/g, '""'));
if (unspelled) throw new Error(`A tool's type could not be spelled out: ${unspelled[0].trim()}`);

const tools = new Map(
  Object.values(TOOLSETS).flatMap((set) => set.map(({ name, description }) => [name, description])),
);
const methods = [...tools].map(
  ([name, words]) => `  /** ${words.replaceAll("*/", "*\\/")} */\n  ${name}: Method<"${name}">;`,
);

const written = readFileSync(join(root, "library/types.ts"), "utf8");
const whole = replaceLine(written, /^import type .*$/m, declared);
const described = replaceLine(whole, /^type Methods = .*$/m, `interface Methods {\n${methods.join("\n")}\n}`);
// Without the last line, a declaration file exports even what it does not mark.
replaceFile(outfile, `${described}\nexport {};\n`, 0o644);
