import { z } from "zod";
import { takeScreenshot } from "../../api/capture.ts";
import { parseScreen as parse } from "../../api/parse.ts";
import { corners, region } from "../../api/region.ts";
import { VERSION } from "../../base/version.ts";
import { defineTool, instance } from "../../pipeline/tool.ts";
import { chooseMode } from "../../vision/status.ts";

export const getScreenSize = defineTool({
  name: "get_screen_size",
  description: "The display's current width and height.",
  kind: "look",
  input: { instance },
  async run(_, call) {
    return { ...(await call.ask("size", {})), vision: chooseMode(call.settings).effective, version: VERSION };
  },
});

export const screenshot = defineTool({
  name: "screenshot",
  description:
    "A picture of the screen or a region. scale is 0.1 to 1, or up to 4 with a region, to zoom. Screen pixel = region corner + image pixel / scale.",
  kind: "look",
  input: {
    region,
    scale: z.number().positive().default(1),
    format: z.enum(["png", "jpeg", "jpg"]).optional(),
    quality: z.int().default(80),
    instance,
  },
  points: ({ region }) => corners(region),
  run({ region, scale, format, quality }, call) {
    const framing = {
      scale: call.clamp("scale", scale, 0.1, region ? 4 : 1),
      format: format === "jpg" ? ("jpeg" as const) : format,
      quality: call.clamp("quality", quality, 1, 100),
    };
    return takeScreenshot(call, framing, region);
  },
});

export const parseScreen = defineTool({
  name: "parse_screen",
  description:
    "List what is visible, controls and text, in pages and native apps, with lasting ids for click_element and fill, and a numbered image. Cheapest: compact=true, image=false. query filters by label and also finds what is scrolled out of view.",
  kind: "look",
  input: {
    query: z.string().max(1000).default(""),
    compact: z.boolean().default(false),
    image: z.boolean().default(true),
    region,
    offset: z.int().min(0).default(0),
    source: z.enum(["auto", "a11y", "vision"]).default("auto"),
    granularity: z.enum(["line", "word"]).default("line"),
    box_threshold: z.number().min(0).max(1).default(0.05),
    instance,
  },
  points: ({ region }) => corners(region),
  run: ({ source, granularity, box_threshold, ...selection }, call) =>
    parse(call, { source, granularity, boxThreshold: box_threshold }, selection),
});
