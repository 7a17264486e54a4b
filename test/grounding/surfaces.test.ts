import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, PATH, run } from "../support/glovebox.ts";
import { pageSizeOf, pdfOf } from "../support/pdf.ts";
import { labels, named, useBrowser } from "./setup.ts";

const { ok, fails, show, parse, site, home, browser, isFirefox } = useBrowser();
const navigate = (url) => ({ action: "navigate", url });
const text = async () => (await ok("browser", { action: "text" })).text;
const onScreen = async () => (await ok("parse_screen", { image: false, source: "a11y" })).elements;
const appears = (label) => eventually(async () => labels(await onScreen()).includes(label), label);

test("a click on a permission prompt counts, however soon it comes", async () => {
  // Firefox asks about the clipboard with a menu, and not with a prompt.
  const asks = isFirefox
    ? "Notification.requestPermission().then((answer) => answer === 'granted' && report('allowed'))"
    : "navigator.clipboard.readText().then(() => report('allowed'))";
  await show(`<button onclick="${asks}">Paste</button>`);
  await ok("click_element", { text: "Paste" });
  await appears("Allow");
  await ok("click_element", { text: "Allow" });
  await site.take("allowed");
});

test("a sign-in prompt is named, and filled by its labels", async () => {
  site.routes["/private"] = ({ headers }) =>
    headers.has("authorization")
      ? new Response(`Hello ${atob(headers.get("authorization").slice(6))}`)
      : new Response("", { status: 401, headers: { "www-authenticate": 'Basic realm="test"' } });
  site.routes["/private-with-page"] = () =>
    new Response("Denied", { status: 401, headers: { "www-authenticate": 'Basic realm="other"' } });
  for (const path of ["/private-with-page", "/private"]) {
    await show("<p>Start</p>");
    expect((await fails("browser", navigate(site.otherOrigin + path))).fix).toContain("sign-in prompt is open");
  }
  await appears("Username");
  await ok("fill", { label: "Username", value: "ana" });
  await ok("fill", { label: "Password", value: "secret" });
  await ok("click_element", { text: "Sign in", observe: "screenshot" });
  expect(await text()).toBe("Hello ana:secret");
});

test("a certificate warning is named, and passed by its labels", async () => {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(home.folder, name));
  const request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost".split(" ");
  await run([...request, "-keyout", key, "-out", cert], { PATH });
  const tls = { key: Bun.file(key), cert: Bun.file(cert) };
  using server = Bun.serve({ hostname: "127.0.0.1", port: 0, tls, fetch: () => new Response("Behind it") });
  expect((await fails("browser", navigate(server.url.href))).fix).toContain("certificate warning is open");
  await appears("Advanced");
  await ok("click_element", { text: "Advanced" });
  await ok("click_element", {
    text: isFirefox ? `Proceed to ${server.url.host} (Risky)` : "Proceed to",
    observe: "screenshot",
  });
  expect(await text()).toBe("Behind it");
});

test("a PDF's text is that of all its pages, and not of the viewer", async () => {
  const lines = Array.from({ length: 30 }, (_, at) => `Invoice ${at + 1}`);
  const serve = (body) => () => new Response(body, { headers: { "content-type": "application/pdf" } });
  Object.assign(site.routes, { "/long.pdf": serve(pdfOf(lines)), "/broken.pdf": serve("%PDF-1.4 no") });
  await ok("browser", navigate(`${site.origin}/long.pdf`));
  expect((await text()).split("\n")).toEqual(lines);
  await show(`<h1>Attached</h1><iframe src="/long.pdf"></iframe>`);
  await eventually(async () => (await text()) === `Attached\n\n${lines.join("\n")}`);
  await ok("browser", navigate(`${site.origin}/broken.pdf`));
  expect((await ok("browser", { action: "text" })).warnings.join()).toContain("could not read it");
});

test("the print preview is named as a dialog, and listed", async () => {
  await show(`<button onclick="print()">Print receipt</button><script>onafterprint = () => report("over")</script>`);
  const clicked = await ok("click_element", { text: "Print receipt", observe: "screenshot" });
  expect(clicked.dialog.type).toBe("print");
  expect(clicked.raw).not.toContain("frozen");
  await appears("Save");
  await ok("click_element", { text: "Cancel" });
  await site.take("over");
  await eventually(async () => !(await ok("browser", { action: "tabs" })).dialog);
});

test("a page is saved as a PDF, and that file is chosen for an input, by labels alone", async () => {
  await show(`<button onclick="print()">Print receipt</button>
    <label>Attach <input type=file onchange="files[0].text().then((text) => report('file', [files[0].name, text.slice(0, 4)]))"></label>`);
  await ok("click_element", { text: "Print receipt" });
  await eventually(async () =>
    (await onScreen()).some(({ label, states }) => label === "Save" && !states?.includes("disabled")),
  );
  const selects = (await onScreen()).filter(({ type }) => type === "select");
  if (isFirefox) {
    expect(named(selects, "Destination").value).toBe("Save to PDF");
    await ok("click_element", { text: "Landscape", observe: "screenshot" });
  } else {
    expect(named(selects, "Layout")).toMatchObject({ value: "Portrait", options: ["Portrait", "Landscape"] });
    expect(await ok("fill", { label: "Layout", value: "Landscape" })).toMatchObject({
      verified: true,
      value: "Landscape",
    });
    // A document of one page has no even ones.
    expect((await fails("fill", { label: "Pages", value: "Even pages only" })).cause).toBe("disabled");
  }
  await ok("click_element", { text: "Save" });
  await appears("Name:");
  expect((await ok("fill", { label: "Name", value: "receipt.pdf" })).verified).toBe(true);
  await ok("click_element", { text: "Save" });
  await eventually(async () => {
    const { dialog } = await ok("browser", { action: "tabs" });
    return !dialog && (await ok("list_files")).raw.includes("receipt.pdf");
  });
  const path = join((await ok("list_files")).dir, "receipt.pdf");
  const [width, height] = await eventually(() => pageSizeOf(readFileSync(path)), "the PDF is written");
  expect(width).toBeGreaterThan(height);
  await ok("click_element", { text: "Attach" });
  await appears("receipt.pdf");
  await ok("click_element", { text: "receipt.pdf" });
  await ok("click_element", { text: "Open" });
  expect(await site.take("file")).toEqual(["receipt.pdf", "%PDF"]);
});

test("under a preview that it did not open, a page is still read, and can be left", async () => {
  await show("<p>Receipt</p>");
  await ok("press_keys", { keys: "ctrl+p" });
  await appears("Save");
  expect(await text()).toBe("Receipt");
  expect((await ok("browser", navigate("about:blank"))).dialog).toBeUndefined();
});

test("a popup with its opener's title is listed where it is", async () => {
  site.routes["/popup"] = `<title>Same</title><button onclick="report('approved')">Approve</button>`;
  await show(`<title>Same</title>
    <button style="margin:500px" onclick="open('${site.otherOrigin}/popup', '', 'width=480,height=300')">Connect</button>`);
  await ok("click_element", { text: "Connect" });
  await appears("Approve");
  const elements = await parse({ source: "a11y" });
  named(elements, "Connect");
  const [x, y] = named(elements, "Approve").center;
  await ok("click", { x, y });
  await site.take("approved");
  await ok("browser", { action: "close_tab" });
});

test("on a phone's screen, a browser warns that it is wider, and names the way that is not", async () => {
  const url = await show("<p>Phone</p>");
  const launch = async (command) => {
    const { instance, warnings } = await ok("launch_app", { command, size: "375x667" });
    const { result: width } = await ok("browser", { instance, action: "eval", js: "innerWidth" });
    await ok("close_instance", { instance });
    return { width, warnings };
  };
  const wide = await launch(`${browser} ${url}`);
  expect(wide.warnings.join()).toMatch(new RegExp(`${wide.width} px wide, not 375.*--app=URL`));
  expect(await launch(`chromium --app=${url}`)).toEqual({ width: 375, warnings: [] });
});
