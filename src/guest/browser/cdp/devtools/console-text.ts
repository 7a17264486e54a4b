// A console call's text, from the previews that come with its event. Asking for more would run the page's getters.
import type { Protocol } from "devtools-protocol";

type Value = Protocol.Runtime.RemoteObject;
type Preview = Protocol.Runtime.ObjectPreview;

const withoutStack = (description: string) => description.split("\n    at ")[0] ?? "";

function previewText({ type, subtype, description = "", properties, entries, overflow }: Preview): string {
  if (type === "string") return JSON.stringify(description);
  if (type !== "object" || /^(null|node|regexp|date|error)$/.test(subtype ?? "")) return withoutStack(description);
  const isList = subtype === "array" || subtype === "typedarray";
  const parts =
    entries?.map(({ key, value }) => `${key ? `${previewText(key)} => ` : ""}${previewText(value)}`) ??
    properties.map(({ name, type: kind, value, valuePreview }) => {
      const plain = kind === "string" ? JSON.stringify(value) : withoutStack(value || kind);
      return `${isList && /^\d+$/.test(name) ? "" : `${name}: `}${valuePreview ? previewText(valuePreview) : plain}`;
    });
  const inner = [...parts, ...(overflow ? ["…"] : [])].join(", ");
  return isList ? `[${inner}]` : `${description === "Object" ? "" : `${description} `}{${inner}}`;
}

export function valueText({ type, value, description, preview }: Value): string {
  if (type === "string") return value;
  return preview ? previewText(preview) : withoutStack(description ?? String(value));
}

/** Fills in `%s` and its like, as a console does. `%c` takes a style, which is left out. */
export function consoleText([first, ...rest]: Value[]): string {
  if (!first) return "";
  const fill = (specifier: string) => {
    if (specifier === "%%") return "%";
    const value = rest.shift();
    return !value ? specifier : specifier === "%c" ? "" : valueText(value);
  };
  const head = first.type === "string" && rest.length ? first.value.replace(/%[%csdifoO]/g, fill) : valueText(first);
  return [head, ...rest.map(valueText)].join(" ");
}
