import { z } from "zod";
import { corners } from "../../api/screen/region.ts";
import { Failure } from "../../base/errors.ts";
import { defineTool } from "../../pipeline/tool.ts";
import { instance, region, within } from "../parameters.ts";

export const getScreenSize = defineTool({
  name: "get_screen_size",
  description: "The display's current width and height.",
  readOnly: true,
  input: { instance },
  run: (_, api) => api.screen.size(),
});

export const screenshot = defineTool({
  name: "screenshot",
  description:
    "A picture of the screen, a region, one element (id), or a browser's full_page. scale is 0.1 to 1, or up to 4 with region or id, to zoom. Screen pixel = region corner + image pixel / scale.",
  readOnly: true,
  input: {
    region,
    scale: z.number().positive().default(1),
    format: z.enum(["png", "jpeg", "jpg"]).optional(),
    quality: z.int().default(80),
    id: z.int().optional(),
    full_page: z.boolean().default(false),
    instance,
  },
  check({ id, region, full_page }) {
    if (id !== undefined && (region || full_page))
      throw new Failure("usage", "`id` does not go with `region` or `full_page`", "Pass one of them.");
  },
  points: ({ region, full_page }) => (full_page ? [] : corners(region)),
  run: (args, api) => api.screen.screenshot(args),
});

export const parseScreen = defineTool({
  name: "parse_screen",
  description:
    'List what is visible, controls and text, in pages and native apps, with lasting ids for click_element and fill, and a numbered image. Cheapest: compact=true, image=false. query filters by label and also finds what is scrolled out of view. within="page" omits the browser\'s toolbar.',
  readOnly: true,
  input: {
    query: z.string().max(1000).default(""),
    compact: z.boolean().default(false),
    image: z.boolean().default(true),
    region,
    within,
    offset: z.int().min(0).default(0),
    source: z.enum(["auto", "a11y", "vision"]).default("auto"),
    granularity: z.enum(["line", "word"]).default("line"),
    box_threshold: z.number().min(0).max(1).default(0.05),
    instance,
  },
  points: ({ region }) => corners(region),
  run: (args, api) => api.screen.parse(args),
});
