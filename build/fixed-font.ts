// Writes src/vision/text/fixed-font.json from X11's public-domain font. Needs Debian's xfonts-base and pcf2bdf.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

const folder = process.argv[2] ?? "/usr/share/fonts/X11/misc";
/** Latin only: Greek and Cyrillic letters share their shapes with Latin ones. */
const WANTED = /[!-~¡-¬®-ſ–—‘’“”•…€←↑→↓✓]/;

/** Each glyph is its character and 13 rows, a row being the character whose code is 48 plus its six bits. */
function glyphs(file: string): string {
  const bdf = execFileSync("pcf2bdf", [join(folder, file)], { encoding: "latin1", maxBuffer: 2 ** 24 });
  return [...bdf.matchAll(/ENCODING (\d+)\n.*?BBX 6 13 0 -2\nBITMAP\n(.*?)\nENDCHAR/gs)]
    .map(([, code, rows]) => [String.fromCodePoint(Number(code)), rows.split("\n")] as const)
    .filter(([character]) => WANTED.test(character))
    .map(([character, rows]) => character + String.fromCharCode(...rows.map((row) => 48 + (parseInt(row, 16) >> 2))))
    .join("");
}

const font = { regular: glyphs("6x13.pcf.gz"), bold: glyphs("6x13B.pcf.gz") };
writeFileSync(join(import.meta.dirname, "../src/vision/text/fixed-font.json"), `${JSON.stringify(font, null, 2)}\n`);
