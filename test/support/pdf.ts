import { inflateSync } from "node:zlib";

/** A PDF with one line of text on each page. */
export function pdfOf(lines) {
  const pages = lines.flatMap((line, at) => {
    const drawing = `BT /F1 18 Tf 72 700 Td (${line}) Tj ET`;
    return [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents ${5 + 2 * at} 0 R/Resources<</Font<</F1 3 0 R>>>>>>`,
      `<</Length ${drawing.length}>>\nstream\n${drawing}\nendstream`,
    ];
  });
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Kids[${lines.map((_, at) => `${4 + 2 * at} 0 R`).join(" ")}]/Count ${lines.length}>>`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ...pages,
  ];
  const body = objects.map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`).join("");
  return `%PDF-1.4\n${body}trailer<</Root 1 0 R>>\n%%EOF`;
}

/** The width and height of a PDF's first page, which may lie in a compressed stream of objects. */
export function pageSizeOf(bytes) {
  const text = bytes.toString("latin1");
  const streams = [...text.matchAll(/\/ObjStm.*?stream\r?\n(.*?)endstream/gs)];
  const objects = streams.map(([, data]) => inflateSync(Buffer.from(data, "latin1")).toString("latin1"));
  return /MediaBox \[ ?0 0 ([\d.]+) ([\d.]+)/
    .exec([text, ...objects].join())
    ?.slice(1)
    .map(Number);
}
