/** One line of `glovebox check`. */
export interface Finding {
  name: string;
  /** Only an error keeps the chosen set-up from working. */
  level: "ok" | "optional" | "warning" | "error";
  detail: string;
  fix?: string;
}
