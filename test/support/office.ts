// Small LibreOffice documents, in its flat XML formats.

const NAMESPACES = Object.entries({
  office: "office",
  table: "table",
  text: "text",
  style: "style",
  number: "datastyle",
})
  .map(([prefix, name]) => `xmlns:${prefix}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`)
  .join(" ");

const DOLLARS = `<number:currency-style style:name="usd"><number:currency-symbol>$</number:currency-symbol>
  <number:number number:decimal-places="2" number:min-integer-digits="1" number:grouping="true"/></number:currency-style>
  <style:style style:name="dollars" style:family="table-cell" style:data-style-name="usd"/>`;

const document = (kind, body) => `<?xml version="1.0" encoding="UTF-8"?>
<office:document ${NAMESPACES} office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.${kind}">
<office:automatic-styles>${DOLLARS}</office:automatic-styles>
<office:body><office:${kind}>${body}</office:${kind}></office:body></office:document>`;

const paragraph = (text) => `<text:p>${text}</text:p>`;

function cell(value) {
  if (typeof value === "string")
    return `<table:table-cell office:value-type="string">${paragraph(value)}</table:table-cell>`;
  const style = value.dollars ? 'table:style-name="dollars"' : "";
  return `<table:table-cell ${style} office:value-type="float" office:value="${value.dollars ?? value}"/>`;
}

const table = (rows) => `<table:table><table:table-column table:number-columns-repeated="${rows[0].length}"/>
  ${rows.map((row) => `<table:table-row>${row.map(cell).join("")}</table:table-row>`).join("")}</table:table>`;

/** A `.fods` file. A cell is a text, a number, or `{ dollars }`. */
export const spreadsheet = (rows) => document("spreadsheet", table(rows));

/** A `.fodt` file. A block is a paragraph's text, or a table's rows. */
export const textDocument = (blocks) =>
  document("text", blocks.map((block) => (Array.isArray(block) ? table(block) : paragraph(block))).join(""));

export const soffice = (path) => `soffice --norestore --nologo ${path}`;
