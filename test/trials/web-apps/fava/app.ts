import { join } from "node:path";
import { pythonEnvironment } from "../../../support/outside.ts";

/** One payee's name begins another's, and so does one account's. */
const LEDGER = `option "title" "Household"
option "operating_currency" "EUR"

2026-01-01 open Assets:Bank
2026-01-01 open Assets:Cash
2026-01-01 open Expenses:Food
2026-01-01 open Expenses:Food:Restaurant
2026-01-01 open Expenses:Tools
2026-01-01 open Income:Salary

2026-01-05 * "Globex" "January pay"
  Assets:Bank  2000.00 EUR
  Income:Salary

2026-01-09 * "Acme" "Hammer"
  Expenses:Tools  20.00 EUR
  Assets:Bank

2026-01-12 * "Acme Europe" "Drill"
  Expenses:Tools  120.00 EUR
  Assets:Bank

2026-01-20 * "Bistro" "Lunch"
  Expenses:Food:Restaurant  14.00 EUR
  Assets:Bank
`;

export async function fava({ port, folder }) {
  const python = pythonEnvironment(["fava==1.30.16"]);
  const ledger = join(folder, "household.beancount");
  const reset = () => Bun.write(ledger, LEDGER);
  await reset();
  return {
    command: [python, "-m", "fava.cli", "--host", "127.0.0.1", "--port", String(port), ledger],
    path: "/",
    reset,
  };
}
