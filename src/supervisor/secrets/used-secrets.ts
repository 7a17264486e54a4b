import { holdsSecret } from "../../base/content/errors.ts";
import { Failure } from "../../base/errors.ts";
import { Masker, placeholderFor, replaceHits, type SecretValue } from "../../base/secrets/masking.ts";
import { misreadHits } from "../../perception/misread.ts";
import type { Target } from "../../protocol/desktop.ts";
import type { FoundElement } from "../../protocol/elements.ts";

const MAX_VALUES = 100;
/** Older one-time codes have expired. */
const KEPT_CODES = 5;

/** Fields that hold glovebox's own vocabulary, which a secret such as `button` must not break. */
const VOCABULARY = new Set(["type", "source", "states", "state", "kind", "naming", "part", "match", "cause", "code"]);
/** Fields that hold an element's key, which never leaves in a result. */
const KEYS = new Set(["key", "container", "parent", "anchor", "fields"]);

const isOwnWord = (field: string, text: string) =>
  (VOCABULARY.has(field) && /^[a-z-]{1,12}$/.test(text)) || (KEYS.has(field) && /^(dom|atspi|window|row) /.test(text));

export interface SecretsState {
  secrets: SecretValue[];
  codes: string[];
  fields: [key: string, name: string][];
}

/** The secrets that an instance has been given, which are masked in all that leaves it. They are stored only sealed. */
export class UsedSecrets {
  masker = new Masker();
  /** Set while a secret is being typed, since a part of one cannot be recognised. */
  typing: Promise<unknown> | undefined;
  private codes: SecretValue[] = [];
  /** The secret's name, by the key of each field that got one. Such a field may show it in a form of its own. */
  private readonly fields = new Map<string, string>();

  constructor(private readonly onChange = () => {}) {}

  state(): SecretsState {
    return { secrets: this.masker.secrets, codes: this.codes.map(({ value }) => value), fields: [...this.fields] };
  }

  restore({ secrets, codes, fields }: SecretsState): void {
    this.masker = new Masker(secrets);
    this.codes = secrets.filter(({ value }) => codes.includes(value));
    for (const [key, name] of fields) this.fields.set(key, name);
  }

  get any(): boolean {
    return this.masker.secrets.length > 0;
  }

  add(secret: SecretValue, oneTime = false): void {
    const { secrets } = this.masker;
    if (secrets.some(({ value }) => value === secret.value)) {
      // It may have failed to be stored the first time.
      this.onChange();
      return;
    }
    if (secrets.length >= MAX_VALUES)
      throw new Failure(
        "refused",
        `this instance has used ${MAX_VALUES} secrets, the most it can mask`,
        "Launch another.",
      );
    if (oneTime) this.codes.push(secret);
    const expired = this.codes.splice(0, Math.max(0, this.codes.length - KEPT_CODES));
    this.masker = new Masker([...secrets.filter((one) => !expired.includes(one)), secret]);
    this.onChange();
  }

  /** Follows a `fill` of the field with this key. Without a secret's name, the field then holds ordinary text. */
  async during<Reply extends object>(key: string, name: string | undefined, fill: Promise<Reply>): Promise<Reply> {
    if (name === undefined) {
      const reply = await fill;
      if (this.fields.delete(key)) this.onChange();
      return reply;
    }
    this.fields.set(key, name);
    this.typing = Promise.allSettled([fill]);
    try {
      this.onChange();
      const reply = await fill;
      const { fields = [] }: { fields?: string[] } = reply;
      for (const other of fields) this.fields.set(other, name);
      this.onChange();
      return { ...reply, value: undefined };
    } finally {
      this.typing = undefined;
    }
  }

  reply<Reply>(reply: Reply): Reply {
    return this.masker.data(reply, isOwnWord);
  }

  /** Masks the texts of a JSON file. */
  inJson(bytes: Uint8Array): Uint8Array {
    if (!this.any) return bytes;
    return Buffer.from(JSON.stringify(this.masker.data(JSON.parse(new TextDecoder().decode(bytes))), null, 1));
  }

  failure(cause: unknown): unknown {
    return this.any ? Failure.fromFields(this.reply(Failure.from(cause).fields())) : cause;
  }

  /** Hides what the fields that got a secret hold. */
  inFields(elements: FoundElement[]): FoundElement[] {
    if (this.fields.size === 0) return elements;
    return elements.map((element) => {
      const name = element.value && this.fields.get(element.key);
      return name ? { ...element, value: placeholderFor(name) } : element;
    });
  }

  /** A native password field lists no value, even once its eye button has made it show one. */
  mayShowUnlisted({ key, source, value }: FoundElement): boolean {
    return source === "atspi" && value === undefined && this.fields.has(key);
  }

  /** Such a field may show its secret in a form of its own, so it is neither read whole nor searched. */
  requireNoSecretIn({ key, name }: Target): void {
    if (this.fields.has(key)) throw holdsSecret(name);
  }

  /** Masks what OCR has read, in reading order, allowing for its mistakes. */
  inPixels<Element extends { label: string }>(elements: Element[]): Element[] {
    if (!this.any) return elements;
    const labels = elements.map(({ label }) => this.masker.text(label));
    const hits = misreadHits(labels, this.masker.secrets);
    return elements.map((element, at) => {
      const label = replaceHits(labels[at] ?? "", hits[at] ?? []);
      // A line's single words would spell out what its label hides.
      return label === element.label ? element : { ...element, label, wordBoxes: undefined };
    });
  }
}
