import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { within } from "../../base/deadline.ts";
import { Failure, quote } from "../../base/errors.ts";
import type { ScreenElement } from "../../protocol/elements.ts";
import { browserFor } from "../../runtimes/needs.ts";
import { runtimeOf } from "../../runtimes/registry.ts";
import { defineCommand, log, requireWritable } from "../command.ts";
import { installAdvice } from "../install/packages.ts";
import { SEND_BUTTON, startBrowserTrial, trialLaunch } from "./demo-trial.ts";

const SAMPLE = {
  name: "Nadja Kovačič, Ñuñoa Ελένη",
  kind: "River water",
  cold: true,
  file: "field-notes.txt",
  content: "Soča, below the bridge: 9 °C, pH 8.1\n",
};

const wrong = (what: string) =>
  new Failure("backend", what, "Run `glovebox check`, and report this if it finds nothing.");

export const demo = defineCommand({
  description: "Fill in a form in a real browser over MCP, check the outcome, and save a picture",
  args: {
    out: { type: "string", valueHint: "FILE", default: "glovebox-demo.png", description: "Where to save the picture" },
  },
  async run({ out }, settings, flags) {
    const picture = requireWritable(resolve(out));
    const browser = browserFor(settings);
    if (!browser) throw new Failure("not-found", "no browser is installed", installAdvice(["browser"], settings));
    const { sharesFiles } = runtimeOf(settings);
    await using trial = await startBrowserTrial(settings, flags, {
      GLOVEBOX_TOOLS: sharesFiles ? "desktop" : "desktop,write_file",
    });
    const { client, site } = trial;
    let instance: number | undefined;
    const step = async <Fields>(tool: string, args: Record<string, unknown>, what: string) => {
      const begun = performance.now();
      const result = await client.call<Fields>(tool, { instance, ...args });
      log.success(`${tool.padEnd(14)} ${what} (${Math.round(performance.now() - begun)} ms)`);
      return result;
    };

    const launched = await step<{ instance: number; files_dir: string; warnings: string[] }>(
      "launch_app",
      trialLaunch(browser),
      `${browser} on a private display`,
    );
    instance = launched.instance;
    for (const warning of launched.warnings) log.warn(warning);
    await step("browser", { action: "navigate", url: site.url }, "the form's page");
    await step("fill", { label: "Your name", value: SAMPLE.name }, SAMPLE.name);
    await step("fill", { label: "Kind of sample", value: SAMPLE.kind }, SAMPLE.kind);
    await step("fill", { label: "Keep it cold", value: "true" }, "Keep it cold");

    using cleanup = new DisposableStack();
    let filepath = SAMPLE.file;
    if (sharesFiles) {
      const folder = mkdtempSync(join(launched.files_dir, "demo-"));
      cleanup.defer(() => rmSync(folder, { recursive: true }));
      writeFileSync(join(folder, SAMPLE.file), SAMPLE.content);
      filepath = join(basename(folder), SAMPLE.file);
    } else await step("write_file", { path: filepath, content: SAMPLE.content }, SAMPLE.file);
    await step("upload_file", { filepath }, SAMPLE.file);
    const { elements } = await step<{ elements: ScreenElement[] }>(
      "parse_screen",
      { image: false },
      "the elements on the screen",
    );
    const button = elements.find(({ type, label }) => type === "button" && label === SEND_BUTTON);
    if (!button) throw wrong(`parse_screen did not list the button "${SEND_BUTTON}"`);
    await step("click_element", { id: button.id }, `${button.id}, "${button.label}"`);
    const { found } = await step<{ found: boolean }>("wait_for_text", { text: "Received" }, '"Received"');

    const sent = await within(5000, site.received);
    if (!found || sent === undefined) throw wrong("the form was not sent");
    const got = JSON.parse(sent);
    for (const [field, value] of Object.entries(SAMPLE)) {
      if (got[field] !== value) throw wrong(`the page received ${quote(got[field])} as ${field}, not ${quote(value)}`);
    }
    const { image } = await step("parse_screen", {}, "the numbered picture");
    if (!image) throw wrong("parse_screen gave no picture");
    writeFileSync(picture, image);
    await step("close_instance", {}, `instance ${instance}`);
    console.log(`The page received the name, both choices and the file, exactly. The picture is ${picture}`);
  },
});
