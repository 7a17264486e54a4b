import { Database } from "bun:sqlite";
import { join } from "node:path";
import { click, fill, open, refused, see } from "../../jobs/steps.ts";

const NOTES = "Pays by transfer.\n\n  Ask for Žiga.";

export const steps = ({ url }) => [
  open(url),
  fill("Username", "admin"),
  fill("Password", "trial-password"),
  click("Log in"),

  click("Add", { within: "Customers" }),
  fill("Name", "Novak & Sons"),
  fill("Email", "info@novak.example"),
  fill("Tier", "Pro"),
  fill("Since", "2026-03-31"),
  fill("Active", "false"),
  fill("Tags", JSON.stringify(["Export", "Wholesale"])),
  fill("Notes", NOTES),
  click("Save"),
  see("was added successfully"),

  // The customer is a select2 that asks the server, and the lines are an inline table.
  click("Add", { within: "Orders" }),
  fill("Customer", "Novak & Sons"),
  fill("Due", "2026-04-30"),
  fill("Product", "Bolt M6"),
  fill("Quantity", "200"),
  click("Add another Line"),
  fill("Product", "Washer", { nth: 2 }),
  fill("Quantity", "50", { nth: 2 }),
  click("Save"),
  see("Order 127"),

  // One order is edited in its row, and one on its own page. Each number begins another.
  fill("Status", "Paid", { within: "Order 125" }),
  click("Save"),
  see("1 order was changed successfully"),
  click("Order 12"),
  fill("Due", "2026-02-01"),
  click("Save"),
  see("“Order 12” was changed successfully"),

  click("Customers"),
  fill("Search", "Acme", { submit: true }),
  see("2 results"),
  fill(SELECT_ACME, "true"),
  fill("Action", "Delete selected customers"),
  click("Go"),
  click("Yes, I’m sure"),
  see("Successfully deleted 1 customer"),
  // Acme Europe is still listed, and must not stand in for Acme.
  refused(fill(SELECT_ACME, "true"), "not-found"),
  refused(click("Acme", { within: "page" }), "not-found"),
];

const SELECT_ACME = "Select this object for an action - Acme";

export function witness({ folder }) {
  using database = new Database(join(folder, "shop.sqlite3"), { readonly: true });
  const rows = (sql) => database.query(sql).values();
  return {
    customers: rows("select name from shop_customer order by id").flat(),
    added: rows("select email, tier, since, active, notes from shop_customer where id > 5"),
    tags: rows("select customer_id, name from shop_customer_tags join shop_tag t on t.id = tag_id order by name"),
    orders: rows("select id, customer_id, due, status from shop_order order by id"),
    lines: rows(
      "select order_id, name, quantity from shop_line join shop_product p on p.id = product_id order by name",
    ),
  };
}

export const expected = {
  customers: ["Acme Europe", "Globex", "Initech", "Umbrella", "Novak & Sons"],
  // A browser sends a form's line breaks as CR LF.
  added: [["info@novak.example", "pro", "2026-03-31", 0, NOTES.replaceAll("\n", "\r\n")]],
  tags: [
    [6, "Export"],
    [6, "Wholesale"],
  ],
  orders: [
    [12, 3, "2026-02-01", "open"],
    [125, 3, "2026-01-15", "paid"],
    [126, 3, "2026-01-15", "open"],
    [127, 6, "2026-04-30", "open"],
  ],
  lines: [
    [127, "Bolt M6", 200],
    [127, "Washer", 50],
  ],
};
