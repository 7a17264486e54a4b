// The secrets that an instance masks must outlive its supervisor, and some may not be stored. So they are stored
// encrypted, and only the guest keeps the key: neither has them alone, and they are lost with the guest.
import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";

const CIPHER = "aes-256-gcm";

export const newKey = (): string => randomBytes(32).toString("hex");

export function seal(key: string, value: object): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv(CIPHER, Buffer.from(key, "hex"), nonce);
  const data = Buffer.concat([cipher.update(JSON.stringify(value)), cipher.final()]);
  return [nonce, data, cipher.getAuthTag()].map((part) => part.toString("base64")).join(" ");
}

/** Throws where the key is wrong. */
export function unseal<Value>(key: string, sealed: string): Value {
  const [nonce = "", data = "", tag = ""] = sealed.split(" ");
  const cipher = createDecipheriv(CIPHER, Buffer.from(key, "hex"), Buffer.from(nonce, "base64"));
  cipher.setAuthTag(Buffer.from(tag, "base64"));
  return JSON.parse(Buffer.concat([cipher.update(Buffer.from(data, "base64")), cipher.final()]).toString());
}
