// Collects and compresses the files that the executable carries.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { constants, gunzipSync, zstdCompress } from "node:zlib";
import { builtInLanguageFile, ocrWorkerFile, onnxFolder, trainedFolder } from "../src/base/assets.ts";
import { replaceFile } from "../src/base/files.ts";
import { foldersFor } from "../src/base/settings/folders.ts";
import { BUILT_IN_LANGUAGES } from "../src/vision/text/languages.ts";
import { swapModules } from "./swap.ts";
import type { Target } from "./target.ts";

export interface PackedGroup {
  /** Named by its content, so that two releases never share a changed file. */
  folder: string;
  /** Where there is an addon, it comes first. */
  files: { name: string; size: number; packed: string }[];
}

type Content = [name: string, bytes: Uint8Array];

const MODULES = resolve(import.meta.dirname, "../node_modules");
const LEVEL = 17;
const CORES = ["tesseract-core-relaxedsimd-lstm", "tesseract-core-simd-lstm"];

const digest = (bytes: Uint8Array | string) => createHash("sha256").update(bytes).digest("hex").slice(0, 16);

/** The addon finds libvips through a relative path, so the two keep their packages' folders. */
function sharpFiles({ arch, modules }: Target): Content[] {
  return [`sharp-linux-${arch}/lib`, `sharp-libvips-linux-${arch}/lib`].flatMap((folder) =>
    readdirSync(join(modules, "@img", folder))
      .filter((name) => /\.(node|so[.\d]*)$/.test(name))
      .map((name): Content => [join(folder, name), readFileSync(join(modules, "@img", folder, name))]),
  );
}

const onnxFiles = ({ arch }: Target): Content[] =>
  ["onnxruntime_binding.node", "libonnxruntime.so.1"].map((name) => [
    name,
    readFileSync(join(onnxFolder(), "..", arch, name)),
  ]);

const trainedFiles = (): Content[] =>
  readdirSync(trainedFolder())
    .filter((name) => name.endsWith(".onnx"))
    .sort()
    .map((name) => [name, readFileSync(join(trainedFolder(), name))]);

/** The worker as one script, with two of its six cores: no legacy recogniser, and every supported CPU has SIMD. */
async function tesseractFiles(): Promise<Content[]> {
  const pickCore = `
    const { dirname, join } = require("node:path");
    const { relaxedSimd } = require("wasm-feature-detect");
    module.exports = async () => {
      const core = (await relaxedSimd()) ? require("tesseract.js-core/${CORES[0]}") : require("tesseract.js-core/${CORES[1]}");
      return (options) => core({ ...options, locateFile: (name) => join(dirname(process.argv[1]), name) });
    };`;
  const { outputs } = await Bun.build({
    entrypoints: [ocrWorkerFile()],
    target: "node",
    format: "cjs",
    minify: true,
    external: ["node-fetch"],
    plugins: [
      swapModules({
        "node_modules/tesseract.js/src/worker-script/node/getCore.js": () => pickCore,
        // The bundler would write this machine's path in place of __dirname, which locateFile makes needless.
        ...Object.fromEntries(
          CORES.map((core) => [
            `node_modules/tesseract.js-core/${core}.js`,
            (code) => code.replace(/__(dir|file)name/g, '""'),
          ]),
        ),
      }),
    ],
  });
  return [
    ["worker.cjs", Buffer.from(await outputs[0].arrayBuffer())],
    ...CORES.map((core): Content => [`${core}.wasm`, readFileSync(join(MODULES, "tesseract.js-core", `${core}.wasm`))]),
  ];
}

function languageFile(code: string): Content {
  const path = builtInLanguageFile(code);
  if (!path.endsWith(".gz")) return [`${code}.traineddata`, readFileSync(path)];
  console.warn(`Embedding the slower "${code}" data from npm. Install tesseract-ocr-${code} first for faster OCR.`);
  return [`${code}.traineddata`, gunzipSync(readFileSync(path))];
}

async function pack(group: string, contents: Content[]): Promise<[string, PackedGroup]> {
  const files = await Promise.all(
    contents.map(async ([name, bytes]) => {
      const packed = join(foldersFor(undefined).cache, "build", `${digest(bytes)}-${LEVEL}.zst`);
      const params = { [constants.ZSTD_c_compressionLevel]: LEVEL, [constants.ZSTD_c_checksumFlag]: 1 };
      if (!existsSync(packed)) replaceFile(packed, await promisify(zstdCompress)(bytes, { params }));
      return { name, size: bytes.length, packed, hash: digest(bytes) };
    }),
  );
  return [group, { folder: `${group}-${digest(files.map(({ name, hash }) => name + hash).join())}`, files }];
}

/** The source of the module `glovebox:packed`. Compressed files are kept between builds. */
export async function packedModule(target: Target): Promise<string> {
  const groups = await Promise.all([
    pack("onnxruntime", onnxFiles(target)),
    pack("sharp", sharpFiles(target)),
    pack("tesseract", await tesseractFiles()),
    pack("icons", trainedFiles()),
    pack("tessdata", BUILT_IN_LANGUAGES.map(languageFile)),
  ]);
  const imports: string[] = [];
  const entries = groups.map(([group, { folder, files }]) => {
    const listed = files.map(({ name, size, packed }) => {
      imports.push(`import file${imports.length} from ${JSON.stringify(packed)} with { type: "file" };`);
      return `{ name: ${JSON.stringify(name)}, size: ${size}, packed: file${imports.length - 1} }`;
    });
    return `${group}: { folder: "${folder}", files: [${listed.join(", ")}] }`;
  });
  return `${imports.join("\n")}\nexport default { ${entries.join(", ")} };`;
}
