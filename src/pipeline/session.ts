import { Client, type Scope } from "../api/client.ts";
import type { Settings } from "../base/settings/settings.ts";
import type { Tool } from "./tool.ts";

/** A client, and the tools that it is offered. */
export class Session extends Client {
  readonly tools: Tool[];

  constructor(settings: Settings, tools: Tool[], scope: Scope = {}) {
    super(settings, scope);
    this.tools = tools.filter(({ name }) => this.instances.allows("tools", name));
  }
}
