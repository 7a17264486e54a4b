import { expect } from "bun:test";
import sharp from "sharp";
import { BINARY, PATH, run } from "./glovebox.ts";

export async function setSecret(home, name, value, ...flags) {
  const result = await run([BINARY, "secret", "set", name, ...flags], home.env, { input: `${value}\n` });
  expect(result).toMatchObject({ code: 0 });
  return result;
}

/** The text in a picture, by Debian's tesseract. */
export async function readPicture(bytes) {
  const { width } = await sharp(bytes).metadata();
  const input = await sharp(bytes)
    .resize(Math.round(width * 1.5))
    .greyscale()
    .png()
    .toBuffer();
  const { code, stdout } = await run(
    ["tesseract", "-", "-", "--psm", "11"],
    { PATH, OMP_THREAD_LIMIT: "1" },
    { input },
  );
  expect(code).toBe(0);
  return stdout;
}

/** The pieces of six characters of a secret, or of its usual encodings, that a text holds. */
export function leaks(text, value) {
  const bytes = Buffer.from(value);
  const forms = [value, encodeURIComponent(value), bytes.toString("base64"), bytes.toString("hex")];
  const pieces = forms.flatMap((form, kind) => {
    const length = kind === 3 ? 12 : 6;
    return Array.from({ length: form.length - length + 1 }, (_, at) => form.slice(at, at + length));
  });
  return pieces.filter((piece) => text.toLowerCase().includes(piece.toLowerCase()));
}
