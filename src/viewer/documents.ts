// The pages, each one self-contained document. A script is the source text of functions that use only their arguments.
import { hash } from "node:crypto";
import appBody from "./page/app.html" with { type: "text" };
import { appMain } from "./page/app.ts";
import { listHosts } from "./page/hosts.ts";
import { captureInput } from "./page/input.ts";
import liveBody from "./page/live.html" with { type: "text" };
import { liveMain } from "./page/live.ts";
import replayBody from "./page/replay.html" with { type: "text" };
import { replayMain } from "./page/replay.ts";
import { makeScreen } from "./page/screen.ts";
import style from "./page/style.css" with { type: "text" };
import { makeWidgets } from "./page/widgets.ts";

const LIVE_PARTS = { makeWidgets, makeScreen, captureInput, listHosts };
export type LiveParts = typeof LIVE_PARTS;

const ICON = encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><rect width="16" height="16" rx="4" fill="#0d7a6f"/><path d="M3 7h4v4H3zm6 0h4v4H9z" fill="#fff"/></svg>',
);

/** The document up to its data, and the rest. Only its own script may run. */
function shell(body: string, script: string, policy: string): [head: string, tail: string] {
  const allowed = `default-src 'none'; script-src 'sha256-${hash("sha256", script, "base64")}'; style-src 'unsafe-inline'; img-src data:; ${policy}`;
  const head = `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${allowed}">
<title>glovebox</title><link rel="icon" href="data:image/svg+xml,${ICON}"><style>${style}</style></head>
<body>${body}`;
  return [head, `<script>${script}</script></body></html>\n`];
}

export function livePage(): string {
  const parts = Object.entries(LIVE_PARTS).map(([name, part]) => `${name}: ${part}`);
  return shell(liveBody, `(${liveMain})({${parts}})`, "connect-src 'self'").join("");
}

export const replayShell = () => shell(replayBody, `(${replayMain})((${makeWidgets})())`, "");

export const appPage = (): string => shell(appBody, `(${appMain})()`, "frame-src http://127.0.0.1:*").join("");
