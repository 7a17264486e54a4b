import { randomUUID } from "node:crypto";
import { dropped } from "../base/debug.ts";
import type { Settings } from "../base/settings/settings.ts";
import { InstanceScope, type Scope } from "../instances/scope.ts";
import type { InstanceTokens, TokenGrant } from "../instances/tokens/grant.ts";
import type { ScreenElement } from "../protocol/elements.ts";
import type { Reading } from "../protocol/survey.ts";
import type { ViewServer } from "../viewer/server.ts";
import { PixelReader } from "../vision/read.ts";

export type { InstanceTokens, Scope, TokenGrant };

/** What one client has been told of an instance. */
export interface LastSeen {
  run: string;
  /** How far it has read the instance's event log. */
  cursor?: number;
  screen?: { elements: ScreenElement[]; reading: Reading };
}

interface Part {
  close(): Promise<void>;
}

/** All that a front end remembers of one client between its calls. */
export class Client {
  readonly id = randomUUID();
  readonly instances: InstanceScope;
  readonly pixels: PixelReader;
  /**
   * How much is found out about each step, for a flow. `labels` costs nothing, `context` also asks what a target lies
   * in, and `all` also looks at the screen before a step that has no target.
   */
  readonly recording: "labels" | "context" | "all";
  private readonly parts = new Map<new () => Part, Part>();
  private readonly lastSeen = new Map<number, LastSeen>();
  private view: Promise<ViewServer> | undefined;

  constructor(
    readonly settings: Settings,
    readonly scope: Scope = {},
  ) {
    this.instances = new InstanceScope(settings, scope);
    this.pixels = new PixelReader(settings);
    const offers = (pattern: RegExp) => settings.tools?.some((name) => pattern.test(name));
    this.recording = offers(/^(flows|save.flow)$/i) ? "all" : scope.shell || offers(/^all$/i) ? "context" : "labels";
  }

  /** This client's one object of a class, which is made on first use and closed with it. */
  part<One extends Part>(Class: new () => One): One {
    const known = this.parts.get(Class);
    const part = known instanceof Class ? known : new Class();
    this.parts.set(Class, part);
    return part;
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
    await Promise.all(this.parts.values().map((part) => part.close()));
    (await this.view?.catch(dropped("closing the live view")))?.close();
    await Promise.all([this.instances.close(), this.pixels.close()]);
  }
}
