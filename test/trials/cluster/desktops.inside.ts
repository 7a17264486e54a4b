// A server outside the cluster, with the rights of the chart's service account.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { podLife, TERMINAL } from "../../isolation/pod-suite.ts";
import { boundaries, mainPath } from "../../isolation/suites.ts";
import { eventually } from "../../support/glovebox.ts";
import { serveSite } from "../../support/site.ts";
import { giveBack, startBrowser, startView, takeControl } from "../../support/viewer.ts";
import { FOLDER } from "./cluster.ts";
import { makeNamespace, podNameOf, program } from "./namespaces.ts";
import { enforcePolicies } from "./policies.ts";

let space;
beforeAll(async () => {
  space = await makeNamespace();
});
afterAll(() => space.remove());

async function withHome(home, work) {
  try {
    await work(await home.serve(), home);
  } finally {
    await home.close();
  }
}

test("a cluster that accepts the policy and does not enforce it is refused, unless a setting accepts that", () =>
  withHome(space.newHome(), async (server, home) => {
    const refusal = { code: "refused", error: expect.stringContaining("no network policy holds") };
    expect(await server.fails("launch_app", TERMINAL)).toMatchObject(refusal);
    const { problems } = JSON.parse((await home.cli(["check", "--json"])).stdout);
    expect(problems).toContainEqual(expect.objectContaining({ name: "isolation", detail: refusal.error }));
    expect([await space.pods(), await space.pods("glovebox/role=probe")]).toEqual([[], []]);
    const accepting = await home.serve({ GLOVEBOX_KUBERNETES_OPEN_NETWORK: "1" });
    expect((await accepting.ok("launch_app", TERMINAL)).warnings.join()).toContain("no network policy was tested");
  }));

describe("where policies are enforced", () => {
  let stopEnforcing;
  beforeAll(() => {
    stopEnforcing = enforcePolicies();
  });
  afterAll(() => stopEnforcing());

  describe("the main path", () => {
    beforeAll(() => space.addVolume());
    mainPath((more) => space.newHome(more), "kubernetes");
  });
  describe("the boundaries", () => boundaries((more) => space.newHome(more)));
  describe("a pod's life", () => podLife(() => space, { slowFaults: true }));

  test("a pod has no token, no way to the node or the API, a filter on its system calls, and no zombies", () =>
    withHome(space.newHome({ GLOVEBOX_TOOLS: "desktop,workspace" }), async (server) => {
      await server.ok("launch_app", TERMINAL);
      const inside = async (command) => (await server.ok("terminal_execute", { command })).stdout.trim();
      const reach = (address) => `curl -sk --noproxy '*' -m 2 https://${address}/version; echo $?`;
      expect(await inside(`${reach("10.96.0.1")}; ${reach("10.244.0.1")}`)).toBe("28\n28");
      expect(await inside("ls /run/secrets 2>&1")).toContain("No such file");
      expect(await inside("id -u; grep '^Seccomp:' /proc/self/status | cut -f2")).toBe("1000\n2");
      expect(Number(await inside("df --output=size -m /dev/shm | tail -1"))).toBeGreaterThan(1000);
      expect(await inside("(sleep 0.1 &); sleep 1; grep -l '^State:.Z' /proc/[0-9]*/status")).toBe("");
    }));

  test("a large file crosses the link whole, both ways", () =>
    withHome(space.newHome(), async (server, home) => {
      const launched = await server.ok("launch_app", TERMINAL);
      const [content, path] = [randomBytes(30_000_001), join(home.folder, "Ana's größe.bin")];
      writeFileSync(path, content);
      expect(await home.cli(["put", "2", path])).toMatchObject({ code: 0 });
      expect(readFileSync(join(await home.pod.filesOf(launched), "Ana's größe.bin")).equals(content)).toBe(true);
      expect(await home.cli(["get", "2", "Ana's größe.bin", "--out", `${path}.back`])).toMatchObject({ code: 0 });
      expect(readFileSync(`${path}.back`).equals(content)).toBe(true);
    }));

  test("a person types through the live view, and a video is recorded", async () => {
    const site = serveSite({ "/": `<label>Note <input autofocus oninput="report('note', value)"></label>` });
    await withHome(space.newHome({ GLOVEBOX_ALLOW: new URL(site.origin).host }), async (server, home) => {
      await server.ok("launch_app", { command: `chromium ${site.origin}`, size: "900x600" });
      await server.ok("click_element", { text: "Note" });
      const [view, browser] = await Promise.all([startView(home.env), startBrowser(home.folder)]);
      try {
        const page = await browser.open(view.url);
        await takeControl(page);
        await page.keyboard.type("by the person");
        await eventually(() => site.all("note").at(-1) === "by the person");
        await giveBack(page);
        await page.screenshot({ path: join(FOLDER, "../view.png") });
      } finally {
        await Promise.all([browser.close(), view.stop()]);
      }
      const video = join(home.folder, "run.webm");
      expect(await home.cli(["video", "2", "--seconds=2", "--out", video])).toMatchObject({ code: 0 });
      const facts = ["-v", "quiet", "-show_entries", "stream=width,height", "-of", "csv=p=0"];
      expect(await program(["ffprobe", ...facts, video])).toBe("900,600");
    }).finally(site.close);
  });

  test("an evicted pod gets its cause, and its name keeps a login that was just made", async () => {
    const site = serveSite({
      "/": `<script>report("cookie", document.cookie); document.cookie = "a=1; max-age=999"</script>`,
    });
    await space.addVolume();
    await withHome(space.newHome({ GLOVEBOX_ALLOW: new URL(site.origin).host }), async (server, home) => {
      const browser = { command: `chromium ${site.origin}`, name: "work", size: "800x600" };
      await server.ok("launch_app", browser);
      expect(await site.take("cookie")).toBe("");
      const name = podNameOf(home, 2);
      const eviction = JSON.stringify({ apiVersion: "policy/v1", kind: "Eviction", metadata: { name } });
      await program(
        ["kubectl", "create", "-f-", `--raw=/api/v1/namespaces/${space.name}/pods/${name}/eviction`],
        eviction,
      );
      const ended = await eventually(async () => {
        const result = await server.call("window_info");
        return result.code === "not-found" && result;
      });
      expect(ended).toMatchObject({
        error: expect.stringContaining("its pod was evicted"),
        fix: expect.stringContaining("Launch again"),
      });
      await server.ok("launch_app", browser);
      expect(await site.take("cookie")).toBe("a=1");
    }).finally(site.close);
  });

  test("a namespace without the policy is refused", async () => {
    const bare = await makeNamespace(["rbac"]);
    await withHome(bare.newHome(), async (server) =>
      expect((await server.fails("launch_app", TERMINAL)).error).toContain("no network policy holds"),
    ).finally(bare.remove);
  });
});

describe("a launch that cannot work gets its cause and fix, and leaves no pod", () => {
  const open = { GLOVEBOX_KUBERNETES_OPEN_NETWORK: "1" };
  test.each([
    [{ IMAGE: "localhost/absent:1" }, "the image localhost/absent:1 cannot be pulled", "GLOVEBOX_KUBERNETES_IMAGE"],
    [{ RUNTIME_CLASS: "gvisor" }, "the runtime class is missing", "kubectl get runtimeclass"],
    [{ NAMESPACE: "default" }, "the login lacks a right", "rbac.yaml"],
    [{ CPU: "200" }, "Insufficient cpu", "GLOVEBOX_KUBERNETES_CPU"],
  ])("%j", (settings, error, fix) => {
    const own = Object.entries(settings).map(([name, value]) => [`GLOVEBOX_KUBERNETES_${name}`, value]);
    return withHome(space.newHome({ ...open, ...Object.fromEntries(own) }), async (server) => {
      const failure = await server.fails("launch_app", TERMINAL);
      expect(failure).toMatchObject({ error: expect.stringContaining(error), fix: expect.stringContaining(fix) });
      expect(await space.pods()).toEqual([]);
    });
  });

  test("a full quota", async () => {
    const small = await makeNamespace();
    await small.kubectl("create", "quota", "one", "--hard=pods=1");
    await small.kubectl("wait", "quota/one", "--for=jsonpath={.status.hard.pods}=1");
    await withHome(small.newHome(open), async (server) => {
      await server.ok("launch_app", TERMINAL);
      const failure = await server.fails("launch_app", TERMINAL);
      expect(failure).toMatchObject({
        code: "refused",
        error: expect.stringContaining("is full"),
        fix: expect.stringContaining("quota"),
      });
      expect(await small.pods()).toHaveLength(1);
    }).finally(small.remove);
  });
});
