import { within } from "../../base/deadline.ts";
import { logDropped } from "../../base/debug.ts";
import { disabled } from "../../base/element-errors.ts";
import { Failure, quote } from "../../base/errors.ts";
import type { GuestParams, GuestReply } from "../../protocol/methods.ts";
import type { ActionParts } from "../elements/actions.ts";
import { Actor } from "../elements/actor.ts";
import { PageTarget } from "../elements/page-target.ts";
import { noBrowser, showTab } from "./commands.ts";
import { DialogOpen, ProtocolError } from "./errors.ts";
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
  if (key?.startsWith("dom ")) return PageTarget.byKey(parts, key, "the element");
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
      "Pass the `id` of the button that opens the file chooser.",
    );
  if (others.length) warnings.push(`${others.length + 1} elements match ${quote(selector)}, and the first was used.`);
  return first;
}

/** Clicks a button and takes the chooser that it opens. At other times a chooser must open for a person to use. */
async function throughChooser(parts: UploadParts, actor: Actor, target: PageTarget, path: string): Promise<void> {
  const { tab } = target;
  if (!tab.shownAt) await showTab(parts, tab);
  using interception = await tab.driver.interceptFileChooser();
  await actor.click(target);
  const chooser = await within(CHOOSER_MS, interception.opened);
  if (!chooser) {
    throw new Failure(
      "not-found",
      `${target.name} was clicked, but opened no chooser of a file input`,
      "Look at the screen, and name the file input or its button.",
    );
  }
  await chooser.setFiles([path]);
}

export async function upload(parts: UploadParts, request: Request, signal: AbortSignal): Promise<GuestReply<"upload">> {
  const path = parts.staging.existing(request.path, "file");
  const actor = new Actor(parts, signal);
  const target = await findTarget(parts, request, actor.warnings);
  const page = target.tab.url;
  const input = await target.ask((frame) => frame.call("fileInputOf", [target.number]));
  if (input?.disabled) throw disabled(target.name);
  if (input) {
    await target
      .ask((frame) => frame.setFiles(input.number, [path]))
      .catch((cause) => {
        // The page has its file, and has answered it with a dialog.
        if (!(cause instanceof DialogOpen)) throw cause;
      });
  } else await throughChooser(parts, actor, target, path);
  return { page, path, warnings: actor.warnings };
}
