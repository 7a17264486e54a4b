import { z } from "zod";
import { fitItems, pageOfText, TOKEN_BUDGET } from "../../api/tokens.ts";
import { Failure, quote } from "../../base/errors.ts";
import { DEFAULT_SIZE, parseSize } from "../../instances/command.ts";
import { defineTool } from "../../pipeline/tool.ts";
import { BROWSER_ACTIONS } from "../../protocol/desktop.ts";
import { browserFor } from "../../runtimes/needs.ts";

const SCHEMES = ["http:", "https:", "file:", "about:", "data:", "blob:", "view-source:", "chrome:"];

/** An address as a person would type it: `example.com` and `localhost:8080` need no scheme. */
export function completeUrl(written: string): string {
  const text = written.trim();
  const hasScheme = /^javascript:/i.test(text) || /^[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))/i.test(text);
  const local = /^(localhost|[\w-]+\.localhost|\d+(\.\d+){3}|\[[\da-f:]+\])([:/?#]|$)/i.test(text);
  const url = URL.parse(
    hasScheme ? text : text.startsWith("/") ? `file://${text}` : `${local ? "http" : "https"}://${text}`,
  );
  if (url && SCHEMES.includes(url.protocol)) return url.href;
  const fix = url?.protocol === "javascript:" ? 'Use action "eval".' : 'Give one such as "https://example.com".';
  throw new Failure("usage", `${quote(written)} is not a web address`, fix);
}

export const browser = defineTool({
  name: "browser",
  description:
    "navigate to url and wait for the load (starts a browser if there is none), back, reload, text (the whole page's, paged by offset), eval js, list tabs, switch_tab, close_tab, or answer a dialog (accept, text). tab defaults to the one in front.",
  kind: "act",
  input: {
    action: z.enum(BROWSER_ACTIONS),
    url: z
      .string()
      .max(2_000_000)
      .default("")
      .transform((url) => url && completeUrl(url)),
    tab: z.int().optional(),
    js: z.string().max(1_000_000).default(""),
    accept: z.boolean().default(true),
    text: z.string().max(100_000).default(""),
    offset: z.int().min(0).default(0),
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
  async prepare({ action }, call) {
    if (action !== "navigate" || call.number !== undefined || (await call.session.instances.hasDefault())) return;
    const command = browserFor(call.settings);
    if (!command) throw new Failure("not-found", "no browser is installed", "Run `glovebox install`.");
    const { hello, warnings } = await call.session.instances.launch(
      { command, name: "", ...parseSize(DEFAULT_SIZE) },
      call.signal,
    );
    call.warnings.push(...warnings);
    call.choose(hello.instance);
  },
  async run({ action, url, tab, js, accept, text, offset }, call) {
    const { warnings: _, content, tabs, ...fields } = await call.ask("browser", { action, url, tab, js, accept, text });
    if (tabs) return { ...fields, count: tabs.length, tabs: fitItems(tabs) };
    if (content === undefined) return fields;
    const page = pageOfText(content, offset, TOKEN_BUDGET - 1500);
    if (action === "text") return { ...fields, ...page };
    if (!page.truncated && offset === 0) return { ...fields, result: JSON.parse(content) };
    call.warnings.push(
      "The result is too long, so `result` is a part of its JSON text. Return less, or page with `offset`, which runs the script again.",
    );
    const { text: result, ...rest } = page;
    return { ...fields, result, ...rest };
  },
});
