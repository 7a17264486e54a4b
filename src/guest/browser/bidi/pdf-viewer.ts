// Firefox shows a PDF with PDF.js, in the document that has the PDF's address. That draws only the pages in view, so
// the text is asked of the viewer itself.
import type { PdfText } from "../driver.ts";
import type { Connection } from "./connection.ts";
import { textOf } from "./values.ts";

const READ_MS = 20_000;

/** An expression for the injected script's sandbox. No page can give itself this origin. */
export const IS_PDF_VIEWER = `origin === "resource://pdf.js"`;

/** Runs among the viewer's own scripts. See web/app.js in PDF.js. */
const READ = `(async () => {
  const { pdfDocument, pdfLoadingTask } = window.PDFViewerApplication ?? {};
  if (document.querySelector("#passwordDialog[open]")) return { state: "locked" };
  if (!pdfDocument) return { state: await Promise.race([pdfLoadingTask?.promise, 0]).then(() => "loading", () => "failed") };
  const pages = [];
  for (let number = 1; number <= pdfDocument.numPages; number++) {
    const { items } = await (await pdfDocument.getPage(number)).getTextContent();
    pages.push(items.map(({ str = "", hasEOL }) => (hasEOL ? str + "\\n" : str)).join(""));
  }
  return { state: "read", text: pages.join("\\n") };
})().then(JSON.stringify)`;

export async function readPdf(connection: Connection, context: string): Promise<PdfText> {
  const call = { expression: READ, target: { context }, awaitPromise: true };
  return JSON.parse(textOf(await connection.send("script.evaluate", call, { ms: READ_MS, label: "readPdf" })) ?? "");
}
