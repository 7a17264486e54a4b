import { Failure } from "../../base/errors.ts";
import type { Box } from "../../base/geometry.ts";
import { VERSION } from "../../base/version.ts";
import { PAGE } from "../../perception/lookup.ts";
import type { Reading } from "../../protocol/survey.ts";
import { chooseMode } from "../../vision/status.ts";
import type { Call } from "../call.ts";
import { type Picture, takeScreenshot } from "./capture.ts";
import { takeElement, takePage } from "./page-picture.ts";
import { type Selection, toParse } from "./parse.ts";
import { containersFor, surveyRequest } from "./survey.ts";

interface ScreenshotOptions {
  region?: Box;
  scale: number;
  format?: Picture["format"] | "jpg";
  quality: number;
  id?: number;
  full_page: boolean;
}

interface ParseOptions extends Omit<Selection, "budget">, Omit<Reading, "boxThreshold"> {
  image: boolean;
  box_threshold: number;
}

/** Looking at an instance's screen. */
export class Screen {
  constructor(private readonly call: Call) {}

  async size() {
    return { ...(await this.call.ask("size", {})), vision: chooseMode(this.call.settings).effective, version: VERSION };
  }

  async screenshot({ region, scale, format, quality, id, full_page }: ScreenshotOptions) {
    const { call } = this;
    const framing = {
      scale: call.clamp("scale", scale, 0.1, region || id !== undefined ? 4 : 1),
      format: format === "jpg" ? ("jpeg" as const) : format,
      quality: call.clamp("quality", quality, 1, 100),
    };
    if (id !== undefined) return takeElement(call, framing, id);
    return full_page ? takePage(call, framing, region) : takeScreenshot(call, framing, region);
  }

  async parse({ source, granularity, box_threshold, image, ...selection }: ParseOptions) {
    const { call } = this;
    const reading = { source, granularity, boxThreshold: box_threshold };
    await call.begin();
    const { query, within } = selection;
    const containers = within === undefined || within === PAGE ? undefined : containersFor(within);
    const request = {
      survey: { ...surveyRequest(call.settings, reading, query), containers, namesIcons: "listed" as const },
      capture: image ? {} : undefined,
    };
    const { survey, failure, ...observed } = await call.ask("observe", request);
    if (!survey) throw failure ? Failure.fromFields(failure) : new Error("the supervisor sent no survey");
    return toParse(call, { ...observed, survey }, reading, selection);
  }
}
