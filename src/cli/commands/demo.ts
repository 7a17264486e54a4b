import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { within } from "../../base/deadline.ts";
import { Failure, quote } from "../../base/errors.ts";
import { selfCommand, selfEnvironment } from "../../base/system/programs.ts";
import { startClient } from "../../mcp/client.ts";
import type { ScreenElement } from "../../protocol/elements.ts";
import { browserFor } from "../../runtimes/needs.ts";
import { runtimeOf } from "../../runtimes/registry.ts";
import { defineCommand, log, requireWritable, variablesFor } from "../command.ts";
import { installAdvice } from "../install/packages.ts";
import page from "./demo-page.html" with { type: "text" };

const SAMPLE = {
  name: "Nadja Kovačič, Ñuñoa Ελένη",
  kind: "River water",
  cold: true,
  file: "field-notes.txt",
  content: "Soča, below the bridge: 9 °C, pH 8.1\n",
};
/** The demo needs nothing but its own page. */
const OFFLINE = `--disable-background-networking --disable-component-update '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1'`;

/** Serves the page on loopback, under a path that other users of the machine cannot guess. */
async function servePage() {
  const base = `/${randomBytes(6).toString("hex")}/`;
  const { promise: received, resolve: receive } = Promise.withResolvers<string>();
  const server = createServer(async (request, response) => {
    if (request.url === `${base}intake`) receive(await text(request).catch(() => "{}"));
    else if (request.url !== base) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": "text/html" }).end(page);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `localhost:${(server.address() as AddressInfo).port}`;
  return { host, url: `http://${host}${base}`, received, [Symbol.dispose]: () => void server.close() };
}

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
    if (!browser) throw new Failure("not-found", "no browser is installed", installAdvice(["browser"]));
    using site = await servePage();
    const { sharesFiles, limitsNetwork } = runtimeOf(settings);
    const own = {
      GLOVEBOX_TOOLS: sharesFiles ? "desktop" : "desktop,write_file",
      GLOVEBOX_CLEANUP_ON_EXIT: "1",
      GLOVEBOX_ROOT: undefined,
      GLOVEBOX_ALLOW: limitsNetwork ? site.host : undefined,
    };
    await using client = await startClient(
      selfCommand("mcp"),
      selfEnvironment({ ...variablesFor(flags, settings), ...own }),
    );
    let instance: number | undefined;
    const step = async <Fields>(tool: string, args: Record<string, unknown>, what: string) => {
      const begun = performance.now();
      const result = await client.call<Fields>(tool, { instance, ...args });
      log.success(`${tool.padEnd(14)} ${what} (${Math.round(performance.now() - begun)} ms)`);
      return result;
    };

    const command = `${browser} ${OFFLINE}`;
    const launched = await step<{ instance: number; files_dir: string }>(
      "launch_app",
      { command, size: "1200x720" },
      `${browser} on a private display`,
    );
    instance = launched.instance;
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
    const button = elements.find(({ type, label }) => type === "button" && label === "Send sample");
    if (!button) throw wrong('parse_screen did not list the button "Send sample"');
    await step("click_element", { id: button.id }, `${button.id}, "${button.label}"`);
    const { found } = await step<{ found: boolean }>("wait_for_text", { text: "Received" }, '"Received"');

    const sent = await within(5000, site.received);
    if (!found || sent === undefined) throw wrong("the form was not sent");
    const got = JSON.parse(sent);
    for (const [field, value] of Object.entries(SAMPLE)) {
      if (got[field] !== value) throw wrong(`the page received ${quote(got[field])} as ${field}, not ${quote(value)}`);
    }
    const { image } = await step("parse_screen", {}, "the numbered picture");
    writeFileSync(picture, image as Buffer);
    await step("close_instance", {}, `instance ${instance}`);
    console.log(`The page received the name, both choices and the file, exactly. The picture is ${picture}`);
  },
});
