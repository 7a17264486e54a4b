import { z } from "zod";
import { CALL_MS } from "../base/timeouts.ts";
import { defineTool, type Resource } from "../pipeline/tool.ts";
import { instance } from "./parameters.ts";

const app: Resource = {
  uri: "ui://glovebox/view.html",
  name: "view",
  description: "The watch-only live view of computer_ui",
  mimeType: "text/html;profile=mcp-app",
  meta: { ui: { csp: { frameDomains: ["http://127.0.0.1:*"] }, prefersBorder: true } },
  read: async () => (await import("../viewer/documents.ts")).appPage(),
};

export const computerUi = defineTool({
  name: "computer_ui",
  description:
    "Show the person a live, watch-only view of an instance, in the chat where the client can, and return its url. image adds a screenshot. scene shows it as a laptop on a desk.",
  readOnly: true,
  unlogged: true,
  meta: { ui: { resourceUri: app.uri }, "ui/resourceUri": app.uri },
  resources: [app],
  input: { image: z.boolean().default(false), scene: z.boolean().default(false), instance },
  run: (args, api) => api.instances.watchLink(args),
});

export const askPerson = defineTool({
  name: "ask_person",
  description:
    "Ask the person for what only they can do, such as a login or a CAPTCHA, and wait until they have. The live view shows reason. state is done, declined, or at a time-out waiting or in-control: then call again with the same reason.",
  unbatchable: true,
  input: {
    reason: z.string().trim().min(1).max(500),
    timeout_ms: z.number().default(CALL_MS.longestWait),
    instance,
  },
  run: (args, api) => api.person.ask(args),
});
