// The MCP App's script. It frames the watch-only page. Where the client forbids that, or runs on another machine, it
// asks for screenshots through the client.
import { byId } from "./dom.ts";

interface ToolResult {
  content?: { text?: string; data?: string; mimeType?: string }[];
}

const [FRAME_WAIT_MS, POLL_MS] = [3000, 1000];
const frame = byId("live", HTMLIFrameElement);
const image = byId("screenshot", HTMLImageElement);
const curtain = byId("curtain");
const answers = new Map<number, (result?: ToolResult) => void>();
let lastId = 0;
let polling: number | undefined;
let live = false;

const post = (message: object) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
const request = (method: string, params: object) =>
  new Promise<ToolResult | undefined>((resolve) => {
    answers.set(++lastId, resolve);
    post({ id: lastId, method, params });
  });

/** The fields of a result that succeeded. A failure is shown. */
function read(result?: ToolResult): { url: string; instance: number } | undefined {
  const body = JSON.parse(result?.content?.[0]?.text ?? '{"error":"the client did not pass the call on"}');
  curtain.textContent = body.ok ? "" : `No picture: ${body.error}.`;
  return body.ok ? body : undefined;
}

async function poll(instance: number) {
  const result = document.hidden
    ? "skipped"
    : await request("tools/call", { name: "computer_ui", arguments: { instance, image: true } });
  if (live) return;
  if (result !== "skipped") {
    const picture = read(result) && result?.content?.[1];
    image.hidden = !picture;
    if (picture) image.src = `data:${picture.mimeType};base64,${picture.data}`;
    // A later instance with this number is another one.
    if (result?.content?.[0]?.text?.includes('"code":"not-found"')) return;
  }
  polling = window.setTimeout(poll, POLL_MS, instance);
}

function begin(result: ToolResult) {
  const body = read(result);
  if (!body) return;
  clearTimeout(polling);
  curtain.textContent = "Connecting…";
  live = false;
  frame.src = body.url;
  polling = window.setTimeout(poll, FRAME_WAIT_MS, body.instance);
}

window.addEventListener("message", ({ source, data }) => {
  if (source === frame.contentWindow && data === "glovebox-live") {
    clearTimeout(polling);
    [live, frame.hidden, image.hidden, curtain.textContent] = [true, false, true, ""];
  }
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  if (data.method === "ui/notifications/tool-result") begin(data.params);
  else if (data.method === undefined) {
    answers.get(data.id)?.(data.result);
    answers.delete(data.id);
  } else if (data.method === "ping" || data.method === "ui/resource-teardown") post({ id: data.id, result: {} });
  else if (data.id !== undefined) post({ id: data.id, error: { code: -32601, message: "Method not found" } });
});

const appInfo = { name: "glovebox", version: "1" };
request("ui/initialize", { appInfo, appCapabilities: {}, protocolVersion: "2026-01-26" }).then(() => {
  post({ method: "ui/notifications/initialized" });
  post({ method: "ui/notifications/size-changed", params: { height: 560 } });
});
