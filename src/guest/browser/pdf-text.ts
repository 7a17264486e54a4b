import { until } from "../../base/deadline.ts";
import { dropped } from "../../base/debug.ts";
import type { Frame, PdfText } from "./driver.ts";
import type { Tab } from "./tab.ts";

const LOAD_MS = 10_000;
const MAX_PDFS = 10;
const NOT_READ = {
  loading: "its viewer has not finished loading it. Try again",
  locked: "it asks for a password. Fill that in, and try again",
  failed: "the browser's viewer could not read it",
};

/** The text of the PDFs that a tab shows, as its own document or in frames. */
export async function readPdfs(tab: Tab, signal: AbortSignal): Promise<{ texts: string[]; warnings: string[] }> {
  const viewers = () => tab.driver.frames().filter(({ isPdfViewer }) => isPdfViewer);
  // The viewer's frame comes a moment after its page has loaded.
  const isPdf = await tab.top?.call("isPdf", []);
  if (isPdf) await until(() => viewers().length, { ms: LOAD_MS, signal });
  const found = viewers();
  const pdfs = await Promise.all(found.slice(0, MAX_PDFS).map((viewer) => whenLoaded(viewer, signal)));
  if (isPdf && pdfs.length === 0) pdfs.push({ state: "failed" });
  const warnings = pdfs.flatMap((pdf) => {
    if (pdf.state !== "read") return [`A PDF's text was not read: ${NOT_READ[pdf.state]}.`];
    return pdf.text.trim() ? [] : ["A PDF holds no text, as a scan does. parse_screen reads its pixels."];
  });
  if (found.length > MAX_PDFS) warnings.push(`Only ${MAX_PDFS} of the page's PDFs were read.`);
  return { texts: pdfs.flatMap((pdf) => (pdf.state === "read" ? [pdf.text] : [])), warnings };
}

async function whenLoaded(viewer: Frame, signal: AbortSignal): Promise<PdfText> {
  const loaded = async (): Promise<PdfText | undefined> => {
    const pdf = await viewer.readPdf().catch(dropped("reading a PDF"));
    return pdf?.state === "loading" ? undefined : (pdf ?? { state: "failed" });
  };
  return (await until(loaded, { ms: LOAD_MS, every: 50, signal })) ?? { state: "loading" };
}
