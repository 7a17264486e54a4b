import { afterAll, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { makeRoot } from "../support/data.ts";

const data = makeRoot({ "a.txt": "private\n" });
const ROOTED = { GLOVEBOX_ROOT: data.root };
afterAll(data.close);

test.each(["data,desktop", "desktop", "glovebox_list,launch_app", "data,batch", "data,workspace"])(
  "--tools %s is refused where apps run as the person",
  async (tools) => {
    const { code, stdout, stderr } = await data.cli(["mcp", "--tools", tools], ROOTED);
    expect({ code, stdout }).toEqual({ code: 4, stdout: "" });
    expect(stderr).toContain("--tools data");
  },
);

test("a mix is refused with the default root too", async () => {
  expect((await data.cli(["mcp", "--tools", "desktop,data"])).code).toBe(4);
});

test.each(["sandbox", "container"])("a mix in a %s starts only with the root out of its sight", async (isolation) => {
  const start = (root) =>
    data.cli(["mcp", "--tools", "data,desktop,workspace"], { GLOVEBOX_ISOLATION: isolation, GLOVEBOX_ROOT: root });
  const link = join(data.folder, `link-${isolation}`);
  symlinkSync(data.root, link);
  expect((await start(data.root)).code).toBe(0);
  expect(await start(link)).toMatchObject({ code: 4, stderr: expect.stringContaining(data.root) });
  for (const root of [data.folder, "/"]) {
    expect(await start(root)).toMatchObject({ code: 4, stderr: expect.stringContaining("can see into") });
  }
  expect((await start("/opt/records")).code).toBe(isolation === "sandbox" ? 4 : 0);
});

test("beside a sandbox, the files can be counted and nothing else", async () => {
  const mixed = { GLOVEBOX_ISOLATION: "sandbox", GLOVEBOX_TOOLS: "data,desktop,workspace" };
  const server = await data.serve(mixed);
  expect(server.client.getInstructions()).toMatch(/parse_screen.*glovebox_search/s);
  const { files_dir } = await server.ok("launch_app", { command: "xterm", size: "400x300" });
  const path = join(data.root, "a.txt");
  expect((await server.search("a.txt", "[a-z]")).match_count).toBe(7);
  expect(await server.ok("terminal_execute", { args: ["cat", path] })).toMatchObject({ exit_code: 1, stdout: "" });
  symlinkSync(path, join(files_dir, "link.txt"));
  for (const name of [path, "link.txt"]) {
    expect((await server.fails("read_file", { path: name })).code).toBe("not-found");
    expect((await server.fails("open_file", { filepath: name, app: "cat" })).code).toBe("not-found");
  }
  const steps = [{ tool: "glovebox_stat", args: { relative_path: "a.txt" } }];
  expect((await server.fails("batch", { steps })).error).toContain("cannot be a step");
  expect((await data.cli(["mcp"], { ...mixed, GLOVEBOX_ROOT: files_dir })).code).toBe(4);
});

test("single data tools can be chosen", async () => {
  const { client } = await data.serve({ GLOVEBOX_TOOLS: "glovebox_stat" });
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["glovebox_stat"]);
});

test("no data tool is a command, whose every run would have a new budget", async () => {
  for (const name of ["glovebox-search", "glovebox_search", "search"]) {
    expect(await data.cli([name, "a.txt", "private"], ROOTED)).toMatchObject({ code: 2, stdout: "" });
  }
  const steps = JSON.stringify([{ tool: "glovebox_search", args: { relative_path: "a.txt", pattern: "private" } }]);
  const batch = await data.cli(["batch", steps, "--tools", "data"], ROOTED);
  expect(batch).toMatchObject({ code: 2, stderr: expect.stringContaining("cannot be a step") });
});

test("a root that is missing is named by each call", async () => {
  const server = await data.serve({ GLOVEBOX_ROOT: join(data.folder, "absent") });
  expect(await server.list("")).toMatchObject({ code: "not-found", error: expect.stringContaining("GLOVEBOX_ROOT") });
});

test("--doctor", async () => {
  expect(await data.cli(["--doctor"], ROOTED)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Doctor: OK"),
  });
  const faults = {
    "[FAIL] the root": { GLOVEBOX_ROOT: join(data.root, "a.txt") },
    "[FAIL] the audit log": { GLOVEBOX_AUDIT_LOG: data.root },
    "[FAIL] no other tool": { GLOVEBOX_TOOLS: "data,desktop" },
  };
  for (const [words, env] of Object.entries(faults)) {
    expect(await data.cli(["--doctor"], { ...ROOTED, ...env })).toMatchObject({
      code: 1,
      stdout: expect.stringContaining(words),
    });
  }
});

test("--print-config", async () => {
  const config = async (env) => JSON.parse((await data.cli(["--print-config"], env)).stdout);
  expect(await config(ROOTED)).toMatchObject({
    ...{ glovebox_root_resolved: data.root, glovebox_mount_readable_as_dir: true },
    ...{ max_output_bytes: 256_000, max_search_file_bytes: 1_048_576, search_budget: 100, min_cell: 5 },
    ...{ min_file_rows: null, redact_filenames: false, audit_log: null },
  });
  expect(await config({ GLOVEBOX_SEARCH_BUDGET: "-1" })).toMatchObject({
    environment: { GLOVEBOX_ROOT_unset: true },
    glovebox_root_resolved: "/glovebox/data",
    search_budget: null,
  });
  const bad = await data.cli(["--print-config"], { GLOVEBOX_MIN_CELL: "few" });
  expect(bad).toMatchObject({ code: 2, stderr: expect.stringContaining("GLOVEBOX_MIN_CELL") });
});
