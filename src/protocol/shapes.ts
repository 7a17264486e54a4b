// Schemas that many replies share. They use zod's small build, since the supervisor and the guest load them.
import * as z from "zod/mini";

export const point = z.tuple([z.number(), z.number()]);
export const box = z.tuple([z.number(), z.number(), z.number(), z.number()]);
export const count = z.int().check(z.minimum(0));
export const size = z.object({ width: count, height: count });
export const warnings = z.array(z.string());
export const nothing = z.object({});
/** Only as a reply's own field `bytes`, which travels raw beside the JSON. */
export const bytes = z.custom<Uint8Array>((value) => value instanceof Uint8Array);
