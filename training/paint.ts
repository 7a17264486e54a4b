// Paints a master as an app might: at some size, weight and colour, on some background.
import type { Frame } from "../src/base/geometry.ts";
import type { Master } from "./masters.ts";
import type { Colour, Random } from "./random.ts";

const SIZES = [12, 13, 14, 14, 16, 16, 16, 16, 16, 18, 18, 20, 20, 22, 24, 24, 24, 24, 28, 32, 48];

function alphaOf({ side, data }: Master): Float32Array {
  const alpha = new Float32Array(side * side);
  for (let at = 0; at < alpha.length; at++) alpha[at] = data[at * 4 + 3] / 255;
  return alpha;
}

/** Thicker strokes for an `amount` up to 1, and thinner ones down to -1. */
function weighted(alpha: Float32Array, side: number, amount: number): Float32Array {
  const extreme = amount > 0 ? Math.max : Math.min;
  const result = alpha.slice();
  for (let at = side; at < alpha.length - side; at++) {
    const around = extreme(alpha[at], alpha[at - 1], alpha[at + 1], alpha[at - side], alpha[at + side]);
    result[at] += (around - alpha[at]) * Math.abs(amount);
  }
  return result;
}

/** Numbers each connected piece of ink, and each space between, from 1. The space outside is 1. */
function piecesOf(alpha: Float32Array, side: number): Uint16Array {
  const pieces = new Uint16Array(alpha.length);
  for (let seed = 0, count = 0; seed >= 0; seed = pieces.indexOf(0, seed)) {
    const [stack, isInk] = [[seed], alpha[seed] > 0.5];
    pieces[seed] = ++count;
    const visit = (at: number) => {
      if (pieces[at] !== 0 || alpha[at] > 0.5 !== isInk) return;
      pieces[at] = count;
      stack.push(at);
    };
    for (let at = stack.pop(); at !== undefined; at = stack.pop()) {
      if (at > 0) visit(at - 1);
      if (at >= side) visit(at - side);
      if (at < alpha.length - 1) visit(at + 1);
      if (at < alpha.length - side) visit(at + side);
    }
  }
  return pieces;
}

/** Premultiplied colours and alpha, from a function of each pixel. */
function layer(side: number, paint: (at: number, set: (colour: Colour, alpha: number) => void) => void): Float32Array {
  const pixels = new Float32Array(side * side * 4);
  let to = 0;
  const set = (colour: Colour, alpha: number) => {
    for (let byte = 0; byte < 3; byte++) pixels[to + byte] = pixels[to + byte] * (1 - alpha) + colour[byte] * alpha;
    pixels[to + 3] += (1 - pixels[to + 3]) * alpha;
  };
  for (let at = 0; at < side * side; at++, to += 4) paint(at, set);
  return pixels;
}

/** Makes a plain icon look like those of older desktops: coloured, outlined and glossy. */
function colourise(alpha: Float32Array, side: number, random: Random): Float32Array {
  const pieces = piecesOf(alpha, side);
  const [main, paper, outline] = [random.colour(20, 240), random.colour(170, 255, 120), random.colour(0, 130, 90)];
  const [varied, gloss] = [random.chance(0.5), random.between(0, 0.7)];
  const inks = Array.from({ length: 8 }, () => (varied && random.chance(0.5) ? random.colour(20, 240) : main));
  const papers = inks.map(() => (varied && random.chance(0.4) ? random.colour(110, 255) : paper));
  const core = random.chance(0.6) ? weighted(weighted(alpha, side, -1), side, -1) : alpha;
  const white: Colour = [255, 255, 255];
  return layer(side, (at, set) => {
    if (pieces[at] !== 1) set(papers[pieces[at] % 8], 1);
    if (!alpha[at]) return;
    set(core === alpha ? inks[pieces[at] % 8] : outline, alpha[at]);
    set(inks[pieces[at] % 8], core[at]);
    set(white, core[at] * gloss * (1 - at / alpha.length));
  });
}

export interface Look {
  coloured: boolean;
  /** Whether it may stand at any angle, as a tool does. */
  rotates: boolean;
  /** Whether it is on a button with a face of its own. */
  framed: boolean;
}

function dressed(master: Master, { coloured }: Look, ink: Colour, random: Random): Float32Array {
  const { side, data } = master;
  if (coloured) {
    const [order, colour] = [random.chance(0.5) ? [0, 1, 2] : random.some([0, 1, 2], 3), [0, 0, 0] as Colour];
    return layer(side, (at, set) => {
      for (let byte = 0; byte < 3; byte++) colour[byte] = data[at * 4 + order[byte]];
      set(colour, data[at * 4 + 3] / 255);
    });
  }
  const alpha = random.chance(0.5) ? weighted(alphaOf(master), side, random.between(-0.7, 1)) : alphaOf(master);
  if (random.chance(0.25)) return colourise(alpha, side, random);
  return layer(side, (at, set) => alpha[at] && set(ink, alpha[at]));
}

/** The frame has a margin of background around the picture. */
export function paint(master: Master, look: Look, random: Random): Frame {
  const dark = random.chance(look.coloured ? 0.15 : 0.3);
  const shade = (isDark: boolean) => (isDark ? random.colour(0, 90, 40) : random.colour(205, 255, 20));
  const paper = shade(dark);
  const face = look.framed ? (random.chance(0.5) ? random.colour(30, 220) : shade(dark)) : paper;
  const onDark = face[0] + face[1] + face[2] < 400;
  const ink = random.chance(0.8) ? shade(!onDark) : onDark ? random.colour(130, 255) : random.colour(0, 170);
  const pixels = dressed(master, look, ink, random);

  const { side } = master;
  const size = side < 48 && random.chance(0.6) ? side : random.pick(SIZES);
  const angle = look.rotates && random.chance(0.15) ? random.pick([-1, 1]) * (Math.PI / 4) : 0;
  const half = look.framed ? Math.round(size * random.between(0.75, 1.1)) : 0;
  const width = Math.max(2 * half, angle ? Math.ceil(size * 1.2) : size) + 4;
  const exact = random.chance(0.5);
  const [across, down] = [0, 1].map(() => (side / size) * (exact ? 1 : random.between(1, 1.18)));
  const [middleX, middleY] = [0, 1].map(
    () => ((width - size) >> 1) + size / 2 + (exact ? 0 : random.between(-0.5, 0.5)),
  );
  const [corner, border] = [random.pick([0, 3, 5, half]), random.chance(0.6) ? random.colour(90, 200, 30) : face];
  const taps = size >= side ? (size === side && exact ? 1 : 2) : Math.min(3, Math.ceil(side / size));
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const data = new Uint8Array(width * width * 4);
  for (let y = 0, to = 0; y < width; y++) {
    for (let x = 0; x < width; x++, to += 4) {
      let [red, green, blue, alpha] = [0, 0, 0, 0];
      for (let tap = 0; tap < taps * taps; tap++) {
        const u = x + ((tap % taps) + 0.5) / taps - middleX;
        const v = y + (Math.floor(tap / taps) + 0.5) / taps - middleY;
        const column = Math.floor((u * cos - v * sin) * across + side / 2);
        const row = Math.floor((u * sin + v * cos) * down + side / 2);
        if (column < 0 || row < 0 || column >= side || row >= side) continue;
        const at = (row * side + column) * 4;
        red += pixels[at];
        green += pixels[at + 1];
        blue += pixels[at + 2];
        alpha += pixels[at + 3];
      }
      const beyond = (place: number) => Math.max(0, Math.abs(place + 0.5 - width / 2) - half + corner + 1);
      const outside = half ? Math.hypot(beyond(x), beyond(y)) - corner - 1 : 1;
      const behind = outside > 0 ? paper : outside > -1 ? border : face;
      const count = taps * taps;
      data[to] = (blue + behind[2] * (count - alpha)) / count;
      data[to + 1] = (green + behind[1] * (count - alpha)) / count;
      data[to + 2] = (red + behind[0] * (count - alpha)) / count;
    }
  }
  return { width, height: width, data };
}
