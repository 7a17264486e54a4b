import { join } from "node:path";
import { click, fill, open, see, step } from "../../jobs/steps.ts";

export const steps = ({ url, folder }) => [
  open(url),
  see("Total: 275 EUR"),
  fill("City", "Rome"),
  fill("Traveller", "Žiga Novak", { commit: true }),
  fill("Nights", "3"),
  fill("Approved by a manager", "true"),
  // Streamlit's server drops its answer to an upload if the script starts again just then, for the inputs above.
  see("Approved for 3 nights"),
  step("upload_file", { filepath: [join(folder, "hotel.txt"), join(folder, "taxi.txt")] }),
  see("with 2 receipts"),

  // The data editor is a canvas, whose cells are read from pixels. Return opens the selected cell's field.
  click("35"),
  step("press_keys", { keys: "Return", observe: "changes" }),
  step("type_text", { text: "48\n" }),
  see("Total: 288 EUR"),

  click("Send report"),
  see("The report was sent"),
  // As the last input, this reaches the app only because of `commit`.
  fill("Comment", "Thank you", { commit: true }),
  see("The comment was noted"),
];

export async function witness({ folder }) {
  const read = (name) => Bun.file(join(folder, name)).json();
  return { sent: await read("sent.json"), comment: (await read("state.json")).comment };
}

export const expected = {
  sent: {
    city: "Rome",
    traveller: "Žiga Novak",
    nights: 3,
    approved: true,
    receipts: { "hotel.txt": "Hotel, 240 EUR", "taxi.txt": "Taxi, 48 EUR" },
    costs: [
      { Item: "Hotel", Amount: 240 },
      { Item: "Taxi", Amount: 48 },
    ],
  },
  comment: "Thank you",
};
