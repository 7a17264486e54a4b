import { hash } from "node:crypto";

/** What a result is remembered by, so that it is never used for other pixels. */
export const pixelKey = ({ width, data }: { width: number; data: Uint8Array }): string =>
  `${width} ${hash("sha256", data, "base64")}`;
