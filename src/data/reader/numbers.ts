// Reads a column of numbers as people write them, and never guesses what a mark means.
import type { Decimal } from "../questions.ts";
import { Refusal } from "../wording.ts";

const LONGEST_NUMBER = 40;
const WHOLE = /^-?\d+$/;

const notation = (decimal: string, thousands: string) =>
  new RegExp(
    `^[+-]?(?:(?:\\d+|[1-9]\\d{0,2}(?:[${thousands} ']\\d{2,3})*[${thousands} ']\\d{3})(?:[${decimal}]\\d*)?|[${decimal}]\\d+)(?:e[+-]?\\d\\d?)?$`,
    "i",
  );
const [POINT, COMMA] = [notation(".", ","), notation(",", ".")];

/** Drops a currency or percent sign, and spells minus and spaces one way. */
function bare(cell: string): string {
  return cell
    .replace(/[\uff01-\uff5e]/g, (fullWidth) => fullWidth.normalize("NFKC"))
    .replace(/^'|^="(.*)"$/, "$1")
    .replace(/(?<!\d\s*)\p{Sc}\s*|\s*[\p{Sc}%](?!\s*\d)/gu, "")
    .replace(/^\((.*)\)$|^([^-]*)-$/, "-$1$2")
    .replace(/^[\u2212\u2013]/, "-")
    .replace(/\s/g, " ")
    .replaceAll("\u2019", "'");
}

/** A cell's value where a point starts the decimals, and where a comma does. NaN where it cannot be read that way. */
export function readingsOf(cell: string): [point: number, comma: number] {
  if (cell.length > LONGEST_NUMBER) return [Number.NaN, Number.NaN];
  if (WHOLE.test(cell)) return [Number(cell), Number(cell)];
  const text = POINT.test(cell) ? cell : bare(cell);
  return [
    POINT.test(text) ? Number(text.replace(/[, ']/g, "")) : Number.NaN,
    COMMA.test(text) ? Number(text.replace(/[. ']/g, "").replace(",", ".")) : Number.NaN,
  ];
}

export class NumberColumn {
  hasOtherCells = false;
  private values = new Float64Array(4096);
  private length = 0;
  /** The values, such as 1,234, that the rest of the column has to decide: index and comma reading by turns. */
  private readonly undecided: number[] = [];
  private unclear: { row: number; hasComma: boolean } | undefined;

  constructor(
    private decimal: Decimal | undefined,
    private readonly delimiter: string,
  ) {}

  /** A row that is not chosen still shows how the column is written. */
  add(cell: string, row: number, chosen: boolean): void {
    const [point, comma] = readingsOf(cell);
    const shown = Number.isNaN(comma) ? "point" : Number.isNaN(point) ? "comma" : undefined;
    if (Number.isNaN(point) && Number.isNaN(comma)) {
      // Over all rows: told of the chosen ones alone, it would describe a group that is too small to count.
      this.hasOtherCells ||= cell !== "";
      return;
    }
    this.decimal ??= shown;
    if (shown && shown !== this.decimal) throw new Refusal("mixed-decimals", row);
    if (!this.decimal && point !== comma) {
      if (!this.unclear?.hasComma) this.unclear = { row, hasComma: cell.includes(",") };
      if (chosen) this.undecided.push(this.length, comma);
    }
    if (!chosen) return;
    if (this.length === this.values.length) {
      this.values = new Float64Array(this.values.buffer.transfer(this.values.byteLength * 2));
    }
    this.values[this.length++] = this.decimal === "comma" ? comma : point;
  }

  finish(): Float64Array {
    // Where commas part the cells, a point starts the decimals.
    if (!this.decimal && this.unclear && (this.unclear.hasComma || this.delimiter[0] !== ",")) {
      throw new Refusal("unclear-decimal", this.unclear.row);
    }
    if (this.decimal === "comma") {
      for (let at = 0; at < this.undecided.length; at += 2) {
        this.values[this.undecided[at] ?? 0] = this.undecided[at + 1] ?? 0;
      }
    }
    return this.values.subarray(0, this.length);
  }
}
