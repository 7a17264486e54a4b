// How well icons are found and named, on icon sets and apps that training and tuning never saw. See docs/icons.md.
// `ORT_DISABLE_TELEMETRY=1 bun bench/vision-icons.ts tuning` measures the tuning apps.
import { execFileSync } from "node:child_process";
import { trainedFolder } from "../src/base/assets.ts";
import { BasicEngine } from "../src/vision/engines/basic.ts";
import { detect } from "../src/vision/icons/detector.ts";
import { IconModels } from "../src/vision/icons/models.ts";
import { IconNamer, patchAround } from "../src/vision/icons/namer.ts";
import { OnnxModels } from "../src/vision/models/onnx.ts";
import { toElements } from "../src/vision/reading.ts";
import { locateLanguages } from "../src/vision/text/languages.ts";
import { printTable, sum } from "./measure.ts";
import { fieldCounts, iconButtons, iconOn } from "./vision/app-score.ts";
import { type AppScreen, appScreens } from "./vision/app-screens.ts";
import { drawIcons, isMissed, isWrong, percent, SCORE_HEAD, scoreRow } from "./vision/icon-score.ts";
import { measureSets } from "./vision/icon-sets.ts";

const LINES = { granularity: "line", boxThreshold: 0.05 } as const;
const FIELDS = {
  checkbox: ["checkbox", "checkbox checked"],
  radio: ["radio", "radio checked"],
  input: ["field"],
} as const;

async function withCpuMs<Result>(work: () => Promise<Result>): Promise<[Result, number]> {
  const before = process.cpuUsage();
  const result = await work();
  const { user, system } = process.cpuUsage(before);
  return [result, (user + system) / 1000];
}

async function measureApps(split: "tuning" | "test"): Promise<void> {
  const onnx = new OnnxModels(trainedFolder(), "cpu");
  const [namer, detector] = [new IconNamer(await onnx.open("namer.onnx")), await onnx.open("detector.onnx")];
  const [engine, models] = [await BasicEngine.load(locateLanguages(["eng", "slv"]), 2), await IconModels.load()];
  async function measure(screen: AppScreen) {
    const { frame } = screen;
    const [reading, engineMs] = await withCpuMs(() => engine.read(frame, Infinity, new AbortController().signal));
    const [improved, modelsMs] = await withCpuMs(() => models.improve(frame, reading));
    const [before, after] = [toElements(reading, LINES), toElements(improved, LINES)];
    const buttons = iconButtons(screen);
    const guesses = await namer.name(buttons.map(({ box }) => patchAround(frame, box)));
    const fields = [];
    for (const [type, kinds] of Object.entries(FIELDS)) {
      const shapes = before.filter((one) => one.type === type);
      const detected = (await Promise.all(kinds.map((kind) => detect(detector, frame, kind)))).flat();
      fields.push({ type, shapes: fieldCounts(screen, shapes, type), detector: fieldCounts(screen, detected, type) });
    }
    return {
      ...{ toolkit: screen.toolkit, isMain: screen.name === screen.app, engineMs, modelsMs, fields },
      hit: [before, after].map((seen) => buttons.filter(({ box }) => iconOn(box, seen)).length),
      listed: [before, after].map((seen) => seen.filter(({ type }) => type === "icon").length),
      "the tree's box": buttons.map((button, at) => ({ ...button, ...guesses[at] })),
      "pixels alone": buttons.map((button) => ({ ...button, name: iconOn(button.box, after)?.looksLike })),
    };
  }
  // The first run of any code is slow.
  await measure((await appScreens("tuning"))[0]);
  const all: Awaited<ReturnType<typeof measure>>[] = [];
  for (const screen of await appScreens(split)) all.push(await measure(screen));
  await engine.close();

  const mains = all.filter(({ isMain }) => isMain);
  const groups = [...Map.groupBy(mains, ({ toolkit }) => toolkit), ["all", mains] as const];
  for (const way of ["the tree's box", "pixels alone"] as const) {
    const rows = groups.map(([name, some]) => [name, ...scoreRow(some.flatMap((one) => one[way]))]);
    printTable([[`Named from ${way}`, ...SCORE_HEAD], ...rows]);
    const mistakes = all.flatMap((one) => one[way]).filter((icon) => isWrong(icon) || isMissed(icon));
    console.log(`\nMistakes: ${await drawIcons(`icons-${split}-${way.split(" ")[0]}`, mistakes)}\n`);
  }
  const hits = groups.map(([name, some]) => {
    const count = sum(some.map((one) => one["pixels alone"].length));
    const both = (key: "hit" | "listed") => [0, 1].map((at) => sum(some.map((one) => one[key][at])));
    return [name, count, ...both("hit").map((hit) => percent(hit, count)), ...both("listed")];
  });
  printTable([["Apps", "Icon buttons", "Hit by shape", "With the detector", "Listed by shape", "With it"], ...hits]);
  const fields = [
    ...Map.groupBy(
      all.flatMap((one) => one.fields),
      ({ type }) => type,
    ),
  ].map(([type, some]) => {
    const total = (way: "shapes" | "detector", key: "real" | "hit" | "false") => sum(some.map((one) => one[way][key]));
    const found = (["shapes", "detector"] as const).map((way) => `${total(way, "hit")} (${total(way, "false")} false)`);
    return [type, total("shapes", "real"), ...found];
  });
  console.log();
  printTable([["Field", "In the trees", "By shape", "By the detector"], ...fields]);
  const [engineMs, modelsMs] = [sum(mains.map((one) => one.engineMs)), sum(mains.map((one) => one.modelsMs))];
  const each = (ms: number) => `${(ms / mains.length).toFixed(0)} ms`;
  console.log(`\nCPU time for a new screen: ${each(engineMs)} in basic, and ${each(modelsMs)} more for icons`);
}

export async function run(): Promise<void> {
  // ONNX Runtime reads this only from the environment that the process was started with.
  const env = { ...process.env, ORT_DISABLE_TELEMETRY: "1" };
  execFileSync(process.execPath, [import.meta.filename], { env, stdio: "inherit" });
}

if (import.meta.main) {
  const isTuning = process.argv[2] === "tuning";
  if (!isTuning) await measureSets();
  await measureApps(isTuning ? "tuning" : "test");
}
