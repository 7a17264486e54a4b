// Runs among the page's own scripts, on the result of `browser(action="eval")`.

const MAX_HTML = 2000;

function plain(_key: string, value: unknown): unknown {
  if (value instanceof Node) return value instanceof Element ? value.outerHTML.slice(0, MAX_HTML) : value.textContent;
  if (value instanceof NodeList || value instanceof HTMLCollection || value instanceof Set || value instanceof Map)
    return Array.from<unknown>(value);
  return typeof value === "bigint" || value instanceof Error ? String(value) : value;
}

/** A function is called, and a promise awaited. JSON that is too long is cut, and becomes one string. */
export async function toJson(result: unknown, maxLength: number): Promise<string> {
  const json = JSON.stringify(await (typeof result === "function" ? result() : result), plain) ?? "null";
  return json.length > maxLength ? JSON.stringify(json.slice(0, maxLength)) : json;
}
