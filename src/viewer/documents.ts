// The pages, each as one self-contained document.
import { hash } from "node:crypto";
import deskStyle from "./desk/desk.css" with { type: "text" };
import appBody from "./page/app.html" with { type: "text" };
import liveBody from "./page/live.html" with { type: "text" };
import replayBody from "./page/replay.html" with { type: "text" };
import style from "./page/style.css" with { type: "text" };
import { VIEWER_SCRIPTS } from "./page-scripts.ts";

const ICON = encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><rect width="16" height="16" rx="4" fill="#0d7a6f"/><path d="M3 7h4v4H3zm6 0h4v4H9z" fill="#fff"/></svg>',
);

/** The document up to its data, and the rest. Only its own script may run, and those from `sources`. */
function shell(body: string, script: string, policy: string, sources = ""): [head: string, tail: string] {
  const allowed = `default-src 'none'; script-src 'sha256-${hash("sha256", script, "base64")}'${sources && ` ${sources}`}; style-src 'unsafe-inline'; img-src data:; ${policy}`;
  const head = `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${allowed}">
<title>glovebox</title><link rel="icon" href="data:image/svg+xml,${ICON}"><style>${style}</style></head>
<body>${body}`;
  return [head, `<script>${script}</script></body></html>\n`];
}

export const livePage = (): string =>
  shell(`<style>${deskStyle}</style>${liveBody}`, VIEWER_SCRIPTS.live, "connect-src 'self'", "'self'").join("");

export const replayShell = () => shell(replayBody, VIEWER_SCRIPTS.replay, "");

export const appPage = (): string => shell(appBody, VIEWER_SCRIPTS.app, "frame-src http://127.0.0.1:*").join("");
