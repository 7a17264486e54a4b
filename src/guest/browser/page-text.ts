import { dropped } from "../../base/debug.ts";
import type { Frame } from "./driver.ts";
import { unlessRefused } from "./errors.ts";

const READ_MS = 10_000;

export interface PageText {
  text: string;
  warnings: string[];
}

/** The text that a frame shows, and then that of the frames in it which are not hidden. `root` narrows it to an element. */
export async function readText(frame: Frame, maxLength: number, root: number | null = null): Promise<PageText> {
  const readOwn = async (): Promise<PageText> => {
    const searched = await unlessRefused("searching for shadow roots", frame.exposeAllClosedRoots(READ_MS));
    const warnings = searched === undefined ? ["Text in closed shadow roots may be missing."] : [];
    return { text: await frame.call("text", [maxLength, root], READ_MS), warnings };
  };
  const readChild = async (child: Frame): Promise<PageText> => {
    const owner = await child.ownerElement();
    const hidden = owner !== undefined && !(await frame.call("isShown", [owner, root], READ_MS));
    return hidden ? { text: "", warnings: [] } : readText(child, maxLength);
  };
  const unread = { text: "", warnings: ["A frame could not be read, so its text is missing."] };
  const inner = frame
    .children()
    .filter(({ isPdfViewer }) => !isPdfViewer)
    .map((child) => readChild(child).catch(dropped("reading a frame's text", unread)));
  const parts = await Promise.all([readOwn(), ...inner]);
  return {
    text: parts
      .map(({ text }) => text)
      .filter((text) => text.trim())
      .join("\n\n"),
    warnings: [...new Set(parts.flatMap(({ warnings }) => warnings))],
  };
}
