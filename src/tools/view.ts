import { z } from "zod";
import { takeScreenshot } from "../api/capture.ts";
import { Failure } from "../base/errors.ts";
import { defineTool, instance, type Resource } from "../pipeline/tool.ts";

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
    "Show the person a live, watch-only view of an instance, in the chat where the client can, and return its url. image adds a screenshot.",
  kind: "look",
  unlogged: true,
  meta: { ui: { resourceUri: app.uri }, "ui/resourceUri": app.uri },
  resources: [app],
  input: { image: z.boolean().default(false), instance },
  async run({ image }, call) {
    const { hello } = await call.connect();
    if (call.session.scope.shell) {
      const fix = `Run \`glovebox view ${hello.instance} --watch-only\`, which stays running.`;
      throw new Failure("refused", "the link would end with this command", fix);
    }
    await call.ask("admit", {});
    const url = (await call.session.viewServer()).watchUrl(hello.run);
    return { url, watch_only: true, picture: image ? (await takeScreenshot(call)).picture : undefined };
  },
});
