// Each parser with its inputs. `read` returns whether the input was taken, or throws its refusal.
import assert from "node:assert";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import * as fc from "fast-check";
import { parseChords, parseModifiers } from "../../src/api/keys/chords.ts";
import { parsePath, parseRegion } from "../../src/api/screen/region.ts";
import { codeGenerator, requireUsable } from "../../src/api/secrets/value.ts";
import { parseRange, rangeName } from "../../src/base/content/cell-range.ts";
import { findWords } from "../../src/base/content/words.ts";
import { isOnlyFormatted } from "../../src/base/formatted.ts";
import { formatHost, parseHost } from "../../src/base/hosts.ts";
import { Masker } from "../../src/base/secrets/masking.ts";
import { loadSettings, SETTINGS, variableOf } from "../../src/base/settings/settings.ts";
import { parseWorkspaces } from "../../src/base/settings/workspaces.ts";
import { readCommandLine } from "../../src/cli/command-line.ts";
import { runFlow } from "../../src/cli/commands/run-flow.ts";
import { parsePlace } from "../../src/cli/commands/secret.ts";
import { readDestination } from "../../src/cli/remote/ssh-words.ts";
import { patternOf } from "../../src/flows/template.ts";
import { firstPart, isIso, writeLike } from "../../src/guest/atspi/fields/date-format.ts";
import { parseCopied } from "../../src/guest/atspi/tables/copied.ts";
import { parseSize, splitCommand } from "../../src/instances/command.ts";
import { LineTransport } from "../../src/mcp/line-transport.ts";
import { menuSteps, SEPARATOR } from "../../src/perception/menus.ts";
import { parseArguments } from "../../src/pipeline/arguments.ts";
import { schemaOf } from "../../src/pipeline/schema.ts";
import { Link } from "../../src/protocol/link.ts";
import { Framebuffer } from "../../src/supervisor/screen/framebuffer.ts";
import { TOOLSETS } from "../../src/tools/catalog.ts";
import { pageMessage } from "../../src/viewer/messages.ts";
import { fileReadersIn } from "./fuzz-files.ts";
import { anyJson, damaged, jsonLike, mostly, objectOf, textLike, valueLike } from "./fuzz-inputs.ts";

const KEYS = ["ctrl+l", "ctrl", "shift", "alt", "Return", "F5", "a", "ctrl++", "Tab Tab", "U+20AC", "KP_1", "+", " "];
const REGIONS = ["0,0,400,300", "[1, 2, 3, 4]", "10", "2.5", ",", " "];
const SIZES = ["1440x900", "100x100", "8192x4320", "800", "x", " "];
const COMMANDS = ["xterm", "sh -c 'a b'", '"a\\"b"', "$'\\x41'", "$'\\u{", "\\", " ", "'", '"'];
const HOSTS = ["example.com", "*.example.com", "localhost:8080", "[::1]", "::1", "127.0.0.1", "xn--", "ü", "*", "a."];
const VALUES = ["true", "off", "16", "1.5", "sandbox", ":0", "eng+slv", "desktop", "~/x", ...HOSTS.slice(0, 2)];
const FLAGS = ["job", "--each", "a.csv", "--resume", "--no-json", "--parallel=2", "--isolation", "-h", "--"];
const PLACES = ["https://app.example.com", "https://*.example.com", "http://localhost:8080", "app:keepassxc", "*."];
const SEEDS = ["JBSWY3DPEHPK3PXP", "jbsw y3dp ehpk 3pxp", "otpauth://totp/Shop?secret=JBSWY3DPEHPK3PXP", "&period="];
const WORDS = ["Order 12", "Order", "old mill", "“Fuß”", "4,640.78", " "];
const DATES = ["1/2/03", "31 Mar 2026", "2026-03-31", "2:30 PM", "2026-03-31T14:30", "14:30"];
const NAMES = Object.keys(SETTINGS).filter((name) => name !== "home");
const TOOLS = [...new Set(Object.values(TOOLSETS).flat())];

const anyText = textLike([...KEYS, ...REGIONS, ...SIZES, ...COMMANDS, ...HOSTS, "click", "https://example.com/"]);

const failure = objectOf({ code: mostly('"usage"'), error: mostly('"no"'), fix: mostly('"ask"') });
const message = objectOf({ id: mostly("1", "2"), method: mostly('"ping"'), value: anyJson, failure }, ["id"]);
const packet = fc.tuple(fc.oneof(message, anyJson), fc.uint8Array()).map(([json, raw]) => {
  const header = Buffer.alloc(8);
  header.writeUInt32BE(Buffer.byteLength(json));
  header.writeUInt32BE(raw.length, 4);
  return Buffer.concat([header, Buffer.from(json), raw]);
});
const request = objectOf(
  { jsonrpc: mostly('"2.0"'), id: mostly("1"), method: mostly('"ping"'), params: mostly("{}") },
  ["jsonrpc", "method"],
);

const side = fc.oneof({ weight: 30, arbitrary: fc.nat(3) }, fc.constantFrom(-1, 0.5, 1e9, null, "2", [], {}));
const pixels = fc.record({
  width: fc.oneof(fc.constant(6), side),
  height: fc.oneof(fc.constant(6), side),
  boxes: fc.oneof(
    { weight: 9, arbitrary: fc.array(fc.tuple(side, side, side, side), { maxLength: 2 }) },
    fc.jsonValue(),
  ),
  bytes: fc.array(fc.nat(2), { maxLength: 3 }).map((runs) => new Uint8Array(runs.flatMap((run) => [1, 2, 3, run]))),
  more: fc.oneof({ weight: 5, arbitrary: fc.constant(0) }, side),
});

/** Text that has passed a tool's limit on its length. */
const upTo = (length, words) => textLike(words).map((text) => text.slice(0, length));
/** Two texts, of which the second often holds the first. */
const sought = (length, words) =>
  fc
    .tuple(upTo(length, words), textLike(words), fc.boolean())
    .map(([one, text, has]) => [one, has ? `${text} ${one}` : text]);

const fromPage = fc.oneof(
  jsonLike({ type: "upload", run: "a", id: 1, name: "a.txt", size: 5 }),
  jsonLike({ type: "gesture", run: "a", gesture: { kind: "keys", chords: [[97]] } }),
  jsonLike({ kind: "button", point: [1, 2], button: 1, down: true, modifiers: [] }).map(
    (gesture) => `{"type":"gesture","run":"a","gesture":${gesture}}`,
  ),
);

const setting = fc.tuple(fc.constantFrom(...NAMES), textLike(VALUES));
const config = fc
  .array(fc.tuple(fc.oneof(fc.constantFrom(...NAMES), textLike([...NAMES, "version"])), mostly("true", "16", '"on"')), {
    maxLength: 2,
  })
  .map((entries) => `{ // Mine\n${entries.map(([key, value]) => `${JSON.stringify(key)}: ${value},`).join("\n")}}`);

/** `home` is an empty folder. */
export const parsersIn = (home) => ({
  frames: {
    inputs: damaged(fc.array(packet, { minLength: 1, maxLength: 3 }).map(Buffer.concat)),
    async read(chunks) {
      const input = new PassThrough();
      const link = new Link(input, new PassThrough().resume()).serve({ ping: () => ({}) });
      const call = link.call("ping", {}).catch(() => {});
      for (const chunk of chunks) input.write(chunk);
      input.end();
      const [reason] = await Promise.all([link.closed, call]);
      await link.idle();
      if (reason.message.includes("broke the protocol")) throw reason;
      return true;
    },
  },
  "screen updates": {
    inputs: pixels,
    async read(damage) {
      const { width, height, data } = await new Framebuffer(async () => damage).refresh();
      assert.equal(data.length, width * height * 4);
      return true;
    },
  },
  "MCP lines": {
    inputs: damaged(fc.oneof({ weight: 4, arbitrary: request }, anyJson)),
    async read(chunks) {
      const [input, replies] = [new PassThrough(), []];
      const transport = new LineTransport(input, { write: (line) => replies.push(JSON.parse(line)) });
      let taken = 0;
      transport.onmessage = () => taken++;
      await transport.start();
      for (const chunk of [...chunks, Buffer.from("\n")]) input.emit("data", chunk);
      const lines = String(Buffer.concat(chunks)).split("\n");
      assert.equal(taken + replies.length, lines.filter((line) => line.trim()).length);
      assert(replies.every(({ error }) => error.code < 0 && error.message));
      return replies.length === 0;
    },
  },
  chords: {
    inputs: fc.tuple(fc.boolean(), textLike(KEYS)),
    read([alone, text]) {
      const keysyms = alone ? parseModifiers(text) : parseChords(text).chords.flat();
      assert(keysyms.every((keysym) => Number.isInteger(keysym) && keysym > 0 && keysym < 2 ** 29));
      return true;
    },
  },
  regions: {
    inputs: textLike(REGIONS),
    read(text) {
      const box = parseRegion(text);
      assert(box ? box.length === 4 && box.every(Number.isInteger) && box[2] > 0 && box[3] > 0 : !text.trim());
      return true;
    },
  },
  sizes: {
    inputs: textLike(SIZES),
    read(text) {
      const { width, height } = parseSize(text);
      assert(width >= 100 && width <= 8192 && height >= 100 && height <= 4320);
      return true;
    },
  },
  commands: {
    inputs: textLike(COMMANDS),
    read(text) {
      const words = splitCommand(text);
      assert(words[0] && words.every((word) => !word.includes("\0")));
      return true;
    },
  },
  allowlists: {
    inputs: textLike([...HOSTS, ","]),
    read(text) {
      const { allow = [] } = loadSettings({ home: join(home, "none"), allow: text }, {});
      for (const host of allow) assert.equal(formatHost(parseHost(host)), host);
      return true;
    },
  },
  settings: {
    inputs: setting,
    read: ([name, text]) => Boolean(loadSettings({ home: join(home, "none") }, { [variableOf(name)]: text })),
  },
  "config.json": {
    inputs: damaged(fc.oneof({ weight: 6, arbitrary: config }, anyJson)),
    read(chunks) {
      writeFileSync(join(home, "config.json"), Buffer.concat(chunks));
      return Boolean(loadSettings({ home }, {}));
    },
  },
  "tool arguments": {
    inputs: fc.oneof(...TOOLS.map((tool) => fc.tuple(fc.constant(tool.name), valueLike(schemaOf(tool), anyText)))),
    read([name, args]) {
      const tool = TOOLS.find((one) => one.name === name);
      return Boolean(parseArguments(tool, args, []));
    },
  },
  "command lines": {
    inputs: fc.array(fc.oneof(fc.constantFrom(...FLAGS), upTo(100_000, FLAGS)), { maxLength: 3 }),
    read: (words) => readCommandLine("run-flow", runFlow, words),
  },
  "workspace lists": {
    inputs: textLike(["0,2", "1-3", "8", "-", ",", " "]),
    read: (text) => parseWorkspaces(text)?.map((number) => assert(number >= 0 && number <= 8)),
  },
  "ssh destinations": {
    inputs: textLike(["ana@server", "ssh://ana@server:22", "::1", "-oProxyCommand=a"]),
    read: (text) => assert.match(readDestination(text), /^[\w:][\w.:/@+-]*$/) ?? true,
  },
  "secrets' places": {
    inputs: upTo(100_000, PLACES),
    read: (text) => assert.equal(parsePlace(parsePlace(text)), parsePlace(text)) ?? true,
  },
  "secrets' values": {
    inputs: textLike(["swordfish", "tr0ub4dor&3", "4111 1111 1111", "a'b\\c"]),
    read(text) {
      const masker = new Masker([{ name: "shop", value: requireUsable(text, "the value") }]);
      // A number is known by its digits, so a separator at its ends stays.
      return assert.match(masker.text(`It is ${text} now`), /^It is[ ./-]*\[secret:shop\][ ./-]*now$/) ?? true;
    },
  },
  "one-time codes' seeds": {
    inputs: upTo(1000, SEEDS),
    read: async (text) => assert.match((await codeGenerator(text, "the value")).generate(), /^\d{1,20}$/) ?? true,
  },
  "menu paths": {
    inputs: upTo(1000, ["File > Save", "File", " > ", ">"]),
    read(text) {
      const steps = menuSteps(text);
      return steps.length > 0 && (assert(!steps.includes("") && steps.join(SEPARATOR).length <= text.length) ?? true);
    },
  },
  "drag paths": {
    inputs: textLike(["10,10 80,40", "[1, 2]", ";", " "]),
    read: (text) => parsePath(text).map((point) => assert(point.every(Number.isFinite))),
  },
  "cell addresses": {
    inputs: textLike(["B10", "A1:D20", "$xfd$1048576", ":", "A"]),
    read(text) {
      const range = parseRange(text);
      return range && (assert.deepEqual(parseRange(rangeName(range)), range) ?? true);
    },
  },
  "copied cells": {
    inputs: textLike(["a\tb\n", '"a\nb"', '""', "\t"]),
    read: (text) => parseCopied(text).flat().length > 1,
  },
  dates: {
    inputs: fc.tuple(upTo(300, DATES), fc.oneof(fc.constantFrom(...DATES), upTo(20_000, DATES))),
    read: ([shown, value]) => isIso(value) && writeLike(shown, value, firstPart(shown) ?? "day"),
  },
  "formatted values": {
    inputs: fc.tuple(upTo(20_000, WORDS), upTo(20_000, WORDS), fc.boolean()),
    read: ([wanted, held, same]) => isOnlyFormatted(wanted, same ? `${wanted} ` : held),
  },
  "sought words": {
    inputs: sought(1000, WORDS),
    read: ([words, text]) => findWords(text, words).length > 0,
  },
  "flows' patterns": {
    inputs: fc.tuple(sought(500, [...WORDS, "{{who}}", "{{new}}", "*"]), upTo(100_000, WORDS)),
    read([[template, text], who]) {
      // A flow with more of either is refused.
      const isAllowed = ["*", "{{new}}"].every((open) => template.split(open).length <= 4);
      return isAllowed && patternOf(template, { who }).match(text);
    },
  },
  "the live view's messages": {
    inputs: fromPage,
    read: (text) => pageMessage.safeParse(JSON.parse(text)).success,
  },
  ...fileReadersIn(home),
});
