import type { Settings } from "../base/settings/settings.ts";
import { InstanceScope, type Scope } from "../instances/scope.ts";
import type { Reading } from "../perception/merge.ts";
import type { Tool } from "../pipeline/tool.ts";
import type { ScreenElement } from "../protocol/elements.ts";
import type { Hello } from "../protocol/supervisor.ts";
import type { ViewServer } from "../viewer/server.ts";
import { type PixelRead, PixelReader } from "../vision/read.ts";

/** What one caller has been told of an instance. */
export interface LastSeen {
  run: string;
  /** How far it has read the instance's journal. */
  cursor?: number;
  /** The last reading of pixels, and what it was a reading of. */
  pixels?: { key: string; read: PixelRead };
  screen?: { elements: ScreenElement[]; reading: Reading };
}

/** One client's connection, and all that a front end remembers between its calls. */
export class Session {
  readonly instances: InstanceScope;
  readonly pixels: PixelReader;
  private readonly told = new Map<number, LastSeen>();

  private view: Promise<ViewServer> | undefined;

  constructor(
    readonly settings: Settings,
    readonly tools: Tool[],
    readonly scope: Scope = {},
  ) {
    this.instances = new InstanceScope(settings, scope);
    this.pixels = new PixelReader(settings);
  }

  toldOf({ instance, run }: Hello): LastSeen {
    const known = this.told.get(instance);
    const told = known?.run === run ? known : { run };
    this.told.set(instance, told);
    return told;
  }

  /** Serves this client's watch-only links, from the first that it asks for. */
  viewServer(): Promise<ViewServer> {
    this.view ??= import("../viewer/server.ts").then(({ ViewServer }) =>
      ViewServer.start(this.settings.folders.runtime),
    );
    return this.view;
  }

  async close(): Promise<void> {
    (await this.view?.catch(() => undefined))?.close();
    await Promise.all([this.instances.close(), this.pixels.close()]);
  }
}
