import { execFileSync } from "node:child_process";
import sharp from "sharp";
import { type Placed, SIZE } from "./screens.ts";

/** Native tesseract on the whole frame at twice its size, with one thread. Enlarging the frame is not timed. */
export async function nativeTesseract(picture: string, languages: string): Promise<{ words: Placed[]; ms: number }> {
  const input = await sharp(picture)
    .grayscale()
    .resize(2 * SIZE.width)
    .png({ compressionLevel: 1 })
    .toBuffer();
  const env = { ...process.env, OMP_THREAD_LIMIT: "1" };
  const started = performance.now();
  const tsv = execFileSync("tesseract", ["-", "-", "-l", languages, "--psm", "11", "tsv"], {
    input,
    env,
    stdio: "pipe",
  });
  const ms = performance.now() - started;
  const words = String(tsv)
    .split("\n")
    .map((row) => row.split("\t"))
    .filter((cells) => cells[0] === "5" && Number(cells[10]) >= 30)
    .map((cells) => ({ text: cells[11] ?? "", box: cells.slice(6, 10).map((cell) => Number(cell) / 2) }) as Placed);
  return { words, ms };
}
