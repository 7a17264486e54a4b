// Chromium shows a PDF in a frame of a built-in extension, whose own document holds only a toolbar. The text is asked of
// its plugin, as a copy would: so it is that of the very file that is shown, however that was fetched or unlocked.
import type { PdfText } from "../driver.ts";
import { ProtocolError } from "../errors.ts";
import type { Connection } from "./connection.ts";

export const PDF_VIEWER = "chrome-extension://mhjfbmdgcfjbbpaeojofohoefgiehjai";
const READ_MS = 20_000;

/** Runs among the viewer's own scripts. See pdf_viewer_base.ts and controller.ts in Chromium's resources. */
const READ = `(async () => {
  const viewer = document.querySelector("pdf-viewer");
  if (viewer?.showPasswordDialog_) return { state: "locked" };
  if (viewer?.loadState_ === "failed") return { state: "failed" };
  if (viewer?.loadState_ !== "success") return { state: "loading" };
  viewer.currentController.selectAll();
  return { state: "read", text: (await viewer.currentController.getSelectedText()).selectedText };
})()`;

/** `send` goes to the session of the viewer's frame. */
export async function readPdf(send: Connection["send"], uniqueContextId: string): Promise<PdfText> {
  const call = { expression: READ, uniqueContextId, awaitPromise: true, returnByValue: true };
  const { result, exceptionDetails } = await send("Runtime.evaluate", call, { ms: READ_MS, label: "readPdf" });
  if (exceptionDetails) throw new ProtocolError(exceptionDetails.exception?.description ?? exceptionDetails.text);
  return result.value;
}
