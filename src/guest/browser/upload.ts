import { within } from "../../base/deadline.ts";
import { Failure, quote } from "../../base/errors.ts";
import type { InputApi } from "../../protocol/desktop.ts";
import type { Params, Result } from "../../protocol/link.ts";
import type { Desktop } from "../desktop.ts";
import { Actor } from "../elements/actor.ts";
import { PageTarget } from "../elements/page-target.ts";
import { disabled } from "../elements/target.ts";
import { noBrowser, showTab } from "./commands.ts";
import { DevToolsError } from "./devtools.ts";
import { DialogOpen, type Tab } from "./tab.ts";

const CHOOSER_MS = 3000;

type Request = Params<InputApi, "upload">;

async function findTab({ browsers }: Desktop, urlPart: string): Promise<Tab> {
  const current = await browsers.current();
  if (!current) throw noBrowser(browsers);
  const [first, ...others] = browsers.tabs().filter(({ info }) => info.url.includes(urlPart));
  if (current.info.url.includes(urlPart)) return current;
  if (first && others.length === 0) return first;
  const candidates = (first ? [first, ...others] : browsers.tabs())
    .slice(0, 20)
    .map(({ number, url }) => ({ tab: number, url }));
  const error = `${first ? "several tabs have" : "no tab has"} ${quote(urlPart)} in the address`;
  throw new Failure(first ? "usage" : "not-found", error, "Pass a part that only one address has.", { candidates });
}

async function findTarget(
  desktop: Desktop,
  { key, selector, urlPart }: Request,
  warnings: string[],
): Promise<PageTarget> {
  const { scene, browsers } = desktop;
  if (key?.startsWith("dom ")) return PageTarget.byKey(scene, browsers, key, "the element");
  if (key)
    throw new Failure(
      "usage",
      "that element is not part of a web page",
      "Click it, and type the path into the dialog that opens.",
    );
  const tab = await findTab(desktop, urlPart);
  const frames = [...tab.documents.frames.values()].sort((a, b) => Number(b === tab.top) - Number(a === tab.top));
  const search = frames.map(async (frame) => {
    const numbers = await frame.call("select", [selector]).catch((cause) => {
      if (/not a valid selector/.test(cause.message))
        throw new Failure(
          "usage",
          `${quote(selector)} is not a CSS selector`,
          "Correct it, or pass the element's `id`.",
        );
      if (frame === tab.top && !(cause instanceof DevToolsError)) throw cause;
      return [];
    });
    return numbers.map(
      (number) => new PageTarget(scene, browsers, tab, frame, String(number), `the element ${quote(selector)}`),
    );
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

/** Clicks a button and takes the chooser that it opens. Only now is that intercepted: a person's own must still open. */
async function throughChooser(desktop: Desktop, actor: Actor, target: PageTarget, path: string): Promise<void> {
  const { tab } = target;
  const sessions = [...new Set([...tab.documents.frames.values()].map(({ sessionId }) => sessionId))];
  const intercept = (enabled: boolean) =>
    Promise.allSettled(
      sessions.map((id) => tab.devtools.send("Page.setInterceptFileChooserDialog", { enabled }, id, 2000)),
    );
  const opened = Promise.withResolvers<{ backendNodeId?: number; sessionId?: string }>();
  using _ = tab.listen(
    (event) =>
      event.method === "Page.fileChooserOpened" && opened.resolve({ ...event.params, sessionId: event.sessionId }),
  );
  if (!tab.shownAt) await showTab(desktop, tab);
  await intercept(true);
  try {
    await actor.click(target);
    const { backendNodeId, sessionId } = (await within(CHOOSER_MS, opened.promise)) ?? {};
    if (!backendNodeId) {
      throw new Failure(
        "not-found",
        `${target.name} was clicked, but opened no chooser of a file input`,
        "Look at the screen, and name the file input or its button.",
      );
    }
    await tab.devtools.send("DOM.setFileInputFiles", { files: [path], backendNodeId }, sessionId);
  } finally {
    // Not awaited: the page may answer its new file with a dialog.
    intercept(false);
  }
}

export async function upload(
  desktop: Desktop,
  request: Request,
  signal: AbortSignal,
): Promise<Result<InputApi, "upload">> {
  const path = desktop.staging.existing(request.path, "file");
  const actor = new Actor(desktop, signal);
  const target = await findTarget(desktop, request, actor.warnings);
  const page = target.tab.url;
  const input = await target.ask((frame) => frame.call("fileInput", [target.number]));
  if (input?.disabled) throw disabled(target.name);
  if (input) {
    using handle = await target.ask((frame) => frame.handle("node", [input.number]));
    await target
      .ask((frame) => frame.send("DOM.setFileInputFiles", { files: [path], objectId: handle?.objectId }))
      .catch((cause) => {
        if (!(cause instanceof DialogOpen)) throw cause;
      });
  } else await throughChooser(desktop, actor, target, path);
  return { page, path, warnings: actor.warnings };
}
