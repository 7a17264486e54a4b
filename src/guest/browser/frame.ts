import type { Protocol } from "devtools-protocol";
import type { PageAgent } from "../../injected/agent.ts";
import { type DevTools, DevToolsError } from "./devtools.ts";

const ANSWER_MS = 3000;

/** Stands for an object in the page, among a call's arguments. It keeps the object alive until it is disposed of. */
export class Handle implements Disposable {
  constructor(
    readonly objectId: string,
    private readonly release: () => void,
  ) {}

  [Symbol.dispose](): void {
    this.release();
  }
}

type Arguments<Name extends keyof PageAgent> =
  Parameters<PageAgent[Name]> extends infer List
    ? { [At in keyof List]: List[At] extends Node ? Handle : List[At] }
    : never;

/** One document of a tab, reached through the agent that runs in its isolated world. */
export class Frame {
  /** The number that its parent's agent has for the element that holds it. */
  owner: number | undefined;
  probed = false;

  constructor(
    private readonly devtools: DevTools,
    readonly id: string,
    readonly sessionId: string,
    readonly context: Protocol.Runtime.ExecutionContextDescription,
    /** Never given to another document of this instance. */
    readonly serial: string,
  ) {}

  async call<Name extends keyof PageAgent>(
    method: Name,
    args: Arguments<Name>,
    ms = ANSWER_MS,
  ): Promise<Awaited<ReturnType<PageAgent[Name]>>> {
    return (await this.invoke(method, args as never, true, ms)).value;
  }

  /** For a method that returns a node. */
  async handle<Name extends keyof PageAgent>(method: Name, args: Arguments<Name>): Promise<Handle | undefined> {
    const { objectId } = await this.invoke(method, args as never, false, ANSWER_MS);
    return objectId ? this.hold(objectId) : undefined;
  }

  /** The agent's handle on a node that DevTools has named. */
  async resolve(backendNodeId: number): Promise<Handle> {
    const { object } = await this.send("DOM.resolveNode", {
      backendNodeId,
      executionContextId: this.context.id,
    });
    return this.hold(object.objectId ?? "");
  }

  private hold(objectId: string): Handle {
    return new Handle(objectId, () => void this.send("Runtime.releaseObject", { objectId }).catch(() => {}));
  }

  readonly send: DevTools["send"] = (method, params, _, ms = ANSWER_MS) =>
    this.devtools.send(method, params, this.sessionId, ms);

  private async invoke(method: string, args: unknown[], returnByValue: boolean, ms: number) {
    const call = {
      functionDeclaration: "(method, ...args) => glovebox[method](...args)",
      uniqueContextId: this.context.uniqueId,
      arguments: [method, ...args].map((value) => (value instanceof Handle ? { objectId: value.objectId } : { value })),
      awaitPromise: true,
      returnByValue,
    };
    const { result, exceptionDetails } = await this.send("Runtime.callFunctionOn", call, undefined, ms);
    if (exceptionDetails) throw new DevToolsError(exceptionDetails.exception?.description ?? exceptionDetails.text);
    return result;
  }
}
