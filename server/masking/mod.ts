/** Masks the text that never passed through a page, and takes its placeholders back in an edit. */
import { EditorError, type FileMasking } from "../../editor/mod.ts";
import { MASK, scrub } from "../../protocol/secrets/text.ts";
import { fingerprintOf, isCode, isRandom, isToken } from "../../protocol/secrets/values.ts";
import { isUnmistakable, secretsIn } from "./literals.ts";

/** Stands for one secret of a file. The page's own placeholders stand for none in particular. */
const PLACEHOLDER = /<masked:[\da-f]{4,}>/g;

const MAX_KEPT = 2000;
/** The keys of a reply that name a file, which the next call must be able to name too. */
const PATH_KEYS = /^(file|path|filepath|filenames|current_file_path)$/;

/** What one session has learnt of secrets, from the files that it has read and from its pages. */
export class Masking implements FileMasking {
  /** Each secret under its placeholder. */
  readonly #issued = new Map<string, string>();
  readonly #secrets = new Set<string>();
  readonly #fingerprints = new Set<unknown>();
  /** The digests of the paragraphs that need not be searched again. */
  readonly #searched = new Set<number>();
  #index?: { whole: RegExp; joined: string };

  /** Learns the secrets of a file that a reply may quote. */
  learn(path: string, text: string): void {
    // After an edit, only the paragraph that changed is new.
    for (const paragraph of text.split(/\n\r?\n(?![\w+/]{60})/)) {
      const digest = fingerprintOf(path + paragraph);
      if (this.#searched.has(digest)) continue;
      keep(this.#searched, digest);
      for (const secret of secretsIn(path, paragraph, this.#fingerprints)) this.#add(secret);
    }
  }

  /** Notes the secrets that a page holds. */
  learnFingerprints(fingerprints: unknown): void {
    if (!Array.isArray(fingerprints)) return;
    for (const each of fingerprints.slice(0, MAX_KEPT)) {
      if (typeof each !== "number" || this.#fingerprints.has(each)) continue;
      keep(this.#fingerprints, each);
      this.#searched.clear();
    }
  }

  /** A text with a placeholder for each secret. */
  mask(text: string): string {
    const { whole, joined } = this.#index ??= indexOf([...this.#secrets]);
    const hide = (secret: string) => this.#placeholderOf(secret);
    // A quotation may be cut in the middle of a secret.
    const hidePart = (run: string) => joined.includes(run) && isRandom(run) ? hide(run) : run;
    if (joined) text = text.replace(whole, hide).replace(/[\w-]{8,}/g, hidePart);
    return scrub(text, (value, standing) => {
      const isSecret = this.#secrets.has(value) || isUnmistakable(value, standing);
      return isSecret && !value.includes(MASK) ? hide(value) : value;
    });
  }

  /** As {@linkcode mask}, for each text in a JSON text. */
  maskJson(json: string): string {
    return JSON.stringify(JSON.parse(json), (key, value) => {
      return typeof value === "string" && !PATH_KEYS.test(key) ? this.mask(value) : value;
    });
  }

  /** A text with the secret in place of each placeholder that was given out. */
  unmask(text: string): string {
    return text.replace(PLACEHOLDER, (placeholder) => this.#issued.get(placeholder) ?? placeholder);
  }

  /** As {@linkcode unmask}, for a text that is to be written in place of `replaced`. */
  unmaskEdit(text: string, replaced: string): string {
    const real = this.unmask(text);
    const strays = (real.match(/<masked\b[^<>\n]{0,30}>?/g) ?? [])
      .filter((it) => !replaced.includes(it));
    // An app may have such a text of its own, so long as it takes no secret's place.
    const stray = strays.find((it) => it.match(PLACEHOLDER)) ??
      (strays.length && this.#losesSecret(replaced, real) ? strays[0] : undefined);
    if (stray === undefined) return real;
    throw new EditorError(
      `The new text holds ${stray}, which stands for no secret that is known here, so nothing ` +
        "was written. Read the lines again and copy their placeholder exactly, or leave the " +
        "secret out of the edit.",
    );
  }

  #add(secret: string): void {
    // A private key is quoted line by line.
    const parts = secret.includes("PRIVATE KEY") ? secret.match(/[\w+/=]{16,}/g) ?? [] : [secret];
    for (const part of parts) {
      if (this.#secrets.has(part)) continue;
      this.#index = undefined;
      // What has been forgotten must be found again.
      if (this.#secrets.size === MAX_KEPT) this.#searched.clear();
      keep(this.#secrets, part);
      this.#placeholderOf(part);
    }
  }

  #losesSecret(before: string, after: string): boolean {
    return [...this.#secrets].some((it) => before.includes(it) && !after.includes(it)) ||
      scrub(before) !== before;
  }

  /** The same in every process, and too short to tell even a weak password by. */
  #placeholderOf(secret: string): string {
    let tag = (fingerprintOf(secret) >>> 16).toString(16).padStart(4, "0");
    for (let i = 0; (this.#issued.get(`${MASK}:${tag}>`) ?? secret) !== secret; i++) {
      tag += (fingerprintOf(secret + i) >>> 28).toString(16);
    }
    this.#issued.set(`${MASK}:${tag}>`, secret);
    return `${MASK}:${tag}>`;
  }
}

/** A word or a plain number is masked only beside its name, since it has other uses. */
function indexOf(secrets: string[]): { whole: RegExp; joined: string } {
  const telling = secrets.filter((it) => isCode(it) && !/^\d{0,11}$/.test(it) && it.length < 4000)
    .sort((a, b) => b.length - a.length);
  const patterns = telling.map((it) =>
    isToken(it) ? RegExp.escape(it) : `(?<![a-z\\d])${RegExp.escape(it)}(?![a-z\\d])`
  );
  return { whole: new RegExp(patterns.join("|"), "g"), joined: telling.join("\n") };
}

/** Adds to a set that forgets its oldest item when it is full. */
function keep<T>(items: Set<T>, item: T): void {
  items.delete(item);
  if (items.add(item).size > MAX_KEPT) items.delete(items.values().next().value!);
}
