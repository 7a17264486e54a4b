export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export async function timed(work) {
  const begun = performance.now();
  await work();
  return performance.now() - begun;
}

/** Runs the contenders in turn. Each returns its time, and the result is each one's median. */
export async function inTurn(rounds, contenders) {
  const times = contenders.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [at, contender] of contenders.entries()) times[at].push(await contender(round));
  }
  return times.map(median);
}

export function check(holds, what) {
  if (!holds) throw new Error(`The benchmark's check failed: ${what}`);
}
