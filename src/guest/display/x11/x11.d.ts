declare module "x11" {
  import type { EventEmitter } from "node:events";
  import type { Duplex } from "node:stream";

  export interface XEvent {
    name?: string;
    xkbType?: number;
    wid: number;
    x: number;
    atom: number;
    damage?: number;
    owner?: number;
    state: number;
    time: number;
    requestor: number;
    selection: number;
    target: number;
    property: number;
    message_type: number;
    data: number[];
  }

  /** Core requests that have a reply, as functions from their arguments to it. */
  export interface Replies {
    InternAtom(onlyIfExists: boolean, name: string): number;
    GetAtomName(atom: number): string;
    GetGeometry(window: number): { xPos: number; yPos: number; width: number; height: number; borderWidth: number };
    GetWindowAttributes(window: number): { mapState: number; overrideRedirect: number; klass: number };
    GetImage(
      format: number,
      window: number,
      x: number,
      y: number,
      w: number,
      h: number,
      planes: number,
    ): { data: Buffer };
    GetInputFocus(): { focus: number; revertTo: number };
    GetKeyboardMapping(first: number, count: number): number[][];
    GetProperty(
      remove: number,
      window: number,
      property: number,
      type: number,
      offset: number,
      longs: number,
    ): { type: number; bytesAfter: number; data: Buffer };
    GetSelectionOwner(selection: number): number;
    QueryKeymap(): Buffer;
    QueryPointer(window: number): { rootX: number; rootY: number; child: number; keyMask: number };
    QueryTree(window: number): { parent: number; children: number[] };
    TranslateCoordinates(
      from: number,
      to: number,
      x: number,
      y: number,
    ): { destX: number; destY: number; child: number };
  }

  export type Done<T> = (error: Error | null | undefined, value: T) => boolean;

  export interface Extensions {
    xtest: {
      majorOpcode: number;
      FakeInput(type: number, detail: number, delay: number, window: number, x: number, y: number): void;
    };
    damage: {
      Create(damage: number, window: number, level: number): void;
      Destroy(damage: number): void;
      Subtract(damage: number, repair: number, parts: number): void;
    };
    fixes: {
      SelectSelectionInput(window: number, selection: number, mask: number): void;
      CreateRegion(region: number, rectangles: []): void;
      FetchRegion(
        region: number,
        done: Done<{ rectangles: { x: number; y: number; width: number; height: number }[] }>,
      ): void;
    };
    xkb: {
      SelectEvents(device: number, which: number, clear: number, all: number, mapParts: number, map: number): void;
      GetState(device: number, done: Done<{ lockedMods: number; lockedGroup: number }>): void;
      LatchLockState(
        device: number,
        affectLocks: number,
        locks: number,
        lockGroup: boolean,
        group: number,
        affectLatches: number,
        latches: number,
        latchGroup: boolean,
        groupLatch: number,
      ): void;
    };
    xinput: {
      firstEvent: number;
      XIQueryDevice(device: number, done: Done<{ deviceId: number; use: number; name: string }[]>): void;
    };
    "screen-saver": { QueryInfo(window: number, done: Done<{ idle: number }>): void };
    randr: { GetScreenResources(window: number, done: Done<unknown>): void };
    res: { QueryClientIds(specs: { client: number; mask: number }[], done: Done<{ value: number[] }[]>): void };
  }

  export interface Client extends EventEmitter {
    seq_num: number;
    pack_stream: { put(request: Buffer): void; submit(): void };
    require<Name extends keyof Extensions>(name: Name, done: Done<Extensions[Name]>): void;
    require(name: "randr", done: Done<RandR>): void;
    AllocID(): number;
    ReleaseID(id: number): void;
    CreateWindow(
      id: number,
      parent: number,
      x: number,
      y: number,
      width: number,
      height: number,
      border: number,
      depth: number,
      windowClass: number,
      visual: number,
      values: { eventMask?: number; backgroundPixel?: number; overrideRedirect?: number },
    ): void;
    MapWindow(window: number): void;
    DestroyWindow(window: number): void;
    SetInputFocus(window: number, revertTo: number): void;
    ChangeWindowAttributes(window: number, values: { eventMask: number }): void;
    ConfigureWindow(window: number, values: { x: number }): void;
    ChangeProperty(
      mode: number,
      window: number,
      name: number,
      type: number,
      bits: number,
      data: Buffer | number[],
    ): void;
    DeleteProperty(window: number, name: number): void;
    ChangeKeyboardMapping(first: number, keysymsPerKeycode: number, keysyms: number[]): void;
    SetSelectionOwner(owner: number, selection: number, time: number): void;
    ConvertSelection(requestor: number, selection: number, target: number, property: number, time: number): void;
    SendEvent(window: number, propagate: number, mask: number, event: Partial<XEvent> | Buffer): void;
    GrabServer(): void;
    UngrabServer(): void;
    SendClientMessage(to: number, window: number, type: number, bits: number, data: number[], mask?: number): void;
    KillClient(resource: number): void;
  }

  export interface RandR {
    GetScreenInfo(window: number, done: Done<unknown>): void;
  }

  export interface Display {
    client: Client;
    screen: { root: number; root_depth: number }[];
  }

  const x11: {
    createClient(
      options: { display: string; stream: Duplex; auth: { name: string; data: string }; bufferRequests: object },
      done: (error: Error | undefined, display: Display) => void,
    ): Client;
    eventMask: Record<"PropertyChange" | "StructureNotify" | "SubstructureNotify", number>;
  };
  export default x11;
}
