// How a front end asks its supervisor to look at the screen, by itself or after an action.
import type { FailureFields } from "../base/errors.ts";
import type { Box } from "../base/geometry.ts";
import type { Container } from "./containers.ts";
import type { Size } from "./desktop.ts";
import type { FoundElement, Seeks, UnknownArea } from "./elements.ts";
import type { Handlers, Nothing } from "./link.ts";
import type { GuestReply } from "./methods.ts";

/** How a screen is read. It is part of a pixel element's key, so that the element is looked for in the same way again. */
export interface Reading {
  source: "auto" | "a11y" | "vision";
  granularity: "line" | "word";
  boxThreshold: number;
  /** Adds the words that OCR is too unsure of to list. */
  unsure?: boolean;
}

export interface SurveyRequest {
  reading: Reading;
  /** Also finds what matches this and is scrolled out of view. */
  query: string;
  seeks?: Seeks;
  /** False where the front end has no vision, so that only pages and accessibility trees are read. */
  readsPixels: boolean;
  /** Reads the names that fields only draw, even where the reading's source is `a11y`. */
  readsCaptions?: boolean;
  /** Names the controls that have no name by their pictures: for a list, or only if the query needs that. */
  namesIcons?: "listed" | "sought";
  /** Asks what the query's matches lie in, and for the containers that have this text or id. */
  containers?: { text?: string; id?: number; always?: boolean };
}

export type Identified = FoundElement & { id: number };
export type IdentifiedContainer = Container & { id: number };

export interface PixelTiming {
  via: "service" | "in-process";
  queued_ms: number;
  parse_ms: number;
  load_seconds: number;
}

export interface PixelsRead extends PixelTiming {
  elements: Omit<FoundElement, "key" | "center">[];
  /** Set where some of the pixels were left unread. */
  unfinished?: boolean;
  warnings: string[];
}

/** The one list of what is on the screen, in reading order. */
export interface Survey {
  elements: Identified[];
  screen: Size;
  /** Missing where no pixels were needed. */
  pixels?: PixelTiming;
  /** Where something that is not listed may be there all the same. perception/unknown.ts draws the conclusions. */
  unknown: UnknownArea[];
  /** Where browsers show their pages. */
  pages: Box[];
  /** Missing where none were asked for, or the lookup needs none. */
  containers?: IdentifiedContainer[];
  /** The key of the container that the request's id stands for, if that is still there. */
  anchor?: string;
  warnings: string[];
}

/** What a supervisor sends to the front end whose call it is answering. */
export interface FrontEndApi {
  ping(params: Nothing): Nothing;
  /** Who holds the input that the call has been waiting for. It is sent again, with no name, when the wait is over. */
  waiting(params: { heldBy?: string }): Nothing;
  /** The reply of an `act`, sent ahead of its observation. If the instance ends meanwhile, the action still counts. */
  acted(params: { reply: object }): Nothing;
  /** Pixels are read there because vision is heavy, and its settings are the caller's. */
  readPixels(params: Size & { bytes: Uint8Array; areas: Box[]; reading: Reading }): PixelsRead;
  /** A name for each box's picture, or "". The bytes are the pixels of one box after another. */
  nameIcons(params: { boxes: Box[]; bytes: Uint8Array }): { names: string[] };
}

/** A viewer answers this too, so that secrets can be found in its pictures. */
export type ReadPixels = Handlers<FrontEndApi>["readPixels"];

export interface CaptureRequest {
  region?: Box;
  /** Asks for the whole screen as a PNG, shrunk to `longestSide` if it is larger, where that is within `maxBytes`. */
  png?: { longestSide: number; maxBytes: number };
}

export interface Capture extends Size {
  screen: Size;
  /** `raw` is a `Frame`'s pixels. */
  format: "png" | "raw";
  /** Of a PNG: its size over the screen's. */
  scale?: number;
  /** Set where a PNG was made, and passed `maxBytes`. */
  pngTooLarge?: boolean;
  warnings?: string[];
}

/** When the screen counts as settled. The rules are in perception/settle.ts. */
export interface SettleRule {
  /** How long the screen must stay the same. */
  quietMs: number;
  timeoutMs: number;
  /** The share of the pixels that may change all the same. */
  threshold: number;
  /** How many of the last actions' requests must have ended too. Without it, only the pixels count. */
  actions?: number;
  /** Whether a page that says it has nothing left to do is believed at once. */
  trustsIdlePage?: boolean;
  /** Whether to read the active page during the quiet, for the list that follows. */
  readsAhead?: boolean;
}

export interface Settled {
  stable: boolean;
  /** The share of pixels that changed in the last interval. */
  change: number;
  frames: number;
}

/** The parts run in this order, and each is optional. */
export interface ObserveRequest {
  sleepMs?: number;
  settle?: SettleRule;
  survey?: SurveyRequest;
  capture?: CaptureRequest;
  events?: { since?: number; actions?: number };
}

export interface Observed {
  slept?: boolean;
  settled?: boolean;
  survey?: Survey;
  capture?: Capture;
  /** The capture's. */
  bytes?: Uint8Array;
  events?: GuestReply<"events">;
  /** What stopped the waiting or looking. It is no failure of the call: the action before it has happened. */
  failure?: FailureFields;
}
