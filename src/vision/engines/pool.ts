import { abortable } from "../../base/deadline.ts";
import { dropped, timed } from "../../base/debug.ts";
import type { Frame } from "../../base/geometry.ts";
import type { IconModels, PackedPatches } from "../icons/models.ts";
import type { Engine, Reading } from "../reading.ts";
import type { Setup } from "./setup.ts";

export interface Parse {
  reading: Reading;
  queued_ms: number;
  parse_ms: number;
  /** 0 where the engine was loaded already. */
  load_seconds: number;
}

/** Servers may differ in mode or languages; each loaded engine takes 100 MB or more. */
const MAX_LOADED = 3;

async function load(setup: Setup): Promise<Engine> {
  if (setup.mode === "local") return (await import("./local.ts")).LocalEngine.load(setup);
  return (await import("./basic.ts")).BasicEngine.load(setup.languages, setup.scale);
}

/** The loaded engines of one process, which read one frame at a time, in the order asked. */
export class EnginePool {
  loads = 0;
  /** Requests that are running or queued. */
  pending = 0;
  private readonly loaded = new Map<string, { setup: Setup; engine: Engine }>();
  private icons: Promise<IconModels> | undefined;
  private tail: Promise<unknown> = Promise.resolve();

  get modes(): Setup["mode"][] {
    return [...new Set([...this.loaded.values()].map(({ setup }) => setup.mode))];
  }

  get device(): string | undefined {
    return [...this.loaded.values()].findLast(({ engine }) => engine.device)?.engine.device;
  }

  /** Time in the queue counts against `budgetMs`. */
  read(setup: Setup, frame: Frame, budgetMs: number, signal: AbortSignal): Promise<Parse> {
    const asked = performance.now();
    const parse = this.queue(async () => {
      signal.throwIfAborted();
      const started = performance.now();
      const key = JSON.stringify(setup);
      const known = this.loaded.get(key)?.engine;
      const engine = known ?? (await this.load(setup));
      this.loaded.delete(key);
      this.loaded.set(key, { setup, engine });
      // Text is still read where ONNX Runtime does not load.
      const icons = await this.iconModels().catch(dropped("loading the icon models"));
      const ready = known ? started : performance.now();
      const read = await timed(`reading ${frame.width}x${frame.height} pixels`, () =>
        engine.read(frame, asked + budgetMs, signal),
      ).catch(async (cause) => {
        // It may be broken for good, as after a crash of its worker or a lost GPU.
        if (!signal.aborted) await this.unload(key);
        throw cause;
      });
      const reading = icons ? await timed("finding and naming icons", () => icons.improve(frame, read)) : read;
      const parse_ms = performance.now() - ready;
      return { reading, queued_ms: started - asked, parse_ms, load_seconds: (ready - started) / 1000 };
    });
    return abortable(parse, signal);
  }

  /** It takes milliseconds and needs no engine, so it does not wait in the queue. */
  async nameIcons(patches: PackedPatches): Promise<{ names: string[] }> {
    return { names: await (await this.iconModels()).name(patches) };
  }

  /** Frees everything once the queue has drained. A later read loads again. */
  release(): Promise<void> {
    return this.queue(async () => {
      for (const key of [...this.loaded.keys()]) await this.unload(key);
      const { icons } = this;
      this.icons = undefined;
      await icons?.then((models) => models.close()).catch(dropped("unloading the icon models"));
    });
  }

  private iconModels(): Promise<IconModels> {
    this.icons ??= timed("loading the icon models", async () => (await import("../icons/models.ts")).IconModels.load());
    return this.icons;
  }

  private queue<T>(work: () => Promise<T>): Promise<T> {
    this.pending++;
    const done = this.tail.then(work).finally(() => this.pending--);
    this.tail = done.catch(dropped("reading pixels"));
    return done;
  }

  private async load(setup: Setup): Promise<Engine> {
    const [leastRecent] = this.loaded.keys();
    if (leastRecent && this.loaded.size >= MAX_LOADED) await this.unload(leastRecent);
    const engine = await timed(`loading the ${setup.mode} engine`, () => load(setup));
    this.loads++;
    return engine;
  }

  private async unload(key: string): Promise<void> {
    const engine = this.loaded.get(key)?.engine;
    this.loaded.delete(key);
    await engine?.close().catch(dropped("unloading a vision engine"));
  }
}
