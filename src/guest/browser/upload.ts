import { within } from "../../base/deadline.ts";
import { dropped, logDropped } from "../../base/debug.ts";
import { disabled } from "../../base/element-errors.ts";
import { Failure, quote } from "../../base/errors.ts";
import { isPageKey } from "../../protocol/elements.ts";
import type { GuestParams, GuestReply } from "../../protocol/methods.ts";
import type { ActionParts } from "../elements/actions.ts";
import { Actor } from "../elements/actor.ts";
import { PageTarget } from "../elements/page-target.ts";
import { noBrowser, showTab } from "./commands.ts";
import type { TabDriver } from "./driver.ts";
import { DialogOpen, ProtocolError } from "./errors.ts";
import { Placement } from "./placement.ts";
import type { Tab } from "./tab.ts";

const CHOOSER_MS = 3000;

type Request = GuestParams<"upload">;

interface UploadParts extends ActionParts {
  staging: { existing(path: string, kind: "file"): string };
}

async function findTab({ browsers }: UploadParts, urlPart: string): Promise<Tab> {
  const current = await browsers.current();
  if (!current) throw noBrowser(browsers);
  const [first, ...others] = browsers.tabs().filter(({ driver }) => driver.url.includes(urlPart));
  if (current.driver.url.includes(urlPart)) return current;
  if (first && others.length === 0) return first;
  const candidates = (first ? [first, ...others] : browsers.tabs())
    .slice(0, 20)
    .map(({ number, url }) => ({ tab: number, url }));
  const error = `${first ? "several tabs have" : "no tab has"} ${quote(urlPart)} in the address`;
  throw new Failure(first ? "usage" : "not-found", error, "Pass a part that only one address has.", { candidates });
}

async function findTarget(
  parts: UploadParts,
  { key, selector, urlPart }: Request,
  warnings: string[],
): Promise<PageTarget> {
  if (key && isPageKey(key)) return PageTarget.byKey(parts, key, "the element");
  if (key)
    throw new Failure(
      "usage",
      "that element is not part of a web page",
      "Click it, and type the path into the dialog that opens.",
    );
  const tab = await findTab(parts, urlPart);
  const frames = tab.driver.frames().sort((a, b) => Number(b === tab.top) - Number(a === tab.top));
  const search = frames.map(async (frame) => {
    const numbers = await frame.call("querySelector", [selector]).catch((cause) => {
      if (/not a valid selector/.test(cause.message))
        throw new Failure(
          "usage",
          `${quote(selector)} is not a CSS selector`,
          "Correct it, or pass the element's `id`.",
        );
      if (frame === tab.top && !(cause instanceof ProtocolError)) throw cause;
      logDropped("searching a frame", cause);
      return [];
    });
    return numbers.map((number) => new PageTarget(parts, tab, frame, String(number), `the element ${quote(selector)}`));
  });
  const [first, ...others] = (await tab.unblocked(() => Promise.all(search))).flat();
  if (!first)
    throw new Failure(
      "not-found",
      `nothing on ${tab.url} matches ${quote(selector)}`,
      "Pass the `id` of the button that opens the file chooser, or of the drop zone.",
    );
  if (others.length) warnings.push(`${others.length + 1} elements match ${quote(selector)}, and the first was used.`);
  return first;
}

/** How the files got to the page, and the names of those that they replaced. */
type Delivery = Pick<GuestReply<"upload">, "dropped" | "replaced">;

function requireRoom(target: PageTarget, multiple: boolean, paths: string[]): void {
  if (multiple || paths.length === 1) return;
  const error = `${target.name} takes one file, and ${paths.length} were given, so none was attached`;
  throw new Failure("refused", error, "Pass one file.");
}

/** A page that answers its files with a dialog has them. */
function allowDialog(cause: unknown): undefined {
  if (!(cause instanceof DialogOpen)) throw cause;
}

/** Clicks a button and takes the chooser, if it opens one. At other times a chooser must open for a person to use. */
async function throughChooser(actor: Actor, target: PageTarget, paths: string[]): Promise<Delivery | undefined> {
  using interception = await target.tab.driver.interceptFileChooser();
  await target.ask((frame) => frame.call("watchFileInputs", []));
  await actor.click(target);
  const chooser = await within(CHOOSER_MS, interception.opened);
  if (!chooser) return undefined;
  requireRoom(target, chooser.multiple, paths);
  const input = await target.ask((frame) => frame.call("clickedFileInput", [])).catch(dropped("reading a file input"));
  await chooser.setFiles(paths);
  return { replaced: input?.held };
}

/** Drags the files onto an element, and lets go only if the page takes them there: else the browser would open them. */
async function byDropping(target: PageTarget, paths: string[]): Promise<Delivery | undefined> {
  const { point, page } = await target.locate();
  if (!page) return undefined;
  const at = Placement.ofTop(target.frame, page.view).pointToFrame(point);
  const drag = (stage: Parameters<TabDriver["dragFiles"]>[0]) =>
    target.ask(() => target.tab.driver.dragFiles(stage, at, paths));
  const took = (type: "dragover" | "drop") => target.ask((frame) => frame.call("tookDrag", [type]));
  await drag("dragEnter");
  await drag("dragOver");
  if (!(await took("dragover"))) {
    await drag("dragCancel");
    return undefined;
  }
  const taken = await drag("drop")
    .then(() => took("drop"))
    .catch(allowDialog);
  return taken === false ? undefined : { dropped: true };
}

/** For an element that is no file input: a button that opens a chooser, or a zone to drop files on. */
async function withoutInput(actor: Actor, target: PageTarget, paths: string[]): Promise<Delivery> {
  const { taker, clickable } = await target.ask((frame) => frame.call("dropTarget", [target.number]));
  const dropsFirst = taker === "zone" && !clickable;
  const delivery =
    (dropsFirst ? await byDropping(target, paths) : undefined) ??
    (await throughChooser(actor, target, paths)) ??
    (taker && !dropsFirst ? await byDropping(target, paths) : undefined);
  if (!delivery) {
    throw new Failure(
      "not-found",
      `${target.name} was clicked, but opened no chooser of a file input, and it takes no dropped files`,
      "Look at the screen, and name the file input, its button or the drop zone.",
    );
  }
  if (delivery.dropped && taker === "page")
    actor.warnings.push("The whole page accepts a drop, and may do nothing with it. Check that it shows the files.");
  return delivery;
}

export async function upload(parts: UploadParts, request: Request, signal: AbortSignal): Promise<GuestReply<"upload">> {
  const paths = request.paths.map((path) => parts.staging.existing(path, "file"));
  const actor = new Actor(parts, signal);
  const { warnings } = actor;
  const target = await findTarget(parts, request, warnings);
  const page = target.tab.url;
  const input = await target.ask((frame) => frame.call("fileInputOf", [target.number]));
  if (input?.disabled) throw disabled(target.name);
  if (!input) {
    if (!target.tab.shownAt) await showTab(parts, target.tab);
    return { page, paths, ...(await withoutInput(actor, target, paths)), warnings };
  }
  requireRoom(target, input.multiple, paths);
  await target.ask((frame) => frame.setFiles(input.number, paths)).catch(allowDialog);
  return { page, paths, replaced: input.held, warnings };
}
