import { Database } from "bun:sqlite";
import { join } from "node:path";
import { click, fill, open, see, step } from "../../jobs/steps.ts";
import { PASSWORD } from "./app.ts";

const REPORT = "Steps:\n\n- open an order\n- press Save";

export const steps = ({ url, folder }) => [
  open(url),
  fill("Username or Email Address", "ana"),
  fill("Password", PASSWORD, { submit: true }),

  click("New Repository"),
  fill("Repository Name", "shop"),
  fill("Make repository private", "true"),
  fill("Description", "Orders & stock"),
  fill("Issue Labels", "Default"),
  fill("Initialize Repository", "false"),
  fill("Default Branch", "trunk"),
  click("Create Repository"),
  see("Quick Guide"),

  click("Issues", { nth: 2 }),
  click("New Issue"),
  see("Drop files"),
  step("parse_screen", { query: "Drop files", image: false }),
  step("upload_file", ({ elements }) => ({ filepath: join(folder, "trace.txt"), id: elements[0]?.id })),
  see("Remove file"),
  click("Labels"),
  click("bug"),
  // A click elsewhere shuts each menu.
  fill("Title", "Saving an order fails"),
  click("Assignees"),
  click("ana", { nth: 2 }),
  fill("Leave a comment", REPORT),
  click("Create Issue"),

  see("opened"),
  fill("Leave a comment", "Mended."),
  click("Close with Comment"),
  see("closed this issue"),
];

export function witness({ folder }) {
  using database = new Database(join(folder, "gitea.db"), { readonly: true });
  const rows = (sql) => database.query(sql).values();
  return {
    repositories: rows("select name, description, is_private, default_branch from repository"),
    issues: rows("select name, content, is_closed from issue"),
    labels: rows("select name from issue_label join label on label.id = label_id").flat(),
    assignees: rows("select name from issue_assignees join user on user.id = assignee_id").flat(),
    attachments: rows("select attachment.name from attachment join issue on issue.id = issue_id").flat(),
    comments: rows("select content from comment where type = 0").flat(),
  };
}

export const expected = {
  repositories: [["shop", "Orders & stock", 1, "trunk"]],
  // A browser sends a form's line breaks as CR LF.
  issues: [["Saving an order fails", REPORT.replaceAll("\n", "\r\n"), 1]],
  labels: ["bug"],
  assignees: ["ana"],
  attachments: ["trace.txt"],
  comments: ["Mended."],
};
