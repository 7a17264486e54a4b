import { z } from "zod";
import { Failure } from "../../base/errors.ts";
import { defineTool } from "../../pipeline/tool.ts";
import { COLOR_SCHEMES, NETWORKS, SAME_SITE, STORES } from "../../protocol/devtools.ts";
import { acting, instance, jsonText, tab } from "../parameters.ts";

const MAX_STYLES = 50;

/** Empty, or what `Intl` takes, in its usual spelling. */
const known = (spell: (text: string) => string | undefined, example: string) =>
  z
    .string()
    .trim()
    .max(100)
    .transform((text, context) => {
      try {
        return text && spell(text);
      } catch (cause) {
        if (!(cause instanceof RangeError)) throw cause;
        context.addIssue({ code: "custom", message: `must be one such as "${example}"` });
        return z.NEVER;
      }
    })
    .optional();

const side = z.int().min(100).max(8192).optional();

export const browserEmulate = defineTool({
  name: "browser_emulate",
  description:
    "Give this tab another viewport, device, media, locale, time zone or network. What is left out stays; reset ends all first. mobile is a phone's layout, touch and user agent, at 375x667 unless given.",
  input: {
    width: side,
    height: side,
    mobile: z.boolean().optional(),
    pixel_ratio: z.number().min(0.5).max(5).optional(),
    color_scheme: z.enum(COLOR_SCHEMES).optional(),
    reduced_motion: z.boolean().optional(),
    locale: known((text) => Intl.getCanonicalLocales(text.replaceAll("_", "-"))[0], "de-DE"),
    timezone: known((timeZone) => new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone, "Asia/Tokyo"),
    network: z.enum(NETWORKS).optional(),
    reset: z.boolean().default(false),
    tab,
    ...acting,
  },
  run: ({ reset, tab, instance: _, observe, settle_ms, ...change }, api) =>
    api.page.emulate(change, { reset, tab, observe, settle_ms }),
});

/** Names in a list of any form, as CSS or as scripts spell them. */
const properties = (text: string) =>
  (text.match(/[\w-]+/g) ?? []).map((name) =>
    name.startsWith("--") ? name : name.replace(/(?<=[a-z])[A-Z]/g, "-$&").toLowerCase(),
  );

export const browserInspect = defineTool({
  name: "browser_inspect",
  description:
    "The HTML, box (CSS pixels) and computed styles of the element with id, or of those that match a CSS selector. With neither: what overflows the viewport's width.",
  readOnly: true,
  positionals: ["selector"],
  input: {
    id: z.int().optional(),
    selector: z.string().trim().max(2000).default(""),
    styles: jsonText(z.string().max(2000))
      .default("")
      .describe("color,font-size")
      .transform(properties)
      .refine((names) => names.length <= MAX_STYLES, `must name at most ${MAX_STYLES} properties`),
    max_html: z.int().min(20).max(100_000).default(1500),
    tab,
    instance,
  },
  check({ id, selector, styles }) {
    if (id !== undefined && selector)
      throw new Failure("usage", "`id` and `selector` do not go together", "Pass one of them.");
    if (id === undefined && !selector && styles.length)
      throw new Failure("usage", "`styles` needs an element", "Pass `id` or `selector`.");
  },
  run: async (args, { page }) => (args.id === undefined && !args.selector ? page.overflow(args) : page.inspect(args)),
});

export const browserStorage = defineTool({
  name: "browser_storage",
  description:
    "List, set or clear the cookies and storage of the page's site. A list shows a value only for the name asked for. Without name or store, clear takes all.",
  positionals: ["action"],
  input: {
    action: z.enum(["list", "set", "clear"]).default("list"),
    store: z.enum(STORES).optional(),
    name: z.string().max(4096).optional(),
    value: jsonText(z.string().max(1_000_000)).optional(),
    domain: z.string().trim().toLowerCase().max(255).optional(),
    path: z.string().startsWith("/").max(1024).optional(),
    expires: z.number().positive().max(1e11).optional().describe("Unix seconds"),
    http_only: z.boolean().optional(),
    secure: z.boolean().optional(),
    same_site: z.enum(SAME_SITE).optional(),
    offset: z.int().min(0).default(0),
    tab,
    instance,
  },
  check({ action, store, name, value, domain, path, expires, http_only, secure, same_site }) {
    if (action === "set" && (!name || value === undefined || !store || store === "indexeddb"))
      throw new Failure(
        "usage",
        'action "set" needs `store`, `name` and `value`',
        "`store` is cookies, local or session.",
      );
    if (action !== "set" && value)
      throw new Failure("usage", `action "${action}" takes no \`value\``, 'Pass action="set".');
    if ((domain || path || expires || http_only || secure || same_site) && !(action === "set" && store === "cookies"))
      throw new Failure("usage", "a cookie's attributes are only for setting one", "Leave them out.");
  },
  run: ({ instance: _, ...args }, api) => api.page.storage(args),
});

export const browserAudit = defineTool({
  name: "browser_audit",
  description:
    "The page's load timings (LCP, CLS, long tasks), and its WCAG A and AA faults by axe-core, with element ids.",
  readOnly: true,
  input: { only: z.enum(["timings", "accessibility"]).optional(), tab, instance },
  run: (args, api) => api.page.audit(args),
});
