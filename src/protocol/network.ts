import type { Nothing } from "./link.ts";

/** The most that one `send` carries. */
export const MAX_PIECE_BYTES = 256 * 1024;

/** A guest's only way out. Each direction has one call under way at a time, so a slow reader slows its writer. */
export interface TunnelApi {
  connect(params: { host: string; port: number }): { id: number };
  /** Without `bytes`, the other end has finished. */
  receive(params: { id: number }): { bytes?: Uint8Array };
  /** Without `bytes`, this end has finished. */
  send(params: { id: number; bytes?: Uint8Array }): Nothing;
  disconnect(params: { id: number }): Nothing;
}

export interface BlockedHost {
  /** With its port, in the form that `allow` takes. */
  host: string;
  reason: "unlisted" | "private";
  /** Whether it is one that browsers ask by themselves. */
  chore: boolean;
  count: number;
  lastMs: number;
}

/**
 * While the person has `pulled` it, nothing is reachable, whatever the rules say. Where it is `unfiltered`, apps can get
 * past the proxy, so glovebox cannot cut it.
 */
export type Cable = "plugged" | "pulled" | "unfiltered";

export interface NetworkState {
  /** False under `display` isolation, where apps have the machine's network. */
  filtered: boolean;
  cable: Cable;
  /** In order: a later one overrides an earlier one. */
  rules: { allow: boolean; host: string }[];
  /** The latest first, less those that have been allowed since. */
  blocked: BlockedHost[];
}

/** These are the person's. No tool calls them. */
export interface NetworkApi {
  network(params: Nothing): NetworkState;
  allow(params: { host: string }): NetworkState;
  deny(params: { host: string }): NetworkState;
  /** Pulling the cable cuts the open connections too. The rules are kept. */
  setCable(params: { pulled: boolean }): NetworkState;
}
