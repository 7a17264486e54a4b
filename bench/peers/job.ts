// A whole job in Django's admin, as an agent would do it: it looks at each page once, and then acts on what it saw.
import { Database } from "bun:sqlite";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer";
import { check } from "../measure.ts";

const LOGIN = { Username: "admin", Password: "trial-password" };
const DONE = "was added successfully";
let customers = 0;

/** Logs in, adds a customer, and reads that it was added. The app's database is the witness. */
export async function addCustomer({ driver, stage }, measure, { url, folder }) {
  const customer = { Name: `Customer ${++customers}`, Email: "info@novak.example", Tier: "Pro", Since: "2026-03-31" };
  const controlIn = (text, label) => ({ label, handle: new RegExp(driver.pattern(label), "i").exec(text)?.[1] });
  /** Fills fields and clicks, and resolves to the look at the page that follows. */
  const submit = (text, values, button, needsText = false) => {
    const fields = Object.entries(values).map(([label, value]) => {
      return { ...controlIn(text, `${label}:`), kind: label === "Tier" ? "select" : "text", value };
    });
    return driver.submit(fields, controlIn(text, button), needsText);
  };
  stage.exchanged.length = 0;
  const reply = await measure(async () => {
    const login = await driver.visit(url);
    const home = await submit(login.text, LOGIN, "Log in");
    const form = await submit(home.text.slice(home.text.indexOf("Customers")), {}, "Add");
    return submit(form.text, customer, "Save", true);
  });
  using database = new Database(join(folder, "shop.sqlite3"));
  const added = database.query("select email, tier, since from shop_customer where name = ?").all(customer.Name);
  check(
    Bun.deepEquals(added, [{ email: customer.Email, tier: "pro", since: customer.Since }]),
    "the customer is added",
  );
  // So that every round logs in, and sees the same pages.
  database.run("delete from django_session; delete from django_admin_log");
  database.run("delete from shop_customer where name = ?", [customer.Name]);
  return { missed: !reply.text.includes(DONE), tokens: countTokens(stage.exchanged.join("\n")) };
}
