// What a release promises, and whether a later binary keeps it. Each `broken…` function lists the promises that are not kept.

/** Fields whose words programs branch on, so that the word is promised as well as the type. */
const FIXED_WORDS = /^(ok|action|code|cause|observed)$/;

const typeOf = (value) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

/** The type of every field by its path, as in `{ "elements[].id": "number" }`. Several types are joined by `|`. */
export function fieldsOf(result) {
  const types = new Map();
  const visit = (value, path) => {
    const type = FIXED_WORDS.test(path) ? JSON.stringify(value) : typeOf(value);
    if (path) types.set(path, (types.get(path) ?? new Set()).add(type));
    if (Array.isArray(value)) for (const item of value) visit(item, `${path}[]`);
    else if (type === "object")
      for (const [key, inner] of Object.entries(value)) visit(inner, path ? `${path}.${key}` : key);
  };
  visit(result, "");
  return Object.fromEntries([...types].map(([path, all]) => [path, [...all].sort().join("|")]));
}

/** A field that the release gave only as null must be there, with any type. */
export function brokenFields(released, today = {}) {
  return Object.entries(released).flatMap(([path, types]) => {
    if (!(path in today)) return [`${path} is gone`];
    const kept = types === "null" || today[path].split("|").every((type) => types.split("|").includes(type));
    return kept ? [] : [`${path} was ${types}, and is ${today[path]}`];
  });
}

const LOWER_BOUNDS = ["minimum", "exclusiveMinimum", "minItems", "minLength"];
const UPPER_BOUNDS = ["maximum", "exclusiveMaximum", "maxItems", "maxLength"];

/** Whether a JSON Schema still takes all that the released one took, with the same defaults. */
export function brokenSchema(released, today, path) {
  if (!today) return [`${path} is gone`];
  const changed = (key) => `${path}: ${key} was ${JSON.stringify(released[key])}, and is ${JSON.stringify(today[key])}`;
  const types = [today.type ?? []].flat().flatMap((type) => (type === "number" ? [type, "integer"] : [type]));
  const narrowed = {
    type: today.type && ![released.type].flat().every((type) => types.includes(type)),
    default: "default" in released && !Bun.deepEquals(released.default, today.default),
    enum: today.enum && !released.enum?.every((word) => today.enum.includes(word)),
    required: today.required?.some((name) => !released.required?.includes(name)),
    pattern: today.pattern && today.pattern !== released.pattern,
    ...Object.fromEntries(LOWER_BOUNDS.map((key) => [key, today[key] > (released[key] ?? -Infinity)])),
    ...Object.fromEntries(UPPER_BOUNDS.map((key) => [key, today[key] < (released[key] ?? Infinity)])),
  };
  return [
    ...Object.keys(narrowed)
      .filter((key) => narrowed[key])
      .map(changed),
    ...(released.items && today.items ? brokenSchema(released.items, today.items, `${path}[]`) : []),
    ...Object.entries(released.properties ?? {}).flatMap(([name, schema]) =>
      brokenSchema(schema, today.properties?.[name], `${path}.${name}`),
    ),
  ];
}

/** The same for a command: its flags as a schema, and the order of the arguments that are given bare. */
export function brokenCommand(released, today, name) {
  if (!today) return [`${name} is gone`];
  const moved = released.bare.some((argument, index) => today.bare[index] !== argument);
  return [...brokenSchema(released, today, name), ...(moved ? [`${name} took ${released.bare.join(" ")}`] : [])];
}
