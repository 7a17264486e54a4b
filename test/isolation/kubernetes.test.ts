import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { hash, randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY, makeHome, run, UNDER_DENO } from "../support/glovebox.ts";
import { channel, frequencyOf, heardDuring, RATE, tone } from "../support/sound.ts";
import { startStandInCluster } from "../support/stand-in-cluster.ts";
import { podLife, TERMINAL } from "./pod-suite.ts";

let cluster;
beforeAll(async () => {
  cluster = await startStandInCluster();
});
afterAll(() => cluster.remove());

describe("a pod of a stand-in cluster", () => podLife(() => cluster, { slowFaults: false }));

test("the source reaches a pod under Deno, and a server that wants a closed network does not drive it", async () => {
  const home = cluster.newHome({ GLOVEBOX_VISION: "none" });
  try {
    const server = await home.serve({}, UNDER_DENO);
    const { warnings } = await server.ok("launch_app", TERMINAL);
    expect(warnings.join()).toContain("no network policy was tested");
    expect((await server.ok("screenshot")).image_size).toEqual([600, 400]);
    const strict = await home.serve({ GLOVEBOX_ISOLATION: "sandbox" });
    expect((await strict.fails("screenshot", { instance: 2 })).error).toContain("open network");
  } finally {
    await home.close();
  }
});

test("a pod's sound arrives over its link", async () => {
  const home = cluster.newHome({ GLOVEBOX_TOOLS: "desktop,workspace", GLOVEBOX_SOUND: "1" });
  try {
    const server = await home.serve();
    await server.ok("launch_app", TERMINAL);
    await server.ok("write_file", { path: "tone", content: tone(520, 1).toString("base64"), encoding: "base64" });
    const play = () => server.ok("terminal_execute", { command: `pacat --rate=${RATE} tone` });
    expect(frequencyOf(channel(await heardDuring(home, 2, play)))).toBe(520);
  } finally {
    await home.close();
  }
});

test("put and get carry a file whole, replace none unasked, and follow no link", async () => {
  const home = cluster.newHome({ GLOVEBOX_TOOLS: "desktop,workspace" });
  const cli = (...args) => run([BINARY, ...args], home.env, { cwd: home.folder });
  try {
    const server = await home.serve();
    await server.ok("launch_app", TERMINAL);
    const [name, content] = ["Ana's größe.bin", randomBytes(700_001)];
    writeFileSync(join(home.folder, name), content);
    expect((await cli("put", "2", name)).stdout).toBe(`/glovebox/home/files/${name}\n`);
    expect((await cli("put", "2", name)).stdout).toEndWith("größe-2.bin\n");
    const { stdout } = await server.ok("terminal_execute", { command: "sha256sum *e.bin; ln -s /etc/passwd link" });
    expect(stdout).toStartWith(hash("sha256", content));
    expect((await cli("get", "2", "Ana's größe-2.bin")).code).toBe(0);
    expect(readFileSync(join(home.folder, "Ana's größe-2.bin")).equals(content)).toBe(true);
    const refused = [
      ["get", "2", name],
      ["get", "2", "link"],
      ["get", "2", "../x"],
      ["get", "2", "x"],
      ["put", "2", "."],
    ];
    expect((await Promise.all(refused.map((words) => cli(...words)))).map(({ code }) => code)).toEqual([4, 4, 2, 3, 2]);
  } finally {
    await home.close();
  }
});

test("a missing, damaged or wrong kubeconfig gets its cause, and none of the file is quoted", async () => {
  const home = cluster.newHome();
  const bare = makeHome({ GLOVEBOX_ISOLATION: "kubernetes" });
  const launch = async (one, env) => (await one.cli(["launch-app", "xterm"], env)).stderr;
  try {
    const missing = join(bare.folder, "missing");
    expect(await launch(bare, { KUBECONFIG: missing })).toContain(`no cluster is configured: there is no ${missing}`);
    expect(await launch(home, { GLOVEBOX_KUBERNETES_CONTEXT: "other" })).toContain(
      'no cluster for the context "other"',
    );
    const path = join(home.folder, ".kube/config");
    const wrongLogin = join(home.folder, "first");
    writeFileSync(wrongLogin, "\ufeffusers:\r\n- name: test\r\n  user: {token: wrong}\r\n");
    expect(await launch(home, { KUBECONFIG: `${missing}:${wrongLogin}:${path}` })).toContain(
      "did not accept the login",
    );
    writeFileSync(path, "users:\n- name: test\n  user: {token: hunter2\n");
    const damaged = await launch(home);
    expect(damaged).toContain(`${path} is no usable kubeconfig`);
    expect(damaged).not.toContain("hunter2");
  } finally {
    await Promise.all([home.close(), bare.close()]);
  }
});
