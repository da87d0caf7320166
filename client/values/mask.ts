import { isSecretPath } from "../../protocol/secrets/names.ts";
import { MASK } from "../../protocol/secrets/text.ts";
import { secretsInFields, typedSecrets } from "./fields.ts";
import { knownSecrets, scrubAndLearn } from "./known_secrets.ts";

/** Hides the secrets in what leaves the page. It is the part of `View` that every page load has. */
export class Mask {
  #inFields?: string[];

  constructor(readonly showSecrets: boolean) {}

  /** Free text, such as a URL or a message, with the secrets in it masked. */
  text(text: string, length = 300): string {
    const [masked] = this.head(text, length);
    return masked.length > length ? `${masked.slice(0, length)}…` : masked;
  }

  /** Whether the value at a path is one that we mask. */
  hides(value: unknown, keys: readonly unknown[]): boolean {
    if (this.showSecrets || value === "" || !/^(string|number|bigint)$/.test(typeof value)) {
      return false;
    }
    if (isSecretPath(keys, value)) return true;
    // A CVC is typed as a text, and the same number elsewhere is a count or a price.
    return (typeof value === "string" || Number(value) > 999) &&
      this.secrets().includes(String(value));
  }

  /** The values that are secrets under any name. */
  protected secrets(): string[] {
    return [...knownSecrets, ...typedSecrets, ...this.#inFields ??= secretsInFields(document)];
  }

  /** A text without the values that are secrets under any name. */
  protected withoutKnown(text: string): string {
    return without(this.secrets(), text);
  }

  /**
   * At least `length` characters of a text as it is once masked, and how many were not looked at.
   * The end of what is looked at may split a secret, so it is kept well clear of what is shown.
   */
  protected head(whole: string, length: number): [masked: string, unseen: number] {
    for (let end = length + 4096;; end *= 2) {
      const part = whole.slice(0, end);
      const masked = this.showSecrets ? part : scrubAndLearn(this.withoutKnown(part));
      const unseen = Math.max(0, whole.length - end);
      if (!unseen || masked.length > length + 2048) return [masked, unseen];
    }
  }
}

/**
 * Whether a secret is a word such as `admin`, or a number such as `123456`. To mask it in labels
 * and paths would make them unreadable, and would tell what it is.
 */
export function isCommon(secret: string): boolean {
  return /^([A-Z]?[a-z]{1,13}|(\d)\2+)$/.test(secret) || "01234567890".includes(secret);
}

/** A text with each of these secrets masked, as it is and as a URL, a form or JSON would spell it. */
export function without(secrets: readonly string[], text: string): string {
  const encoded = /[%+\\]/.test(text);
  for (const secret of secrets) {
    if (secret.length < 6 || secret.length > text.length || isCommon(secret)) continue;
    text = text.replaceAll(secret, `${MASK}>`);
    if (!encoded) continue;
    const spellings = [
      encodeURIComponent(secret.toWellFormed()),
      encodeURI(secret.toWellFormed()),
      String(new URLSearchParams({ "": secret })).slice(1),
      JSON.stringify(secret).slice(1, -1),
    ];
    for (const spelling of spellings) text = text.replaceAll(spelling, `${MASK}>`);
  }
  return text;
}
