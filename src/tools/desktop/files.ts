import { z } from "zod";
import { FILE_INPUT, MAX_PATH } from "../../api/desktop/files.ts";
import { splitCommand } from "../../instances/command.ts";
import { defineTool } from "../../pipeline/tool.ts";
import { acting, instance, orList } from "../parameters.ts";

const path = (maxLength: number) =>
  z
    .string()
    .min(1)
    .max(maxLength)
    .refine((text) => !text.includes("\0"), "holds a zero byte");

export const uploadFile = defineTool({
  name: "upload_file",
  description:
    "Attach a file, or a JSON list of them, in the browser, with no dialog. selector or id names a file input, hidden or not, its button, or a drop zone. Relative paths are in files_dir.",
  input: {
    filepath: orList(path(100_000)),
    selector: z.string().max(2000).default(FILE_INPUT),
    id: z.int().optional(),
    page_url_contains: z.string().max(2000).default(""),
    ...acting,
  },
  run: (args, api) => api.files.upload(args),
});

export const openFile = defineTool({
  name: "open_file",
  description: "Open a file on the instance's display, with app or else its default handler.",
  input: {
    filepath: path(MAX_PATH),
    app: z
      .string()
      .default("")
      .transform((app) => (app.trim() ? splitCommand(app) : [])),
    instance,
  },
  run: (args, api) => api.files.open(args),
});

export const listFiles = defineTool({
  name: "list_files",
  description: "The files in files_dir, newest first. Downloads land there; partial marks one that is unfinished.",
  readOnly: true,
  input: { instance },
  run: (_, api) => api.files.list(),
});

export const appLog = defineTool({
  name: "app_log",
  description: "The last lines (500 at most) that the instance's apps printed. Works after it has ended.",
  readOnly: true,
  input: { lines: z.int().default(50), instance },
  run: (args, api) => api.instances.appLog(args),
});
