// Makes up parts of an app's window in HTML. Each control says what it is in `data-kind`.
import { readFileSync } from "node:fs";
import type { Colour, Random } from "./random.ts";

const WORDS = readFileSync("/usr/share/common-licenses/GPL-3", "utf8").match(/\S+/g) ?? [];
const FONTS = ["DejaVu Sans", "DejaVu Sans", "Liberation Sans", "Nimbus Sans", "DejaVu Sans Mono", "Liberation Serif"];

const css = (colour: Colour, shift = 0) => `rgb(${colour.map((value) => Math.round(value + shift))})`;

/** Takes a size, and returns an icon's markup. All of one panel's icons come from one set. */
export type IconSource = (size: number) => string;

export function panel(random: Random, anyIcon: IconSource): string {
  const { chance, whole, pick } = random;
  const many = (least: number, most: number, make: () => string, between = "") =>
    Array.from({ length: whole(least, most) }, make).join(between);
  const dark = chance(0.3);
  const paper = dark
    ? random.colour(20, 85, 16)
    : chance(0.2)
      ? ([255, 255, 255] as Colour)
      : random.colour(205, 252, 14);
  const away = dark ? 1 : -1;
  const ink = css(dark ? random.colour(170, 255, 20) : random.colour(0, 95, 20));
  const [line, accent] = [css(paper, pick([away, -1]) * whole(22, 110)), css(random.colour(30, 220))];
  const [radius, fontSize, size] = [
    pick([0, 0, 2, 3, 4, 6]),
    whole(11, 16),
    pick([12, 14, 16, 16, 16, 16, 18, 20, 22, 24, 24, 32]),
  ];
  const white = dark ? css(paper, -whole(5, 25)) : pick(["#fff", "#fff", css(paper, 8)]);
  const face = `background:linear-gradient(${css(paper, whole(0, 20))},${css(paper, -whole(0, 22))});border:1px solid ${line};border-radius:${radius}px`;
  const faded = () => (chance(0.15) ? `opacity:${random.between(0.25, 0.55)};` : "");

  const words = (least: number, most: number) => {
    const start = whole(0, WORDS.length - most);
    const text = WORDS.slice(start, start + whole(least, most))
      .join(" ")
      .replace(/[<>&]/g, "");
    return chance(0.6) ? text.charAt(0).toUpperCase() + text.slice(1) : text;
  };
  const short = () =>
    pick([() => words(1, 1), () => words(1, 2), () => `${whole(0, 120)}${pick(["", "", "%", ".0"])}`])();
  const icon = (side = size) =>
    `<span data-kind="icon" style="display:inline-flex;vertical-align:middle;${faded()}">${anyIcon(side)}</span>`;
  const caret = `<svg data-kind="icon" width="10" height="10" viewBox="0 0 10 10"><path d="${pick(['M1 3h8l-4 4z" fill="currentColor', 'M1 3l4 4 4-4" fill="none" stroke-width="1.5" stroke="currentColor'])}"/></svg>`;
  const row = (content: string, gap = whole(4, 12)) =>
    `<div style="display:flex;flex-wrap:wrap;align-items:center;gap:${Math.min(gap, 6)}px ${gap}px;margin:${whole(2, 7)}px 0">${content}</div>`;

  const toolbar = () => {
    const [pad, framed] = [whole(1, 8), pick([0.08, 0.08, 0.08, 1])];
    const wide = pad + pick([0, 0, whole(1, 6)]);
    const tool = () =>
      chance(0.1)
        ? `<span style="height:${size + pad}px;margin:0 3px;border-left:1px ${pick(["solid", "dotted"])} ${line}"></span>`
        : `<span style="display:inline-flex;align-items:center;gap:4px;padding:${pad}px ${wide}px;${chance(framed) ? face : ""}">${icon()}${chance(0.08) ? caret : ""}${chance(0.06) ? short() : ""}</span>`;
    return row(many(4, 18, tool), whole(0, 4));
  };
  const height = fontSize + whole(6, 20);
  const box = `display:inline-flex;align-items:center;gap:5px;box-sizing:border-box;white-space:nowrap;overflow:hidden;height:${height}px;`;
  const button = () => {
    const look = chance(0.25) ? `background:${accent};color:#fff;border-radius:${radius}px` : face;
    return `<span data-kind="button" style="${box}${faded()}padding:0 ${whole(6, 26)}px;${look}">${chance(0.2) ? icon(16) : ""}${words(1, 2)}</span>`;
  };
  const field = () => {
    const [text, style] = [chance(0.45) ? short() : "", `${box}width:${whole(50, 230)}px;padding:0 5px;`];
    if (chance(0.2)) return `<span style="${style}${face};justify-content:space-between">${short()}${caret}</span>`;
    const look = `background:${white};border:${chance(0.1) ? `2px solid ${accent}` : `1px ${pick(["solid", "solid", "inset"])} ${line}`}`;
    return `<span ${text ? "" : 'data-kind="field"'} style="${style}${look};border-radius:${radius}px">${text}</span>`;
  };
  const [native, filled, side] = [chance(0.2), chance(0.5), whole(12, 19)];
  const tick = pick(["M3 8.5l3.5 3.5 6.5-8", "M4 7l3 4 7-9", "M4 6v6l8-8", "M4.5 8l2.5 3 5-6", "M4 4l8 8m0-8l-8 8"]);
  const [tickWidth, dot, back] = [
    random.between(1.5, 3),
    random.between(2.5, 4.5),
    chance(0.6) ? `background:${white}` : face,
  ];
  const choice = (type: string) => {
    const on = chance(0.45);
    const kind = `data-kind="${type}${on ? " checked" : ""}"`;
    const mark =
      type === "radio"
        ? `<circle cx="8" cy="8" r="${dot}" fill="currentColor"/>`
        : `<path d="${tick}" fill="none" stroke="currentColor" stroke-width="${tickWidth}"/>`;
    const look = `${back};border:1px solid ${line};${on && filled ? `background:${accent};border-color:${accent};color:#fff;` : ""}border-radius:${type === "radio" ? side : Math.min(radius, 3)}px`;
    const control = native
      ? `<input ${kind} type="${type}" ${on ? "checked" : ""} style="margin:0;accent-color:${accent}">`
      : `<svg ${kind} width="${side - 2}" height="${side - 2}" viewBox="0 0 16 16" style="flex:none;${look}">${on ? mark : ""}</svg>`;
    return `<span style="display:inline-flex;align-items:center;gap:${whole(3, 9)}px;${faded()}">${control}${words(1, 3)}</span>`;
  };
  const cell = () => `<td style="border:1px solid ${line};height:${height - 4}px">${chance(0.4) ? short() : ""}</td>`;
  const blot = () =>
    `radial-gradient(circle at ${whole(0, 100)}% ${whole(0, 100)}%,${css(random.colour(0, 255))} ${whole(3, 20)}px,transparent ${whole(20, 70)}px)`;
  const parts = [
    toolbar,
    toolbar,
    toolbar,
    () => row(many(1, 4, button)),
    () => many(1, 3, () => row(`${words(1, 2)}${pick(["", ":"])}${field()}${chance(0.3) ? icon(16) : ""}`)),
    () => many(1, 2, () => row(many(1, 3, () => choice("checkbox")))),
    () => row(many(2, 4, () => choice("radio"))),
    () => row(many(3, 9, short), whole(8, 24)),
    () =>
      row(
        many(3, 9, () => `<span>${short()}</span>`),
        whole(8, 24),
      ),
    () =>
      `<div style="font-size:${pick([fontSize, fontSize, whole(9, 30)])}px;font-weight:${pick([400, 400, 700])}">${words(3, 24)}</div>`,
    () => many(1, 4, () => row(`${chance(0.3) ? caret : ""}${icon(pick([16, size]))}${words(1, 3)}`)),
    () =>
      `<table style="width:100%;border-collapse:collapse;background:${white};font:inherit;color:inherit">${`<tr>${many(4, 4, cell)}</tr>`}<tr>${many(4, 4, cell)}</tr></table>`,
    () =>
      row(
        `<input type="range" value="${whole(0, 100)}" style="accent-color:${accent}"><progress value="${random.next()}"></progress>`,
      ),
    () =>
      `<div style="height:${whole(8, 70)}px;${chance(0.5) ? `background:${many(3, 8, blot, ",")}` : `border:1px solid ${line};height:${pick([6, 10, 70])}px`}"></div>`,
  ];
  const style = `background:${css(paper)};color:${ink};font:${pick([400, 400, 400, 700])} ${fontSize}px '${pick(FONTS)}';padding:${whole(1, 8)}px;border-bottom:1px solid ${line};color-scheme:${dark ? "dark" : "light"};overflow:hidden`;
  return `<div style="${style}">${many(2, 4, () => pick(parts)())}</div>`;
}
