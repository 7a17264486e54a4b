// Asks a binary what it offers: tools, resources, commands, settings and HTTP routes.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { INITIALIZE, startHttp } from "../support/front-end.ts";
import { openSocket, startView } from "../support/viewer.ts";
import { DESKTOP_TOOLSETS } from "./calls.ts";

const withoutProse = (schema) =>
  JSON.parse(JSON.stringify(schema, (key, value) => (key === "description" ? undefined : value)));

/** Each tool's input schema, and the names of the tools in each toolset. `default` is what is offered unasked. */
export async function toolsOf(home) {
  const root = join(home.folder, "data");
  mkdirSync(root, { recursive: true });
  const choices = {
    default: {},
    ...Object.fromEntries(DESKTOP_TOOLSETS.split(",").map((name) => [name, { GLOVEBOX_TOOLS: name }])),
    data: { GLOVEBOX_TOOLS: "data", GLOVEBOX_ROOT: root },
  };
  const [schemas, toolsets] = [{}, {}];
  for (const [toolset, env] of Object.entries(choices)) {
    const server = await home.serve(env);
    const { tools } = await server.client.listTools();
    toolsets[toolset] = tools.map(({ name }) => name);
    for (const { name, inputSchema } of tools) schemas[name] = withoutProse(inputSchema);
    await server.close();
  }
  return { schemas, toolsets };
}

/** The media type of each resource, as it is read from a running instance. */
export async function resourcesOf(home) {
  const server = await home.serve({ GLOVEBOX_TOOLS: DESKTOP_TOOLSETS });
  const { instance } = await server.ok("launch_app", { command: "xterm", size: "400x300" });
  const types = {};
  for (const { uri } of (await server.client.listResources()).resources) {
    const [{ mimeType, text, blob }] = (await server.client.readResource({ uri })).contents;
    types[uri] = `${mimeType} as ${blob ? "blob" : text ? "text" : "nothing"}`;
  }
  await server.ok("close_instance", { instance });
  return types;
}

/** The first word of each row, in the sections of `glovebox --help` whose titles match. */
async function listedInHelp(home, titles) {
  const sections = (await home.cli(["--help"])).stdout.split("\n\n").filter((section) => titles.test(section));
  return sections.flatMap((section) => [...section.matchAll(/^ {2}(\S+)/gm)].map(([, name]) => name));
}

/** A command's help as a schema whose properties are its flags and arguments. `bare` lists those that need no flag. */
function parseHelp(help) {
  const bare = [.../^USAGE (.*)/m.exec(help)[1].matchAll(/[<[]([A-Z][\w-]*)[>\]]/g)].filter(([, n]) => n !== "OPTIONS");
  const required = bare.filter(([written]) => written.startsWith("<")).map(([, name]) => name);
  const properties = {};
  for (const [, short, name, hint, note] of help.matchAll(
    /^ +(?:(-\w), )?(--[\w-]+|[A-Z]+)(?:=<(.*?)>)?(?: +(.*))?$/gm,
  )) {
    const flag = {
      type: hint === undefined && name.startsWith("-") ? "boolean" : "string",
      enum: hint?.includes("|") ? hint.split("|") : undefined,
      default: /Default: ([^\s)]+)\)? *$/.exec(note ?? "")?.[1],
    };
    for (const spelling of short ? [name, short] : [name]) properties[spelling] = flag;
    if (/\bRequired\b/.test(note ?? "")) required.push(name);
  }
  return JSON.parse(
    JSON.stringify({ bare: bare.map(([, name]) => name), required: [...new Set(required)], properties }),
  );
}

export async function commandsOf(home) {
  const commands = {};
  for (const name of await listedInHelp(home, /^(Commands|Tools)/))
    commands[name] = parseHelp((await home.cli([name, "--help"])).stdout);
  return commands;
}

/** A value that no setting with a rule takes. */
export const BAD_VALUE = "?";
export const variableOf = (setting) => `GLOVEBOX_${setting.replaceAll("-", "_").toUpperCase()}`;

/** Values to try for the settings whose refusal lists none. Any other takes any text. */
const EXAMPLES = {
  "host-display": [":59999", "localhost:59999.0"],
  "tess-lang": ["eng", "slv+eng"],
  allow: ["example.com,*.example.com", "localhost:8080", "*"],
  "container-base": ["debian:bookworm-slim"],
  "container-image": ["localhost/glovebox:1"],
  "pass-env": ["EDITOR,PAGER"],
  tools: ["desktop,workspace", "wait_ms"],
};

/** For each setting, whether it refuses a bad value, and the values that it says it takes: choices, or a range's ends. */
export async function settingsOf(home) {
  const settings = {};
  for (const flag of await listedInHelp(home, /^Settings/)) {
    const name = flag.slice(2);
    const { fix = "" } = JSON.parse((await home.cli(["wait-ms", "0", "--json", `${flag}=${BAD_VALUE}`])).stdout);
    const values =
      /one of (.*)\.$/.exec(fix)?.[1].split(", ") ??
      /from (\S+) to (\S+)\.$/.exec(fix)?.slice(1) ??
      fix.match(/\w+\/\w+/g)?.flatMap((pair) => pair.split("/"));
    settings[name] = { checked: fix.includes(variableOf(name)), values: EXAMPLES[name] ?? values ?? [] };
  }
  return settings;
}

/** The status and media type with which each route answers. */
export async function routesOf(home) {
  const routes = {};
  const ask = async (name, url, options) => {
    const response = await fetch(url, options);
    routes[name] = `${response.status} ${response.headers.get("content-type")?.split(";")[0] ?? ""}`.trim();
    await response.body?.cancel();
    return response;
  };
  const http = await startHttp({ ...home.env, GLOVEBOX_TOKEN: "a-token-that-is-long-enough-to-pass" });
  const view = await startView(home.env, ["--no-open"]);
  try {
    const anonymous = { "content-type": "application/json", accept: "application/json, text/event-stream" };
    const headers = { ...anonymous, authorization: `Bearer ${http.token}` };
    const post = { method: "POST", body: JSON.stringify({ jsonrpc: "2.0", ...INITIALIZE }) };
    await ask("mcp: GET /healthz", new URL("/healthz", http.url));
    await ask("mcp: POST /mcp with no token", http.url, { ...post, headers: anonymous });
    await ask("mcp: POST /mcp/", `${http.url}/`, { ...post, headers });
    const opened = await ask("mcp: POST /mcp", http.url, { ...post, headers });
    const session = { ...headers, "mcp-session-id": opened.headers.get("mcp-session-id") };
    await ask("mcp: GET /mcp", http.url, { headers: session });
    await ask("mcp: DELETE /mcp", http.url, { method: "DELETE", headers: session });
    await ask("mcp: POST /mcp in an ended session", http.url, { ...post, headers: session });
    await ask("view: GET /TOKEN/", view.url);
    await ask("view: GET / with no token", new URL("/", view.url));
    (await openSocket(view.url)).close();
    routes["view: WebSocket /TOKEN/socket"] = "101";
  } finally {
    await Promise.all([http.close(), view.stop()]);
  }
  return routes;
}
