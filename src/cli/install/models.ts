import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { Presets, SingleBar } from "cli-progress";
import { Failure } from "../../base/errors.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { withLock } from "../../base/system/lock.ts";
import { describeFile, download, hubUrl } from "../../vision/models/hub.ts";
import { contentProblem, modelsFolder, readManifest, saveManifest } from "../../vision/models/models.ts";
import { modelsFor, type PinnedFile } from "../../vision/models/sources.ts";
import { localSetup } from "../../vision/setup.ts";
import { confirm, log } from "../command.ts";

interface Wanted {
  name: string;
  url: string;
  pin: PinnedFile;
}

const megabytes = (bytes: number) => (bytes / 1e6).toFixed(1);
const sizeOf = (files: Wanted[]) => `${megabytes(files.reduce((sum, { pin }) => sum + pin.bytes, 0))} MB`;

/** The files that are missing, cut or corrupt. Each model that needs one is named, with its licence and size. */
async function plan(settings: Settings, folder: string): Promise<Wanted[]> {
  const manifest = readManifest(folder);
  const wanted: Wanted[] = [];
  for (const { title, licence, repository, revision, files } of modelsFor(settings)) {
    const before = wanted.length;
    for (const [name, pin] of Object.entries(files)) {
      const problem = await contentProblem(folder, name, manifest);
      if (problem && manifest.files[name]) log.warn(problem);
      if (problem) wanted.push({ name, url: hubUrl(repository, revision, pin.path), pin });
    }
    const size = sizeOf(wanted.slice(before));
    if (wanted.length > before) log.info(`${title}, licence ${licence}, ${size}: huggingface.co/${repository}`);
  }
  return wanted;
}

async function fetchFile({ name, url, pin }: Wanted, folder: string, pinned: boolean): Promise<void> {
  const source = await describeFile(url, pinned ? pin : undefined);
  const format = `{bar} {percentage}% of ${megabytes(source.bytes)} MB  ${name}`;
  const bar = new SingleBar({ format, barsize: 24, clearOnComplete: true }, Presets.shades_classic);
  bar.start(source.bytes, 0);
  const sha256 = await download(source, join(folder, name), (done) => bar.update(done)).finally(() => bar.stop());
  const manifest = readManifest(folder);
  manifest.files[name] = { bytes: source.bytes, sha256, url: url.replace(/\/\/[^/]*@/, "//") };
  saveManifest(folder, manifest);
  log.success(`${name}, ${megabytes(source.bytes)} MB`);
}

/** Until the trial has passed, the manifest says so, and `auto` leaves the models alone. */
async function verify(settings: Settings, folder: string): Promise<void> {
  const record = (failed?: string) => {
    const manifest = readManifest(folder);
    if (Object.keys(manifest.files).length && manifest.failed !== failed) saveManifest(folder, { ...manifest, failed });
  };
  try {
    const device = await (await import("../../vision/models/trial.ts")).tryModels(localSetup(settings));
    record();
    log.success(`The local models in ${folder} read a sample, on ${device}.`);
  } catch (cause) {
    record(Failure.from(cause).message);
    throw cause;
  }
}

/** The models' part of `glovebox install local`. It asks only on a terminal. */
export async function installModels(settings: Settings, options: { dryRun?: boolean; yes?: boolean }): Promise<void> {
  const folder = modelsFolder(settings);
  const wanted = await plan(settings, folder);
  if (options.dryRun) {
    for (const { name, url } of wanted) log.info(`Would download ${url} to ${join(folder, name)}`);
    return;
  }
  const asks = wanted.length && !options.yes && process.stdin.isTTY && process.stdout.isTTY;
  if (asks && !(await confirm(`Download ${sizeOf(wanted)} to ${folder}?`))) {
    throw new Failure("refused", "the models were not downloaded", "Run `glovebox install basic`, which needs none.");
  }
  await withLock(folder, async () => {
    try {
      mkdirSync(folder, { recursive: true });
    } catch (cause) {
      throw new Failure("backend", Failure.from(cause).message, "Set GLOVEBOX_MODELS to a folder that you can write.");
    }
    for (const file of wanted) {
      if (await contentProblem(folder, file.name, readManifest(folder)))
        await fetchFile(file, folder, settings.pin_models);
    }
    await verify(settings, folder);
  });
}
