import { z } from "zod";
import { completeUrl } from "../../api/desktop/browser.ts";
import { Failure } from "../../base/errors.ts";
import { defineTool } from "../../pipeline/tool.ts";
import { BROWSER_ACTIONS } from "../../protocol/desktop.ts";
import { acting, tab } from "../parameters.ts";

export const browser = defineTool({
  name: "browser",
  description:
    "navigate to url and wait for the load (starts a browser if there is none), back, forward, reload, text (the whole page's, paged by offset), eval js, save as pdf, list tabs, new_tab (url), switch_tab, close_tab, or answer a dialog (accept, text). tab defaults to the one in front.",
  input: {
    action: z.enum(BROWSER_ACTIONS),
    url: z
      .string()
      .max(2_000_000)
      .default("")
      .transform((url) => url && completeUrl(url)),
    tab,
    js: z.string().max(1_000_000).default(""),
    accept: z.boolean().default(true),
    text: z.string().max(100_000).default(""),
    offset: z.int().min(0).default(0),
    ...acting,
  },
  check({ action, url, js, tab }) {
    const missing =
      action === "navigate" && !url
        ? "url"
        : action === "eval" && !js.trim()
          ? "js"
          : action === "switch_tab" && tab === undefined
            ? "tab"
            : "";
    if (missing) throw new Failure("usage", `action "${action}" needs \`${missing}\``, `Pass \`${missing}\`.`);
  },
  prepare: ({ action }, api) =>
    action === "navigate" || action === "new_tab" ? api.browser.ensureInstance() : undefined,
  run: (args, api) => api.browser.run(args),
});
