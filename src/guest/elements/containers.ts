// Adds to a scan the containers that its elements lie in, where a lookup needs them.
import { dropped } from "../../base/debug.ts";
import { bare, fold } from "../../base/text.ts";
import { PAGE_MS } from "../../base/timeouts.ts";
import { type Container, type ContainerRequest, windowKey } from "../../protocol/containers.ts";
import { FIELD_TYPES, type FoundElement, isPageKey, type Scan } from "../../protocol/elements.ts";
import { nativeContainers } from "../atspi/containers.ts";
import type { NativeElement } from "../atspi/native-windows.ts";
import type { Frame } from "../browser/driver.ts";
import type { Layer } from "../display/windows.ts";
import type { Page } from "./trees.ts";

const MAX_FRAMES = 40;

/** What a scan has read. */
export interface Sources {
  layers: Layer[];
  pages: Page[];
  native: NativeElement[];
}

interface Placed {
  containers: Container[];
  /** The key of the innermost container, by an element's key. */
  containerOf: Map<string, string>;
}

/** The elements that a lookup could choose. A field with no name may yet take the text beside it. */
function contenders(elements: FoundElement[], query: string): FoundElement[] {
  const wanted = bare(fold(query));
  return elements.filter(
    ({ label, hints = [], naming }) => naming || [label, ...hints].some((name) => fold(name).includes(wanted)),
  );
}

/** Whether one control alone has the query as its label, so that nothing around it matters. */
function isPlain(elements: FoundElement[], query: string): boolean {
  const exact = elements.filter(({ label, toolbar }) => !toolbar && bare(fold(label)) === bare(fold(query)));
  const controls = exact.filter(({ interactive }) => interactive);
  const isField = ({ type, toolbar }: FoundElement) => !toolbar && FIELD_TYPES.includes(type);
  // `fill` passes over an exact match that is no field.
  return (controls.length || exact.length) === 1 && (controls.some(isField) || !elements.some(isField));
}

/** The containers in a frame and in the frames below it. `outer` is the key of the one that the frame lies in. */
async function inFrame(frame: Frame, outer: string, keys: string[], request: ContainerRequest): Promise<Placed[]> {
  const { text = "", always = false } = request;
  const prefix = `dom ${frame.serial} `;
  const own = keys.filter((key) => key.startsWith(prefix));
  const holdsKey = (one: Frame): boolean =>
    keys.some((key) => key.startsWith(`dom ${one.serial} `)) || one.children().some(holdsKey);
  const children = frame.children().filter((child, at) => holdsKey(child) || (text && at < MAX_FRAMES));
  const owners = await Promise.all(children.map((child) => child.ownerElement().catch(dropped("finding a frame"))));
  const numbers = [
    ...own.map((key) => Number.parseInt(key.slice(prefix.length), 10)),
    ...owners.map((one) => one ?? 0),
  ];
  const answer = await frame
    .call("containers", [numbers, text, always], PAGE_MS.scanCall)
    .catch(dropped("finding containers"));
  if (!answer) return [];
  const around = answer.around.map((key) => key && prefix + key);
  const containers = answer.containers.map((one) => ({
    ...one,
    key: prefix + one.key,
    parent: one.parent ? prefix + one.parent : outer,
  }));
  const containerOf = new Map(own.flatMap((key, at) => (around[at] ? [[key, around[at]] as const] : [])));
  const inner = children.map((child, at) => inFrame(child, around[own.length + at] || outer, keys, request));
  return [{ containers, containerOf }, ...(await Promise.all(inner)).flat()];
}

function windowContainer({ id, window }: Layer): Container {
  const kind = window?.states.includes("modal") ? "dialog" : "window";
  return { key: windowKey(window?.id ?? id), kind, name: window?.title ?? "", texts: [] };
}

/** An element that is left with no `container` could not be placed: it has gone since the scan, or its page froze. */
export async function withContainers(
  scan: Scan,
  { layers, pages, native }: Sources,
  query: string,
  { text = "", key, always }: ContainerRequest,
): Promise<Scan> {
  const wanted = contenders(scan.elements, query);
  if (!always && !text && !key && isPlain(wanted, query)) return scan;
  const windows = new Map(layers.map((layer) => [layer.id, windowContainer(layer)]));
  const keyOf = (layer: number) => windows.get(layer)?.key ?? windowKey(layer);
  const keys = [...wanted.map((element) => element.key), ...(key ? [key] : [])];
  const inPages = pages
    .filter(({ tab, view }) => view && !tab.dialog && (text || keys.some(isPageKey)))
    .map(({ tab, layer }) => (tab.top ? inFrame(tab.top, keyOf(layer.id), keys, { text, always }) : []));
  // A browser's tab bears its page's title, and must not be taken for a row or a group with that name.
  const toolbar = new Set(scan.elements.filter((element) => element.toolbar).map((element) => element.key));
  const { bar = [], app = [] } = Object.groupBy(native, (element) => (toolbar.has(element.key) ? "bar" : "app"));
  const parts = [
    { containers: [], containerOf: new Map(bar.map((element) => [element.key, keyOf(element.layer)])) },
    nativeContainers(app, ({ layer }) => keyOf(layer)),
    ...(await Promise.all(inPages)).flat(),
  ];
  const containerOf = new Map(parts.flatMap((part) => [...part.containerOf]));
  const containers = [...windows.values(), ...parts.flatMap((part) => part.containers)];
  return {
    ...scan,
    elements: scan.elements.map((element) => ({ ...element, container: containerOf.get(element.key) })),
    containers,
    anchor: key && (containers.some((one) => one.key === key) ? key : containerOf.get(key)),
  };
}
