import { readSync } from "node:fs";
import { Link } from "../../protocol/link.ts";
import type { ReaderApi } from "../questions.ts";
import { asRefusal, openLocated } from "../root.ts";
import { type Note, Refusal } from "../wording.ts";
import { COUNTS } from "./counts.ts";
import { Pattern } from "./pattern.ts";
import { blocksOf } from "./text.ts";

const CHUNK_BYTES = 32 * 1024;

/** Reads what the file held when it was opened, so that a growing log stays within the size limit. */
function* chunksOf(fd: number, size: number): Generator<Buffer> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  for (let at = 0; at < size; ) {
    const length = readSync(fd, buffer, 0, Math.min(CHUNK_BYTES, size - at), at);
    if (length === 0) throw new Refusal("replaced");
    yield buffer.subarray(0, length);
    at += length;
  }
}

/** Answers the server on the standard streams until they close. */
export async function runReader(): Promise<void> {
  await new Link(process.stdin, process.stdout).serve<ReaderApi>({
    compile: ({ pattern }) => ({ fault: Pattern.faultOf(pattern) }),
    read({ question, asked, path, maxBytes }) {
      try {
        using file = openLocated(path);
        if (file.size > maxBytes) throw new Refusal("too-large", maxBytes);
        const notes = new Set<Note>();
        const blocks = blocksOf(chunksOf(file.fd, file.size), notes, question === "lines");
        // The types cannot tie `asked` to `question` across the link.
        const found = COUNTS[question](asked as never, blocks, notes);
        return { found, notes: [...notes] };
      } catch (cause) {
        const { reason, number } = asRefusal(cause);
        return { reason, number };
      }
    },
  }).closed;
}
