import { randomUUID } from "node:crypto";
import { dropped } from "../base/debug.ts";
import type { Settings } from "../base/settings/settings.ts";
import { InstanceScope, type Scope } from "../instances/scope.ts";
import type { ScreenElement } from "../protocol/elements.ts";
import type { Reading } from "../protocol/survey.ts";
import type { ViewServer } from "../viewer/server.ts";
import { PixelReader } from "../vision/read.ts";

export type { Scope };

/** What one client has been told of an instance. */
export interface LastSeen {
  run: string;
  /** How far it has read the instance's event log. */
  cursor?: number;
  screen?: { elements: ScreenElement[]; reading: Reading };
}

/** All that a front end remembers of one client between its calls. */
export class Client {
  readonly id = randomUUID();
  readonly instances: InstanceScope;
  readonly pixels: PixelReader;
  private readonly lastSeen = new Map<number, LastSeen>();
  private view: Promise<ViewServer> | undefined;

  constructor(
    readonly settings: Settings,
    readonly scope: Scope = {},
  ) {
    this.instances = new InstanceScope(settings, scope);
    this.pixels = new PixelReader(settings);
  }

  lastSeenOf({ instance, run }: { instance: number; run: string }): LastSeen {
    const known = this.lastSeen.get(instance);
    const seen = known?.run === run ? known : { run };
    this.lastSeen.set(instance, seen);
    return seen;
  }

  /** Serves this client's watch-only links, from the first that it asks for. */
  viewServer(): Promise<ViewServer> {
    this.view ??= import("../viewer/server.ts").then(({ ViewServer }) =>
      ViewServer.start(this.settings.folders.runtime, this.pixels.serve),
    );
    return this.view;
  }

  async close(): Promise<void> {
    (await this.view?.catch(dropped("closing the live view")))?.close();
    await Promise.all([this.instances.close(), this.pixels.close()]);
  }
}
