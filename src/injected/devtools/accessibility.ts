// Runs axe-core, once the driver has loaded it into this world.
import type Axe from "axe-core";
import { shorten } from "../../base/text.ts";
import { nodeOf } from "./naming.ts";

declare const axe: typeof Axe;

const WCAG_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
/** axe-core holds only a tab's own document to these, but takes any document that it is run in for that. */
const PAGE_RULES = ["aria-hidden-body", "document-title", "html-has-lang", "meta-viewport"];
const MAX_DETAIL = 200;

/** `hasOwn`, since an element whose id is `axe` is a global too. */
export const hasAxe = (): boolean => Object.hasOwn(globalThis, "axe");

/** Only a check that measured something, such as a contrast, says more than its rule does. */
function detailOf({ any, all, none }: Axe.NodeResult): string | undefined {
  const measured = [...any, ...all, ...none].find(({ data }) => data && !data.messageKey);
  return measured && shorten(measured.message, MAX_DETAIL);
}

/** This document's violations of WCAG 2.2 A and AA, each with its first `most` elements. */
export async function runAxe(most: number) {
  const { violations } = await axe.run(document, {
    runOnly: WCAG_AA,
    rules: window === top ? {} : Object.fromEntries(PAGE_RULES.map((id) => [id, { enabled: false }])),
    resultTypes: ["violations"],
    // Each frame is checked by a call of its own, and nothing is fetched.
    iframes: false,
    preload: false,
    elementRef: true,
    selectors: false,
  });
  return violations.map(({ id, impact, help, nodes }) => ({
    rule: id,
    impact: impact ?? "minor",
    help,
    count: nodes.length,
    nodes: nodes
      .slice(0, most)
      .flatMap((node) => (node.element ? { ...nodeOf(node.element), detail: detailOf(node) } : [])),
  }));
}
