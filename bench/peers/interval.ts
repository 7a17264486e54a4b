import { chance } from "../../test/faults/chance.ts";
import { median } from "../measure.ts";

const RESAMPLES = 1000;

/** The 95% interval of one list's median over another's, by the bootstrap's percentiles. */
export function ratioInterval(above, below) {
  const { pick } = chance("interval");
  const resampled = (values) => median(values.map(() => pick(values)));
  const ratios = Array.from({ length: RESAMPLES }, () => resampled(above) / resampled(below)).sort((a, b) => a - b);
  return [ratios[RESAMPLES * 0.025], ratios[RESAMPLES * 0.975 - 1]];
}
