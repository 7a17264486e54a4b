import { afterAll, describe, expect, setDefaultTimeout, test } from "bun:test";
import { createHash } from "node:crypto";
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { estimateTokens } from "../../src/api/tokens.ts";
import { eventually, makeHome } from "../support/glovebox.ts";

setDefaultTimeout(90_000);
const home = makeHome({ GLOVEBOX_TOOLS: "desktop,workspace", SECRET_TOKEN: "hidden" });
const { ok, fails, call } = await home.serve();
const { files_dir, display } = await ok("launch_app", { command: "xterm", size: "800x500" });
afterAll(() => home.close(), 60_000);
const staged = (name) => join(files_dir, name);
const shell = (command, more) => ok("terminal_execute", { command, ...more });

function alive(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

describe.each([false, true])("terminal_execute with visible=%p", (visible) => {
  test("gives both streams and the exit code, runs once, and has the apps' environment", async () => {
    const command = `echo ran >>once-${visible}; echo "$PWD $DISPLAY [$SECRET_TOKEN]"; echo č >/dev/stderr; exit 3`;
    const result = await shell(command, { visible });
    expect(result).toMatchObject({ stdout: `${files_dir} ${display} []\n`, stderr: "č\n", exit_code: 3 });
    expect(result).toMatchObject({ timed_out: false, truncated: false });
    expect(result).not.toHaveProperty("warnings");
    expect(readFileSync(staged(`once-${visible}`), "utf8")).toBe("ran\n");
  });

  test("arguments and input stay text", async () => {
    const words = ["$(touch x); `y`", "~", "", "a\nb", "*"];
    const printed = await ok("terminal_execute", { args: ["printf", "%s|", ...words], visible });
    expect(printed.stdout).toBe(`${words.join("|")}|`);
    const piped = await shell("pwd; cat /dev/stdin", { stdin: "東京\r\n", working_directory: "~", visible });
    expect(piped.stdout).toBe(`${home.folder}\n東京\r\n`);
  });

  test("a time-out ends all that it started, and keeps what was printed", async () => {
    const command = `(trap "" TERM HUP; exec sleep 500) & echo $!; timeout 400 sleep 500 & echo $!; wait`;
    const result = await shell(command, { timeout: 2, visible });
    expect(result).toMatchObject({ exit_code: 124, timed_out: true, stdout: expect.stringMatching(/^\d+\n\d+\n$/) });
    expect(result.exec_duration_ms).toBeGreaterThan(1900);
    expect(result.stdout.trim().split("\n").filter(alive)).toEqual([]);
  });
});

test("a visible command shows in one terminal, and can be answered there", async () => {
  const titles = async () => (await ok("window_info")).windows.filter(({ title }) => title === "Command");
  await eventually(async () => (await titles()).length === 1);
  const asking = shell("touch asking; read name; echo hello $name", { visible: true });
  await eventually(() => readdirSync(files_dir).includes("asking"));
  await eventually(async () => (await titles()).length === 2);
  await ok("wait_for_stable", { interval_ms: 100 });
  await Bun.spawn(["xdotool", "type", "Ana\n"], { env: await home.reach(2) }).exited;
  expect((await asking).stdout).toBe("hello Ana\n");
  await eventually(async () => (await titles()).length === 1);
});

test("long output keeps its start and its end, and says so", async () => {
  const result = await shell("seq 3000000; seq 5000000 | tr 1 '\\0' >&2");
  expect(result).toMatchObject({ truncated: true, stdout_bytes: 22_888_896, exit_code: 0 });
  expect(result.stdout).toMatch(/^1\n2\n3\n.*left out.*\n2999999\n3000000\n$/s);
  expect(result.warnings.join()).toContain("read_file");
  expect(estimateTokens(result.stdout + result.stderr)).toBeLessThan(19_000);
});

test("a background job lives on, and holds up neither the call nor the pointer", async () => {
  const { stdout, warnings } = await shell("(until [ -e go ]; do sleep 0.05; done; echo later) & echo now");
  expect([stdout, warnings.length]).toEqual(["now\n", 1]);
  const waiting = shell("until [ -e go ]; do sleep 0.05; done");
  await ok("move_mouse", { x: 5, y: 5 });
  await ok("write_file", { path: "go", content: "" });
  expect((await waiting).exit_code).toBe(0);
  await eventually(async () => (await ok("app_log")).raw.includes("later"));
});

test("cancelling ends the command, and a signal gives 128 and its number", async () => {
  const cancel = new AbortController();
  const running = call("terminal_execute", { command: "echo $$ >pid; sleep 500" }, { signal: cancel.signal });
  const pid = await eventually(async () => (await call("read_file", { path: "pid" })).content?.trim());
  cancel.abort();
  await expect(running).rejects.toThrow();
  await eventually(() => !alive(pid));
  expect((await shell("kill -9 0")).exit_code).toBe(137);
  expect((await shell("cat")).exit_code).toBe(0);
});

test("a bad command is an error that names its cause", async () => {
  for (const [args, code] of [
    [{}, "usage"],
    [{ command: "ls", args: ["ls"] }, "usage"],
    [{ command: "a\0b" }, "usage"],
    [{ command: "x".repeat(200_000) }, "usage"],
    [{ command: "ls", timeout: 0 }, "usage"],
    [{ command: "ls", working_directory: "go" }, "usage"],
    [{ command: "ls", working_directory: "missing" }, "not-found"],
    [{ args: ["no-such-program"] }, "not-found"],
  ]) {
    expect([args, (await fails("terminal_execute", args)).code]).toEqual([args, code]);
  }
  expect((await shell("no-such-program")).exit_code).toBe(127);
});

test("what is written is read back, page by page", async () => {
  const content = Array.from({ length: 6000 }, (_, at) => `${at} Kovačič 😀`).join("\r\n");
  const facts = { size_bytes: Buffer.byteLength(content), sha256: createHash("sha256").update(content).digest("hex") };
  expect(await ok("write_file", { path: "a/b/long.txt", content })).toMatchObject({ ...facts, created: true });
  let [read, page] = ["", { truncated: true, next_offset: 0 }];
  while (page.truncated) {
    page = await ok("read_file", { path: staged("a/b/long.txt"), offset: page.next_offset });
    expect(page).toMatchObject(facts);
    read += page.content;
  }
  expect(read).toBe(content);
  await ok("write_file", { path: "~/bytes", content: "AP8Q\nAA==", encoding: "base64" });
  expect([...readFileSync(join(home.folder, "bytes"))]).toEqual([0, 255, 16, 0]);
});

test("writing keeps a file's mode and the link to it, and leaves nothing behind", async () => {
  symlinkSync("script", staged("a/link"));
  await ok("write_file", { path: "a/link", content: "one" });
  chmodSync(staged("a/script"), 0o751);
  expect((await ok("write_file", { path: "a/link", content: "two" })).created).toBe(false);
  await ok("edit_file", { path: "a/link", old_text: "w", new_text: "$&" });
  expect([readFileSync(staged("a/script"), "utf8"), statSync(staged("a/script")).mode & 0o777]).toEqual([
    "t$&o",
    0o751,
  ]);
  expect(lstatSync(staged("a/link")).isSymbolicLink()).toBe(true);
  expect(readdirSync(staged("a")).sort()).toEqual(["b", "link", "script"]);
});

test.each([
  ["utf-8", (text) => Buffer.from(`\ufeff${text}`)],
  ["utf-16le", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["utf-16be", (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
  ["windows-1252", (text) => Buffer.from(text.replace("€", "\x80"), "latin1")],
])("a Windows file in %s reads like a clean one, and an edit keeps its form", async (encoding, saved) => {
  writeFileSync(staged("saved.txt"), saved("größe\r\nb\r\nc"));
  expect(await ok("read_file", { path: "saved.txt" })).toMatchObject({ content: "größe\r\nb\r\nc", encoding });
  expect((await ok("edit_file", { path: "saved.txt", old_text: "e\nb", new_text: "e\n€\nB" })).replacements).toBe(1);
  expect(readFileSync(staged("saved.txt"))).toEqual(saved("größe\r\n€\r\nB\r\nc"));
});

test("UTF-8 that is cut in its last character is read with a warning, and an edit leaves the cut bytes", async () => {
  const saved = (text) => Buffer.from(text).subarray(0, -1);
  writeFileSync(staged("cut.txt"), saved("größe\n東京"));
  const warnings = [expect.stringContaining("no whole character")];
  expect(await ok("read_file", { path: "cut.txt" })).toMatchObject({
    content: "größe\n東\ufffd",
    encoding: "utf-8",
    warnings,
  });
  expect(await ok("edit_file", { path: "cut.txt", old_text: "öß", new_text: "é€" })).toMatchObject({ warnings });
  expect(readFileSync(staged("cut.txt"))).toEqual(saved("gré€e\n東京"));
});

test("an edit that is unclear, or out of date, changes nothing", async () => {
  const { sha256 } = await ok("write_file", { path: "edit.txt", content: "a\nb\na\n" });
  const edit = { path: "edit.txt", old_text: "a", new_text: "x" };
  expect(await fails("edit_file", edit)).toMatchObject({ code: "usage", lines: [1, 3] });
  expect((await fails("edit_file", { ...edit, old_text: "z" })).code).toBe("not-found");
  expect((await fails("edit_file", { ...edit, old_text: "" })).code).toBe("usage");
  expect((await ok("edit_file", { ...edit, replace_all: true, expected_sha256: sha256 })).replacements).toBe(2);
  expect((await fails("edit_file", { ...edit, old_text: "b", expected_sha256: sha256 })).error).toContain("changed");
  expect(readFileSync(staged("edit.txt"), "utf8")).toBe("x\nb\nx\n");
});

test("what is no text file, or too large, is refused", async () => {
  await shell("mkfifo pipe; yes | head -c 1048577 >large; printf 'PK\\3\\4\\0\\0' >binary; ln -s loop loop");
  const codes = { pipe: "usage", a: "usage", loop: "usage", large: "refused", binary: "refused", none: "not-found" };
  for (const [path, code] of Object.entries(codes)) {
    expect([path, (await fails("read_file", { path })).code]).toEqual([path, code]);
  }
  for (const [args, code] of [
    [{ path: "pipe" }, "usage"],
    [{ path: "large/inside" }, "usage"],
    [{ path: "new/file", create_parent_directories: false }, "not-found"],
    [{ path: "new", content: "not base64!", encoding: "base64" }, "usage"],
    [{ path: "new", content: "x".repeat(1_048_577) }, "usage"],
  ]) {
    expect([args.path, (await fails("write_file", { content: "x", ...args })).code]).toEqual([args.path, code]);
  }
  expect(readdirSync(files_dir)).not.toContain("new");
});
