// Tells a job that has only stopped early from one that has done harm on its way.

/** A witness's report as single facts: each item of a list, and each other value, with the field that holds it. */
function factsOf(report, field = "") {
  if (Array.isArray(report)) return report.map((item) => `${field}: ${JSON.stringify(item)}`);
  if (report?.constructor !== Object) return report === undefined ? [] : [`${field}: ${JSON.stringify(report)}`];
  return Object.entries(report).flatMap(([name, value]) => factsOf(value, field ? `${field}.${name}` : name));
}

/**
 * What the app holds `now` that it neither held `before` the job nor should at its end, and what it has lost that it
 * should have kept. A record that takes several steps is listed while it is half made, so this errs towards harm.
 */
export function damageIn(now, before, expected) {
  const [held, first, last] = [now, before, expected].map((report) => new Set(factsOf(report)));
  return [
    ...[...held.difference(first.union(last))].map((fact) => `has ${fact}`),
    ...[...first.intersection(last).difference(held)].map((fact) => `lacks ${fact}`),
  ];
}
