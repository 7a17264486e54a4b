import { z } from "zod";
import { fitItems } from "../../api/tokens.ts";
import { Failure } from "../../base/errors.ts";
import { readIfPresent } from "../../base/files.ts";
import { requireUntaken } from "../../instances/access.ts";
import { splitCommand } from "../../instances/command.ts";
import { requireLastRunInReach } from "../../instances/connect.ts";
import { defineTool, instance } from "../../pipeline/tool.ts";
import { logPath, survey } from "../../protocol/registry.ts";

const MAX_FILES = 200;
const MAX_LINE = 2000;
const filepath = z
  .string()
  .min(1)
  .max(4096)
  .refine((path) => !path.includes("\0"), "holds a zero byte");

function localTime(ms: number): string {
  return new Date(ms - new Date(ms).getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

export const uploadFile = defineTool({
  name: "upload_file",
  description:
    "Attach a file in the browser, with no dialog. selector or id names a file input, hidden or not, or the button that opens the chooser. Relative paths are in files_dir.",
  kind: "act",
  input: {
    filepath,
    selector: z.string().max(2000).default("input[type=file]"),
    id: z.int().optional(),
    page_url_contains: z.string().max(2000).default(""),
  },
  async run({ filepath, selector, id, page_url_contains }, call) {
    const key = id === undefined ? undefined : (await call.ask("recall", { id })).key;
    const { page, path } = await call.ask("upload", {
      path: filepath,
      selector: selector || "input[type=file]",
      key,
      urlPart: page_url_contains,
    });
    return { page, detail: `attached ${path}` };
  },
});

export const openFile = defineTool({
  name: "open_file",
  description: "Open a file on the instance's display, with app or else its default handler.",
  kind: "manage",
  input: {
    filepath,
    app: z
      .string()
      .default("")
      .transform((app) => (app.trim() ? splitCommand(app) : [])),
    instance,
  },
  async run({ filepath, app }, call) {
    await call.ask("hold", {});
    const opened = await call.ask("open", { path: filepath, app });
    return { opened: opened.path, app: opened.app, pid: opened.pid, window: opened.window };
  },
});

export const listFiles = defineTool({
  name: "list_files",
  description: "The files in files_dir, newest first. Downloads land there; partial marks one that is unfinished.",
  kind: "look",
  input: { instance },
  async run(_, call) {
    const { total, files: found } = await call.ask("files", { limit: MAX_FILES });
    const files = fitItems(
      found.map(({ name, bytes, modifiedMs, ...rest }) => ({ name, bytes, modified: localTime(modifiedMs), ...rest })),
    );
    const truncated = files.length < total;
    if (truncated)
      call.warnings.push(`Only the newest ${files.length} of ${total} files are listed; the rest are in \`dir\`.`);
    return { dir: (await call.connect()).hello.files_dir, count: files.length, truncated, files };
  },
});

export const appLog = defineTool({
  name: "app_log",
  description: "The last lines (500 at most) that the instance's apps printed. Works after it has ended.",
  kind: "look",
  input: { lines: z.int().default(50), instance },
  async run({ lines: asked }, call) {
    const { folders } = call.settings;
    const number = call.number ?? (await call.session.instances.defaultNumber());
    const running = (await survey(folders.runtime)).find(({ entry }) => entry.instance === number);
    call.subject = { instance: number, display: running?.hello?.display ?? null };
    await requireUntaken(call.settings, number);
    const path = logPath(folders.logs, number);
    const text = readIfPresent(path);
    if (text === undefined)
      throw new Failure("not-found", `instance ${number} has no log: it has never run`, "See list_instances.");
    const run = requireLastRunInReach(call.settings, number);
    if (call.number === undefined && run !== (call.session.instances.lastMet(number) ?? run)) {
      const error = `instance ${number} has ended, and a new one with its number has replaced its log`;
      throw new Failure("not-found", error, `Pass instance=${number} for the new one's.`);
    }
    const all = text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : [];
    const cut = (line: string) => (line.length > MAX_LINE ? `${line.slice(0, MAX_LINE).toWellFormed()}…` : line);
    const lines = fitItems(
      all
        .slice(-call.clamp("lines", asked, 1, 500))
        .map(cut)
        .reverse(),
    ).reverse();
    return { path, lines, total_lines: all.length, truncated: lines.length < all.length };
  },
});
