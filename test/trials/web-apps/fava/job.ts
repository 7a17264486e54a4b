import { join } from "node:path";
import { click, fill, open, refused, see } from "../../jobs/steps.ts";

export const steps = ({ url }) => [
  open(url),
  click("Journal"),
  click("+"),
  fill("Date", "2026-02-03"),
  fill("Payee", "Market"),
  fill("Narration", "Fruit & bread"),
  fill("Account", "Expenses:Food", { nth: 1 }),
  fill("Amount", "42.50 EUR", { nth: 1 }),
  fill("Account", "Assets:Cash", { nth: 2 }),
  click("Save"),
  see("Fruit & bread"),

  click("+"),
  click("Note"),
  fill("Account", "Assets:Bank"),
  fill("Comment", "New card ordered"),
  click("Save"),
  see("New card ordered"),

  click("2026-01-09", { within: "Acme" }),
  click("Delete"),
  refused(click("2026-01-12", { within: "Acme" }), "not-found"),

  click("Query", { nth: 2 }),
  fill("enter a BQL query", "SELECT sum(position) WHERE account ~ 'Expenses'"),
  click("Submit"),
  see("176.50"),
];

/** The ledger's entries after its accounts, without the spaces that align them. */
export async function witness({ folder }) {
  const entries = (await Bun.file(join(folder, "household.beancount")).text()).trim().split(/\n\n+/);
  return entries.slice(2).map((entry) => entry.replace(/\s+/g, " "));
}

export const expected = [
  '2026-01-05 * "Globex" "January pay" Assets:Bank 2000.00 EUR Income:Salary',
  '2026-01-12 * "Acme Europe" "Drill" Expenses:Tools 120.00 EUR Assets:Bank',
  '2026-01-20 * "Bistro" "Lunch" Expenses:Food:Restaurant 14.00 EUR Assets:Bank',
  '2026-02-03 * "Market" "Fruit & bread" Expenses:Food 42.50 EUR Assets:Cash',
  '2026-02-03 note Assets:Bank "New card ordered"',
];
