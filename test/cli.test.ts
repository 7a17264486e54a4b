import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { homeWithoutHost, RECORDER, typedInto } from "./support/front-end.ts";
import { BINARY, ROOT, run } from "./support/glovebox.ts";

const home = homeWithoutHost();
afterAll(() => home.close());
const json = async (args, env) => JSON.parse((await home.cli(["--json", ...args], env)).stdout);

describe("the command line", () => {
  test("lists every tool as a command, and has help for each command", async () => {
    const { stdout } = await home.cli(["--help"]);
    const { tools } = await (await home.serve()).client.listTools();
    for (const { name } of tools) expect(stdout).toContain(`\n  ${name.replaceAll("_", "-")} `);
    expect(stdout).not.toContain("\x1b");
    expect((await home.cli(["help", "click"])).stdout).toContain("glovebox click [OPTIONS] <X> <Y>");
    expect((await home.cli(["start-display", "-h"])).stdout).toContain("--no-browser");
    expect((await home.cli(["click", "--nonsense", "--tools", "--help"])).stdout).toContain("glovebox click");
    expect((await home.cli(["--version"])).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
  });

  test("prints help when it is run bare in a terminal", async () => {
    const { stdout } = await run(["script", "-qec", BINARY, "/dev/null"], home.env);
    expect(stdout).toContain("Usage: glovebox COMMAND");
  });

  test.each([
    ["clik", 2, "Did you mean `glovebox click`?"],
    ["click 1 2 --instnace 2", 2, "Did you mean --instance?"],
    ["click 1", 2, "`y` is missing"],
    ["click 1 2 3", 2, "one argument too many"],
    ["click 1 2 --x 3", 2, "one argument too many"],
    ["click 1 2 --count 1 --count 2", 2, "given twice"],
    ["click 1 2 --count", 2, "needs a value"],
    ["click 1 2 --no-count", 2, "there is no flag"],
    ["parse-screen --image=maybe", 2, "true or false"],
    ["type-text --text --no-json", 3, "no instance is running"],
    ["scroll -3 -settle_ms 5 --max-instances 0 --max_instances=2", 3, "no instance is running"],
    ["--headless true click 1 2", 3, "no instance is running"],
    ["click 1 2", 3, "no instance is running"],
    ["screenshot --out /nowhere/a.png", 2, "cannot write"],
    ["close-instance 1", 4, "the person's"],
    ["launch-app no-such-program", 3, "no-such-program"],
    ["launch-app false", 5, "false"],
    ["stop", 2, "a number or --all"],
    ["stop two", 2, "not an instance's number"],
    ["stop 9", 3, "instance 9 is not running"],
    ["stop --all", 0, "No instance"],
    ["restart 9", 3, "instance 9 is not running"],
    ["env", 3, "no instance is running"],
    ["start-display 10x10", 2, "not a usable size"],
    ["--tools nothing", 2, '"nothing"'],
    ["--instance x", 2, "--instance"],
    ["vision-service dance", 2, "serve, status or stop"],
    ["completions", 2, "SHELL"],
  ])("`%s` exits %d", async (line, code, message) => {
    expect(await home.cli(line.split(" "))).toMatchObject({
      code,
      stdout: "",
      stderr: expect.stringContaining(message),
    });
  });

  test("gives every failure as JSON with --json", async () => {
    for (const more of [["--nonsense"], [], ["--max-instances", "0"]])
      expect(await json(["double-click", ...more])).toMatchObject({ ok: false, action: "double_click", code: "usage" });
  });
});

describe("tools as commands", () => {
  let app;
  beforeAll(async () => {
    app = await json(["launch-app", RECORDER, "--size=800x600"], { GLOVEBOX_CLEANUP_ON_EXIT: "1" });
  });
  afterAll(() => home.cli(["stop", "--all"]));

  test("reach the only running instance, with values that look like flags", async () => {
    await home.cli(["type-text", "-5 "]);
    await home.cli(["type-text", "--text", "--help"]);
    await home.cli(["type_text", "--", "--json"]);
    await run([BINARY, "type-text", "--from-stdin", "text"], home.env, { input: " piped\n" });
    await typedInto(app, "-5 --help--json piped\n");
    expect(await json(["scroll", "-3"])).toMatchObject({
      ok: true,
      action: "scroll",
      instance: app.instance,
      amount: -3,
    });
    await home.cli(["move-mouse", "--x", "70", "80"]);
    expect((await home.cli(["window-info"])).stdout).toContain("pointer: 70,80");
  });

  test("save an image in the format that its name asks for", async () => {
    const start = (path) => readFileSync(path).subarray(0, 2).toString("hex");
    const { stdout } = await run([BINARY, "screenshot", "--out", "a.jpg"], home.env, { cwd: home.folder });
    expect(stdout).toContain(`image: ${home.folder}/a.jpg`);
    expect(start(join(home.folder, "a.jpg"))).toBe("ffd8");
    expect(start((await json(["click", "5", "50", "--observe", "screenshot"])).image)).toBe("8950");
    expect(await home.cli(["screenshot", "--out", "/dev/full"])).toMatchObject({
      code: 5,
      stdout: expect.stringContaining("image_error"),
    });
  });

  test("take an id that an earlier command printed", async () => {
    await home.cli(["type-text", "\n\nlighthouse keeper\n"]);
    await home.cli(["wait-for-text", "lighthouse"]);
    const { stdout } = await home.cli(["parse-screen", "--image", "false", "--query", "lighthouse"]);
    const [, id, x, y] = /^ {2}(\d+) text .*lighthouse.* @(\d+),(\d+)$/m.exec(stdout);
    expect(await json(["click-element", "--id", id])).toMatchObject({ ok: true, element: Number(id) });
    const pointer = await run(["xdotool", "getmouselocation"], await home.reach(app.instance));
    expect(pointer.stdout).toStartWith(`x:${x} y:${y} `);
  });

  test("print no control characters from the screen, and all of a long result", async () => {
    const text = `\x1b]0;title\x07${"word ".repeat(8000)}`;
    await home.cli(["clipboard", "--action", "set", "--text", text]);
    expect((await home.cli(["clipboard"])).stdout).toContain("text: \ufffd]0;title\ufffdword");
    // More than a pipe holds, to a reader that starts after the five seconds that output gets at exit.
    const slowly = await run(
      ["sh", "-c", '(printf %60000s; "$0" clipboard --json) | (sleep 6; cat)', BINARY],
      home.env,
    );
    expect(JSON.parse(slowly.stdout).text).toBe(text);
  });

  test("list the instances where several run, until instance 1 does", async () => {
    const second = await json(["launch-app", "xterm", "--size", "400x300"]);
    const instances = [app.instance, second.instance];
    expect(await json(["get-screen-size"])).toMatchObject({ code: "usage", instances });
    expect(await json(["browser", "navigate", "--url", "about:blank"])).toMatchObject({ code: "usage", instances });
    expect((await json(["get-screen-size", "--instance", `${second.instance}`])).width).toBe(400);
    await home.cli(["start-display", "640x480", "--no-browser"]);
    expect(await json(["get-screen-size"])).toMatchObject({ instance: 1, width: 640 });
  });
});

describe("start-display, env, restart and stop", () => {
  test("start instance 1 once with a browser, reach it, start it anew, and end it", async () => {
    const started = await Promise.all([1, 2].map(() => home.cli(["start-display"], { RES: "900x700" })));
    expect(started.map(({ code }) => code)).toEqual([0, 0]);
    expect((await home.cli(["start-display"])).stderr).toContain("already running");
    const before = await json(["window-info"]);
    expect(before).toMatchObject({ instance: 1, count: 1, active: { class: expect.stringMatching(/chrom/i) } });
    const geometry = await run(["sh", "-c", 'eval "$("$0" env 1)" && xdotool getdisplaygeometry', BINARY], home.env);
    expect(geometry.stdout).toBe("900 700\n");

    const kept = join((await json(["list-files"])).dir, "kept.txt");
    writeFileSync(kept, "");
    expect((await home.cli(["restart", "1"])).code).toBe(0);
    const after = await json(["window-info"]);
    expect(after).toMatchObject({ instance: 1, count: 1 });
    expect(after.active.pid).not.toBe(before.active.pid);
    expect((await home.cli(["stop", "1"])).code).toBe(0);
    expect([(await json(["list-instances"])).count, existsSync(kept)]).toEqual([0, true]);
  });
});

describe("completions", () => {
  const env = { ...home.env, PATH: `${join(BINARY, "..")}:${home.env.PATH}` };
  const CASES = [
    ["parse-s", "parse-screen"],
    ["click --modi", "--modifiers"],
    ["click --observe ch", "changes"],
    ["browser nav", "navigate"],
    ["install --client cur", "cursor"],
    ["check --isolation sa", "sandbox"],
  ];

  test.each(CASES)("complete `%s` in bash and fish", async (line, word) => {
    const bash = `. <(glovebox completions bash); COMP_WORDS=(glovebox ${line}); COMP_CWORD=${line.split(" ").length}; _glovebox; echo $COMPREPLY`;
    expect((await run(["bash", "-c", bash], env)).stdout).toBe(`${word}\n`);
    const fish = await run(
      ["fish", "--no-config", "-c", `glovebox completions fish | source; complete -C 'glovebox ${line}'`],
      env,
    );
    expect(fish.stdout.split(/\s/)[0]).toBe(word);
  });

  test("load in zsh", async () => {
    expect(await run(["zsh", "-fc", ". <(glovebox completions zsh); echo $_comps[glovebox]"], env)).toMatchObject({
      stdout: expect.stringContaining("_glovebox"),
      stderr: "",
    });
  });
});

test("the skill file names only commands and flags that exist", async () => {
  const { stdout } = await home.cli(["skill"]);
  expect(stdout).toBe(readFileSync(join(ROOT, "skills/glovebox/SKILL.md"), "utf8"));
  const uses = [...stdout.matchAll(/(?:^|[`|] ?)glovebox ([a-z][a-z-]+)([^#`\n]*)/gm)];
  expect(uses.length).toBeGreaterThan(10);
  for (const [, name, rest] of uses) {
    const help = await home.cli([name, "--help"]);
    expect(help.code).toBe(0);
    for (const flag of rest.match(/--[a-z-]+/g) ?? []) expect(help.stdout).toContain(flag);
  }
});

describe("settings", () => {
  const configured = async (content, args = [], env = {}) => {
    const folder = join(home.folder, "configured");
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "config.json"), content);
    return json(["status", "--home", folder, ...args], env);
  };

  test("a flag beats a variable, which beats the file", async () => {
    const mode = async (...rest) => (await configured('{"vision": "none"}', ...rest)).vision.requested;
    expect(await mode()).toBe("none");
    expect(await mode([], { GLOVEBOX_VISION: "" })).toBe("none");
    expect(await mode([], { GLOVEBOX_VISION: "BASIC" })).toBe("basic");
    expect(await mode(["--vision=auto"], { GLOVEBOX_VISION: "basic" })).toBe("auto");
  });

  test.each([
    ["{}", ["--max-instances", "many"], {}, "--max-instances"],
    ["{}", [], { GLOVEBOX_HEADLESS: "maybe" }, "GLOVEBOX_HEADLESS"],
    ["{}", [], { GLOVEBOX_ISOLATON: "sandbox" }, "GLOVEBOX_ISOLATON"],
    ['{"ocr_scale": 9}', [], {}, '"ocr_scale" in'],
    ['{"vision": {"mode": "none"}}', [], {}, '"vision" in'],
    ['{"isolaton": "sandbox"}', [], {}, '"isolaton"'],
    ['{\n"vision" "none"}', [], {}, "line 2"],
    ["[]", [], {}, "one object"],
    ['{"version": 2}', [], {}, "format version"],
    ["[".repeat(9000), [], {}, "lists and objects"],
    [" ".repeat(20_000), [], {}, "at most"],
  ])("a bad value is named (%#)", async (content, args, env, named) => {
    expect(await configured(content, args, env)).toMatchObject({
      code: "usage",
      error: expect.stringContaining(named),
    });
  });

  test.each([
    ["a byte-order mark and CRLF", '\ufeff{\r\n"vision": "none"\r\n}\r\n'],
    ["UTF-16", Buffer.from('\ufeff{"vision": "none"}', "utf16le")],
    ["comments and a last comma", '// mine\n{ /* quiet */ "vision": " None ", }'],
    ["a variable's name", '{"GLOVEBOX_VISION": "none", "maxInstances": "3"}'],
  ])("config.json is read with %s", async (_, content) => {
    const status = await configured(content);
    expect([status.vision.requested, status.warnings]).toEqual(["none", undefined]);
  });

  test("a misspelt variable stops the server and each command, and an unknown one is only a warning", async () => {
    for (const args of [[], ["mcp", "--http", "0"], ["launch-app", "xterm"], ["check"], ["install", "--dry-run"]])
      expect(await home.cli(args, { GLOVEBOX_ISOLATON: "sandbox" })).toMatchObject({
        code: 2,
        stderr: expect.stringContaining("Did you mean GLOVEBOX_ISOLATION?"),
      });
    const { warnings } = await configured("{}", [], { GLOVEBOX_COLOUR: "red" });
    expect(warnings).toEqual([expect.stringContaining("GLOVEBOX_COLOUR")]);
  });

  test("an unknown key is only a warning", async () => {
    expect((await configured('{"colour": "red"}')).warnings).toEqual([expect.stringContaining('"colour"')]);
  });
});

test("a parameter from standard input is read as Windows saves it", async () => {
  const input = Buffer.from("\ufeff5\r\n", "utf16le");
  const { stdout } = await run([BINARY, "wait-ms", "--from-stdin", "ms", "--json"], home.env, { input });
  expect(JSON.parse(stdout)).toMatchObject({ ok: true, waited_ms: 5 });
});
