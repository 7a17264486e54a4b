import { join } from "node:path";
import { Failure, quote } from "../../base/errors.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { DEFAULT_SIZE, parseSize } from "../../instances/command.ts";
import type { BrowserReply, BrowserRequest } from "../../protocol/desktop.ts";
import { browserFor } from "../../runtimes/needs.ts";
import { Action } from "../action.ts";
import type { Call } from "../call.ts";
import type { ObserveOptions } from "../screen/observation.ts";
import { fitItems, pageOfText, TOKEN_BUDGET } from "../tokens.ts";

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

/** The command of the browser that pages open in. */
export function requireBrowser(settings: Settings): string {
  const command = browserFor(settings);
  if (command) return command;
  throw new Failure("not-found", "no browser is installed", "Run `glovebox install`.");
}

export class Browser {
  constructor(private readonly call: Call) {}

  /** Starts an instance with a browser, unless one was named or there is a default. */
  async ensureInstance(): Promise<void> {
    const { call } = this;
    if (call.number !== undefined || (await call.client.instances.hasDefault())) return;
    const request = { command: requireBrowser(call.settings), name: "", ...parseSize(DEFAULT_SIZE) };
    const { hello, warnings } = await call.client.instances.launch(request, call.signal);
    call.warnings.push(...warnings);
    call.choose(hello.instance);
  }

  run({ offset, observe, settle_ms, action: verb, url, tab, js, accept, text }: Options) {
    return Action.run(this.call, { observe, settle_ms }, async (action): Promise<Fields> => {
      const reply = await action.perform("browser", { action: verb, url, tab, js, accept, text });
      const { warnings: _, content, tabs, saved, ...fields } = reply;
      if (saved) return { ...fields, path: join((await this.call.hello()).files_dir, saved.name), bytes: saved.size };
      if (tabs) return { ...fields, count: tabs.length, tabs: fitItems(tabs) };
      if (content === undefined) return fields;
      const page = pageOfText(content, offset, TOKEN_BUDGET - 1500);
      if (verb === "text") return { ...fields, ...page };
      if (!page.truncated && offset === 0) return { ...fields, result: JSON.parse(content) };
      this.call.warnings.push(
        "The result is too long, so `result` is a part of its JSON text. Return less, or page with `offset`, which runs the script again.",
      );
      const { text: result, ...rest } = page;
      return { ...fields, result, ...rest };
    });
  }
}

/** Stated, since the compiler would keep only the fields that every action has. */
type Fields = Omit<BrowserReply, "warnings" | "content" | "saved"> &
  Partial<ReturnType<typeof pageOfText> & { count: number; result: unknown; path: string; bytes: number }>;

type Options = BrowserRequest & ObserveOptions & { offset: number };
