import { until } from "../../../base/deadline.ts";
import { dropped } from "../../../base/debug.ts";
import { Failure } from "../../../base/errors.ts";
import type { Emulation } from "../../../protocol/devtools.ts";
import type { GuestParams, GuestReply } from "../../../protocol/methods.ts";
import type { Scene } from "../../elements/scene.ts";
import { showTab, type TabParts } from "../commands.ts";
import type { Tab } from "../tab.ts";
import { withTop } from "./in-page.ts";
import { Stage } from "./stage.ts";

const PHONE = { width: 375, height: 667 };
const RESIZE_MS = 1000;

type Parts = TabParts & { scene: Scene };

/** Where the page lies in its window, while it has no emulated size. */
async function measureStage(parts: Parts, tab: Tab): Promise<Stage> {
  const { scene } = parts;
  const look = async () => {
    const { stack, layer } = await scene.windowOf(tab);
    const view = layer && (await scene.viewOf(tab, layer, stack));
    return view && layer.window && new Stage(layer.window, view.box, view.scale / (await tab.driver.zoom(RESIZE_MS)));
  };
  const stage = (await look()) ?? (await showTab(parts, tab).then(look));
  if (stage) return stage;
  throw new Failure("backend", "the page did not say where it lies", "Wait until it has loaded, and try again.");
}

/** A setting that says what the browser does anyway is left out. */
const withoutDefaults = (emulation: Emulation): Emulation =>
  Object.fromEntries(Object.entries(emulation).filter(([, value]) => value && value !== "normal"));

export async function emulate(
  parts: Parts,
  tab: Tab,
  { change, reset }: GuestParams<"emulate">,
): Promise<GuestReply<"emulate">> {
  const { devtools } = tab;
  devtools.require("emulate", "emulate a device");
  const before = { emulation: devtools.emulation, stage: devtools.stage };
  const wanted = withoutDefaults({ ...(!reset && before.emulation), ...change });
  const hasSize = Boolean(wanted.width || wanted.height || wanted.mobile || wanted.pixel_ratio);
  return withTop(tab, async (top) => {
    const stage = hasSize ? (before.stage ?? (await measureStage(parts, tab))) : undefined;
    const emulation = stage ? { ...(wanted.mobile ? PHONE : stage.room()), ...wanted } : wanted;
    Object.assign(devtools, { emulation, stage });
    await devtools.applyEmulation().catch(async (cause) => {
      Object.assign(devtools, before);
      await devtools.applyEmulation().catch(dropped("undoing an emulation"));
      throw cause;
    });
    if (before.stage && !stage) {
      // The page gets its own size back only once the browser's window has passed that on.
      const { width } = before.stage.room();
      await until(async () => Math.abs((await top.call("viewport", [])).width - width) <= 1, { ms: RESIZE_MS });
    }
    await tab.painted();
    const warnings =
      emulation.locale !== before.emulation.locale && /^(https?|file):/.test(tab.url)
        ? ["Reload the page: most read the language only as they load."]
        : [];
    const fit = stage?.fit(emulation) ?? 1;
    if (fit < 1)
      warnings.push(
        `It is shown at ${Math.round(fit * 100)}% to fit the window. screenshot(full_page=true) is not shrunk by that.`,
      );
    return { emulating: emulation, box: stage?.box(emulation), warnings };
  });
}
