// Runs in a browser, and stands for an MCP client that shows apps.
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

const call = async (params) => (await fetch("/call", { method: "POST", body: JSON.stringify(params) })).json();
const frame = Object.assign(document.createElement("iframe"), {
  width: 760,
  sandbox: "allow-scripts allow-same-origin",
});
document.body.append(frame);

const bridge = new AppBridge(null, { name: "test", version: "0" }, { serverTools: {} });
bridge.oncalltool = call;
bridge.onsizechange = ({ height }) => Object.assign(frame, { height });
bridge.oninitialized = async () => {
  await bridge.sendToolInput({ arguments: { instance: 2 } });
  await bridge.sendToolResult(await call({ name: "computer_ui", arguments: { instance: 2 } }));
};
await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
frame.src = document.body.dataset.app;
