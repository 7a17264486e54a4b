// Accuracy, time and memory of `parse_screen` with source="vision", beside native tesseract. See docs/vision.md.
import { loadSettings } from "../src/base/settings/settings.ts";
import { modelsFolder } from "../src/vision/models/models.ts";
import { chooseMode } from "../src/vision/status.ts";
import { cpuOf, median, printTable, pssOf, sum } from "./measure.ts";
import { nativeTesseract } from "./vision/baseline.ts";
import { captureScreens } from "./vision/capture.ts";
import { missedIcons, scoreWords } from "./vision/score.ts";
import { hasChange, type Placed, pictureOf, type Screen } from "./vision/screens.ts";
import { openShow } from "./vision/show.ts";

interface Result {
  screen: Screen;
  words: Placed[];
  ms: number;
  changedMs?: number;
  cpuMs?: number;
  iconsHit?: number;
  iconsListed?: number;
}

const BASELINE = "native tesseract";
const SERVERS = 8;
const SETS: Record<string, (screen: Screen) => boolean> = {
  all: () => true,
  "held out": ({ heldOut }) => heldOut,
  web: ({ kind }) => kind === "web",
  native: ({ kind }) => kind === "native",
  terminal: ({ kind }) => kind === "terminal",
};

const percent = (part: number, whole: number) => (whole ? `${((100 * part) / whole).toFixed(1)}%` : "");

function table(head: string[], rows: unknown[][]): void {
  printTable([head, ...rows]);
  console.log();
}

/** The set-ups that can run here, each as the variables that choose it. */
function setups(): [name: string, env: Record<string, string>][] {
  const local = { GLOVEBOX_VISION: "local", GLOVEBOX_MODELS: modelsFolder(loadSettings()) };
  const all = Object.entries({
    basic: { GLOVEBOX_VISION: "basic" },
    local,
    "local, OmniParser": { ...local, GLOVEBOX_VISION_ICONS: "omniparser" },
  });
  return all.filter(([name, env]) => {
    const { ready, reason } = chooseMode(loadSettings({}, env));
    if (!ready) console.log(`Not measured: ${name}, since ${reason}.\n`);
    return ready;
  });
}

async function measure(show: Awaited<ReturnType<typeof openShow>>, screen: Screen): Promise<Result> {
  // A fresh service for each screen, since pages of one site share lines that an old one would remember.
  await show.next();
  await show.parse("line");
  const pid = await show.servicePid();
  await show.next();
  const cpuBefore = cpuOf(pid);
  const { elements, ms } = await show.parse("line");
  const cpuMs = cpuOf(pid) - cpuBefore;
  const words = (await show.parse("word")).elements.filter(({ source }) => source === "ocr");
  await show.next();
  const changed = await show.parse("line");
  await show.home.cli(["vision-service", "stop"]);
  const missed = missedIcons(
    screen,
    elements.map(({ box }) => box),
  );
  return {
    screen,
    words: words.map(({ label, box }) => ({ text: label, box })),
    ms,
    cpuMs,
    changedMs: changed.ms,
    iconsHit: screen.icons.length - missed.length,
    iconsListed: elements.filter(({ label, guessed }) => label === "icon" || guessed).length,
  };
}

async function shareService(name: string, env: Record<string, string>, screens: Screen[]): Promise<unknown[]> {
  await using show = await openShow(
    env,
    screens.map(({ name }) => pictureOf(name)),
  );
  const servers = [show.server, ...(await Promise.all(Array.from({ length: SERVERS - 1 }, () => show.home.serve())))];
  for (const _ of screens) {
    await show.next();
    await Promise.all(servers.map((server) => server.ok("parse_screen", { source: "vision", instance: 2 })));
  }
  const loads = /loads: (\d+)/.exec((await show.home.cli(["vision-service", "status"])).stdout)?.[1];
  const service = pssOf(await show.servicePid());
  return [name, loads, service.toFixed(0), (service + pssOf(...servers.map(({ pid }) => pid))).toFixed(0)];
}

function accuracyRows(name: string, all: Result[]): unknown[][] {
  return Object.entries(SETS).map(([set, belongs]) => {
    const results = all.filter(({ screen }) => belongs(screen));
    const scores = results.map(({ screen, words }) => scoreWords(screen, words));
    const right = sum(scores.map((score) => score.right));
    const [words, read] = (["missed", "wrong"] as const).map(
      (key) => right + sum(scores.map((score) => score[key].length)),
    );
    const icons = name === BASELINE ? 0 : sum(results.map(({ screen }) => screen.icons.length));
    const hit = icons ? `${percent(sum(results.map(({ iconsHit = 0 }) => iconsHit)), icons)} of ${icons}` : "";
    const listed = icons ? sum(results.map(({ iconsListed = 0 }) => iconsListed)) : "";
    return [name, `${set} (${results.length})`, words, percent(right, words), percent(right, read), hit, listed];
  });
}

function timeRow(name: string, results: Result[], baseline: Result[]): unknown[] {
  const all = results.map((result, index) => ({
    changedMs: result.ms,
    cpuMs: result.ms,
    ...result,
    native: baseline[index].ms,
  }));
  // Some screens have nowhere to type.
  const changed = all.filter(({ screen }) => hasChange(screen));
  const slower = all.map(({ ms, native }) => ms / native);
  const faster = changed.map(({ changedMs, native }) => native / changedMs);
  const middle = (rows: typeof all, key: "ms" | "cpuMs" | "changedMs") =>
    median(rows.map((row) => row[key])).toFixed(0);
  const ratio = (values: number[], worst: number) => `${median(values).toFixed(2)} (${worst.toFixed(2)})`;
  const fresh = [middle(all, "ms"), middle(all, "cpuMs"), ratio(slower, Math.max(...slower))];
  return [name, ...fresh, middle(changed, "changedMs"), ratio(faster, Math.min(...faster))];
}

export async function run(): Promise<void> {
  const screens = await captureScreens();
  const slides = screens.flatMap(({ name }) => ["-", pictureOf(name), pictureOf(name, "changed")]);
  const chosen = setups();
  const baseline: Result[] = [];
  const results = new Map([[BASELINE, baseline], ...chosen.map(([name]): [string, Result[]] => [name, []])]);
  {
    await using stack = new AsyncDisposableStack();
    const shows = new Map();
    for (const [name, env] of chosen) shows.set(name, stack.use(await openShow(env, slides)));
    for (const screen of screens) {
      baseline.push({ screen, ...(await nativeTesseract(pictureOf(screen.name), "slv+eng")) });
      for (const [name, show] of shows) results.get(name)?.push(await measure(show, screen));
    }
  }
  table(
    ["Reader", "Screens", "Words", "Recall", "Precision", "Icon-only controls hit", "Icons listed"],
    [...results].flatMap(([name, all]) => accuracyRows(name, all)),
  );
  table(
    [
      "Reader",
      "New screen, ms",
      "CPU ms",
      "Share of native's time (worst)",
      "Small change, ms",
      "Times faster (worst)",
    ],
    [...results].map(([name, all]) => timeRow(name, all, baseline)),
  );
  const shared = [];
  for (const [name, env] of chosen)
    shared.push(
      await shareService(
        name,
        env,
        screens.filter((_, index) => index % 6 === 5),
      ),
    );
  table([`${SERVERS} servers parsing`, "Model loads", "Service, MB", "With the servers, MB"], shared);
}

if (import.meta.main) await run();
