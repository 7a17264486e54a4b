// What must hold in a sandbox, a container and a pod alike. `newHome(settings)` makes a home with that isolation. One
// of pods has `pod`, which says where a staging folder lies on the node, and what else differs.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { once } from "node:events";
import { existsSync, readFileSync, readlinkSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { eventually } from "../support/glovebox.ts";
import { startHost } from "../support/host.ts";
import { runInside, SCRIPT_RUNNER } from "../support/inside.ts";
import { inspect } from "../support/processes.ts";
import { serveSite } from "../support/site.ts";

export const RUNNER = { command: SCRIPT_RUNNER, size: "800x600" };

const FORM = `<title>Form</title><label>Name <input id="who"></label> <input type="file" id="file">
<button onclick="file.files[0].text().then((text) => report('sent', [who.value, text]))">Send</button>
<a href="/sales.csv">Sales</a><script>report("cookie", document.cookie); document.cookie = "seen=1; max-age=9999"</script>`;

/** Launches, and adds `files`: the staging folder as this machine sees it. */
async function launch(home, server, args) {
  const launched = await server.ok("launch_app", args);
  return { ...launched, files: (await home.pod?.filesOf(launched)) ?? launched.files_dir };
}

/** A browser, a terminal and the file tools, driven as under `display`. */
export function mainPath(newHome, isolation, program = "chromium") {
  test("the main path works, and a name keeps its login", async () => {
    const site = serveSite({
      "/": FORM,
      "/sales.csv": () => new Response("a,b\n", { headers: { "content-type": "text/csv" } }),
    });
    const home = newHome({
      GLOVEBOX_ALLOW: new URL(site.otherOrigin).host,
      GLOVEBOX_VISION: "none",
      GLOVEBOX_TOOLS: "desktop,devtools",
    });
    try {
      const server = await home.serve();
      const browser = { command: `${program} ${site.otherOrigin}`, name: "work", size: "900x700" };
      const { files_dir, files, window, warnings } = await launch(home, server, browser);
      expect(window.title).toStartWith("Form");
      expect(warnings.join()).not.toContain("localhost");
      expect(await site.take("cookie")).toBe("");
      expect((await server.ok("list_instances")).instances).toMatchObject([{ isolation, up: true }]);

      writeFileSync(join(files, "cv.txt"), "attached");
      await server.ok("click_element", { text: "Name" });
      await server.ok("type_text", { text: "Nadja Kovačič 東京" });
      await server.ok("upload_file", { filepath: "cv.txt" });
      await server.ok("click_element", { text: "Send" });
      expect(await site.take("sent")).toEqual(["Nadja Kovačič 東京", "attached"]);
      await server.ok("click_element", { text: "Sales" });
      await eventually(() => existsSync(join(files, "sales.csv")));
      expect(statSync(join(files, "sales.csv")).uid).toBe(home.pod?.user ?? statSync(home.folder).uid);
      expect((await server.ok("list_files")).files.map(({ name }) => name)).toContain("sales.csv");
      expect((await server.ok("screenshot")).image_size).toEqual([900, 700]);
      await server.ok("clipboard", { action: "set", text: "größe" });
      expect((await server.ok("clipboard")).text).toBe("größe");
      // It needs rules and emulation, which Firefox refuses.
      if (program === "chromium") await debugPage(server, files_dir, files);
      if (isolation === "sandbox" && program === "chromium") {
        await server.ok("browser", { action: "navigate", url: "chrome://sandbox" });
        expect((await server.ok("browser", { action: "text" })).text).toContain("You are adequately sandboxed");
      }

      const instance = inspect(home, 2);
      await server.ok("close_instance", { instance: 2 });
      expect(instance.left()).toEqual([]);
      expect((await server.ok("launch_app", browser)).files_dir).toBe(files_dir);
      expect(await site.take("cookie")).toBe("seen=1");
    } finally {
      await Promise.all([home.close(), site.close()]);
    }
  });
}

/** Each row of docs/security.md that claims a boundary, against files, a display and servers of the test's own. */
export function boundaries(newHome) {
  let home, host, server, launched, secret;
  const inside = (script) => runInside(launched, script);
  beforeAll(async () => {
    host = await startHost({ manager: false });
    const leaks = { API_TOKEN: "hunter2", http_proxy: "http://me:hunter2@127.0.0.1:1", ASKED_FOR: "yes" };
    home = newHome({ ...host.settings, ...leaks, GLOVEBOX_PASS_ENV: "ASKED_FOR", GLOVEBOX_TOOLS: "desktop,workspace" });
    secret = join(home.folder, "diary.txt");
    writeFileSync(secret, "dear diary");
    server = await home.serve();
    launched = await launch(home, server, RUNNER);
  });
  afterAll(() => Promise.all([home.close(), host.close()]));

  test("the person's files are out of reach, by path and by link", async () => {
    expect(await inside(`cat ${secret}`)).toContain("No such file");
    await inside(`ln -s ${secret} link.txt; ln -s ${home.folder} folder; echo changed > link.txt; rm -f ${secret}`);
    for (const filepath of [secret, "link.txt", "folder/diary.txt", "../../../../diary.txt"]) {
      for (const tool of ["open_file", "upload_file"])
        expect((await server.fails(tool, { filepath })).code).toBe("not-found");
    }
    const { files } = await server.ok("list_files");
    expect(files.find(({ name }) => name === "folder").is_dir).toBe(false);
    expect(files.find(({ name }) => name === "link.txt").bytes).toBe(secret.length);
    expect(readFileSync(secret, "utf8")).toBe("dear diary");
  });

  test("the workspace toolset works inside, and reaches no further", async () => {
    await server.ok("write_file", { path: "~/script.sh", content: "echo one" });
    await server.ok("edit_file", { path: "~/script.sh", old_text: "one", new_text: "$HOME" });
    for (const visible of [false, true]) {
      const { stdout } = await server.ok("terminal_execute", { command: "sh ~/script.sh", visible });
      expect(stdout.trim()).toBe("/glovebox/home");
    }
    await server.ok("terminal_execute", { args: ["ln", "-s", secret, "outward"] });
    for (const path of [secret, "outward"]) {
      expect((await server.fails("read_file", { path })).code).toBe("not-found");
      await server.fails("edit_file", { path, old_text: "dear", new_text: "" });
    }
    for (const path of [secret, "outward"]) await server.call("write_file", { path, content: "changed" });
    expect(readFileSync(secret, "utf8")).toBe("dear diary");
    const { warnings } = await server.ok("terminal_execute", { command: "curl -s http://unlisted.test" });
    expect(warnings.join()).toContain("glovebox allow 2 unlisted.test:80");
  });

  test("a write outside the staging folder says that it is only inside", async () => {
    const warned = async (tool, args) =>
      (await server.ok(tool, args)).warnings?.join().includes("only inside") ?? false;
    const path = "/tmp/notes.txt";
    await server.ok("terminal_execute", { args: ["ln", "-s", path, "inward"] });
    for (const written of [path, "inward"])
      expect(await warned("write_file", { path: written, content: "a" })).toBe(true);
    expect(await warned("edit_file", { path, old_text: "a", new_text: "b" })).toBe(true);
    expect(await warned("write_file", { path: "notes.txt", content: "a" })).toBe(false);
  });

  test("a Wayland app runs inside, with exact typing and the clipboard", async () => {
    await server.ok("launch_app", { command: "foot sh -c 'cat > typed'", wayland: true, instance: 2 });
    await server.ok("type_text", { text: "Kovačič " });
    await server.ok("clipboard", { action: "set", text: "東京" });
    await server.ok("press_keys", { keys: "ctrl+shift+v" });
    const typed = async () => {
      await server.ok("press_keys", { keys: "Return" });
      return readFileSync(join(launched.files, "typed"), "utf8").replaceAll("\n", "") === "Kovačič 東京";
    };
    await eventually(typed);
  });

  test("the person's display, sockets and loopback servers are out of reach", async () => {
    let visits = 0;
    const path = join(home.folder, "agent.sock");
    const servers = [{ path }, { path: `\0${path}` }, { host: "127.0.0.1", port: 0 }].map((address) =>
      createServer((socket) => {
        visits++;
        socket.destroy();
      }).listen(address),
    );
    await Promise.all(servers.map((one) => one.listening || once(one, "listening")));
    const url = `http://127.0.0.1:${servers[2].address().port}/`;
    const tries = ["", `--unix-socket ${path}`, `--abstract-unix-socket ${path}`];
    const codes = await inside(tries.map((way) => `curl -s --noproxy '*' ${way} ${url}; echo $?`).join("\n"));
    for (const one of servers) one.close();
    expect([codes, visits]).toEqual(["7\n7\n7", 0]);

    writeFileSync(join(launched.files, "cookie"), readFileSync(host.authority));
    const attempt = `XAUTHORITY=$PWD/cookie xterm -display unix${host.display} -e true`;
    expect(await inside(attempt)).toContain("Can't open display");
    expect(
      await inside("tail -n +3 /proc/net/dev | cut -d: -f1 | grep -v 'tunl\\|sit\\|gre\\|vti\\|tnl' | xargs"),
    ).toBe(home.pod?.devices ?? "lo");
    expect((await home.cli(["env", "2"])).code).toBe(4);
  });

  test("it has its own processes, no capabilities, and none of the server's variables", async () => {
    const spaces = ["pid", "net", "mnt", "ipc", "uts"].map((kind) => `/proc/self/ns/${kind}`);
    const own = (await inside(`readlink ${spaces.join(" ")}`)).split("\n");
    expect(own.filter((one, index) => one !== readlinkSync(spaces[index]))).toHaveLength(5);
    expect(await inside("cat /proc/[0-9]*/cmdline")).not.toContain("__supervisor");
    expect(await inside("grep -E 'CapEff|CapBnd|NoNewPrivs' /proc/self/status | cut -f2 | sed 's/00*/0/'")).toBe(
      "0\n0\n1",
    );
    const variables = await inside("cat /proc/[0-9]*/environ");
    expect(variables).toContain("ASKED_FOR=yes");
    expect(variables).not.toContain("hunter2");
    expect(await inside(`test -w ${home.pod?.program ?? "/glovebox/bin/glovebox"} || echo read-only`)).toBe(
      "read-only",
    );
  });

  test("another instance, and the next one with its number, share nothing with it", async () => {
    await inside("echo a > ~/mine; echo a > /tmp/mine; echo a > mine");
    const { folder } = inspect(home, 2);
    const probe = `ls ~/mine /tmp/mine mine ${launched.files} ${folder} 2>/dev/null; ls /tmp/.X11-unix`;
    expect(await runInside(await launch(home, server, RUNNER), probe)).toBe("X3");
    await server.ok("close_instance", { instance: 2 });
    expect(await runInside(await launch(home, server, RUNNER), probe)).toBe("X2");
  });
}

/** Each debugging tool, once, on the form. */
async function debugPage({ ok }, files_dir, files) {
  await ok("browser_network", { action: "route", pattern: "/made-up", status: 503, body: "down" });
  const js = "console.warn('inside'); await (await fetch('/made-up')).text()";
  const { result, page_errors } = await ok("browser", { action: "eval", js, observe: "diff" });
  expect([result, page_errors]).toEqual(["down", [expect.stringContaining("GET /made-up 503")]]);
  expect((await ok("browser_console", { query: "inside" })).messages).toHaveLength(1);
  expect((await ok("browser_storage", { name: "seen" })).items).toMatchObject([{ value: "1" }]);
  expect((await ok("browser_audit")).accessibility.map(({ rule }) => rule)).toContain("html-has-lang");
  await ok("browser_emulate", { width: 375, height: 400 });
  expect((await ok("browser_inspect")).viewport_width).toBe(375);
  expect((await ok("screenshot", { full_page: true })).image_size).toEqual([375, 400]);
  for (const [tool, action, start] of [
    ["browser", "pdf", "%PDF"],
    ["browser_network", "har", "{"],
  ]) {
    const { path } = await ok(tool, { action });
    expect(path).toBe(join(files_dir, `Form.${action}`));
    expect(readFileSync(join(files, `Form.${action}`), "latin1")).toStartWith(start);
  }
}
