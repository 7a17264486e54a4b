import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { eventually } from "../../support/glovebox.ts";
import { click, fill, launch, see, step } from "../jobs/steps.ts";

export const packages = ["keepassxc"];

const cli = (folder, command, ...flags) =>
  execFileSync("keepassxc-cli", [command, "-q", ...flags, join(folder, "vault.kdbx")], {
    input: "open sesame\nopen sesame\n",
    env: { PATH: process.env.PATH, HOME: folder, TZ: "UTC" },
    encoding: "utf8",
    stdio: "pipe",
  });

export const seed = ({ folder }) => cli(folder, "db-create", "--set-password");

/** A password cannot be read back. */
const fillSecret = (label, value, more) => step("fill", { label, value, ...more }, { verified: null });

export const steps = ({ folder }) => [
  launch(`env TZ=UTC keepassxc ${folder}/vault.kdbx`),
  see("Unlock KeePassXC Database"),
  fillSecret("Password field", "open sesame", { submit: true }),
  see("0 Entries"),
  click("Entries > New Entry"),
  fill("Title", "Bank"),
  fill("Username", "ana"),
  fillSecret("Password", "s3cret!"),
  fill("URL", "https://bank.example"),
  fill("Toggle expiration", "true"),
  fill("Expiration field", "2031-03-04T14:30"),
  click("OK"),
  see("1 Entry"),
];

/** KeePassXC saves after each change. */
export async function witness({ folder }) {
  const saved = () => /<Entry>.*<\/Entry>/s.exec(cli(folder, "export"))?.[0];
  const entry = await eventually(saved, "the entry is saved");
  const field = (key) => new RegExp(`<Key>${key}</Key>\\s*<Value[^>]*>([^<]*)`).exec(entry)?.[1];
  return [...["Title", "UserName", "Password", "URL"].map(field), /<ExpiryTime>([^<]*)/.exec(entry)?.[1]];
}

export const expected = ["Bank", "ana", "s3cret!", "https://bank.example", "2031-03-04T14:30:00Z"];
