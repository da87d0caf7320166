/** Finds the known secrets in the other forms that an app gives them. */
import { MASK, scrub } from "../../protocol/secrets/text.ts";
import { isCode, isToken } from "../../protocol/secrets/values.ts";
import { fold, typedSecrets } from "./fields.ts";
import { without } from "./mask.ts";

/** How much of each secret is searched for a part of it. */
const SEARCHED = 300;
/** Text that could be a secret's part, or its base64 or hex. */
const RUN = /[\w+-]{8,}={0,2}/g;
const BASE64 = /[\w+/-]{8,}={0,2}/g;

/** The forms of one set of secrets. */
export class Derived {
  readonly #folded: Set<string>;
  readonly #all: string;
  /** Each secret, and in both letter cases those that are not found as one run. */
  readonly #spellings: string[];

  constructor(secrets: readonly string[]) {
    const broken = secrets.filter((it) => it.length < SEARCHED && !/^[\w+-]{8,}$/.test(it));
    const cased = broken.flatMap((it) => [it.toUpperCase(), it.toLowerCase()]);
    this.#spellings = [...new Set([...secrets, ...cased.filter((it) => /[^a-z]/i.test(it))])];
    const folded = secrets.filter((it) => it.length > 3).map(fold);
    this.#folded = new Set(folded.flatMap((it) => [it, [...it].reverse().join("")]));
    // An address that is a secret has ordinary parts.
    this.#all = folded.filter((it) => !it.includes("://"))
      .map((it) => it.length > SEARCHED ? it.slice(0, SEARCHED) + it.slice(-SEARCHED) : it)
      .join("\n");
  }

  /** Whether a whole value is a secret in another case or spacing, backwards, or a long part of one. */
  has(text: string): boolean {
    if (!this.#all || text.length > 4000) return false;
    return this.#folded.has(fold(text)) || this.#isPart(text);
  }

  /** Whether an item of a list is the character that a typed secret has at that index. */
  isCharacter(text: string, index: unknown): boolean {
    return text.length === 1 && typedSecrets.values().some((it) => it[Number(index)] === text);
  }

  /** Whether some characters, or their codes, spell the start of a secret. */
  isSpeltBy(items: readonly unknown[]): boolean {
    const text = items.map((it) => typeof it === "number" && it > 9 ? String.fromCharCode(it) : it)
      .map((it) => /^(string|number)$/.test(typeof it) && String(it).length === 1 ? it : "\n")
      .join("");
    const typed = [...typedSecrets].some((secret) => secret.startsWith(text));
    return !text.includes("\n") &&
      (typed ? text.length > 2 : text.length > 5 && this.#all.includes(fold(text)));
  }

  /** A text with each form of each secret masked. */
  mask(text: string): string {
    return this.#maskPlain(text)
      .replace(BASE64, (run) => this.#encodes(run) ? `${MASK}>` : run)
      .replace(RUN, (run) => this.has(run) || this.#encodes(run) ? `${MASK}>` : run);
  }

  #maskPlain(text: string): string {
    text = without(this.#spellings, text);
    for (const secret of typedSecrets) {
      // The start of a password may well be an ordinary word.
      const least = Math.max(6, /^[A-Z]?[a-z]{0,12}/.exec(secret)![0].length + 1);
      if (secret.length >= least) text = withoutStarts(secret, least, text);
    }
    return text;
  }

  #isPart(text: string): boolean {
    // A token may hold its user's id, and a short number or a uuid is no secret for that.
    const telling = text.length > 7 && isCode(text) && (text.length !== 36 || isToken(text));
    return telling && !/^\d{0,11}$/.test(text) && this.#all.includes(fold(text));
  }

  /** Whether a run is the base64 or the hex of a text with a secret in it. */
  #encodes(run: string): boolean {
    const plain = decode(run);
    if (!plain || /[\p{Cc}\ufffd]/u.test(plain.replace(/\s/g, " "))) return false;
    return this.has(plain) || scrub(this.#maskPlain(plain)) !== plain ||
      plain.split(":").some((part) => this.has(part));
  }
}

/**
 * Masks a secret wherever a text has it, or only its start.
 * @param least How many characters make a start.
 */
function withoutStarts(secret: string, least: number, text: string): string {
  let masked = "";
  let done = 0;
  for (let at; (at = text.indexOf(secret.slice(0, least), done)) >= 0;) {
    let length = 0;
    while (length < secret.length && text[at + length] === secret[length]) length++;
    masked += `${text.slice(done, at)}${MASK}>`;
    done = at + length;
  }
  return masked + text.slice(done);
}

function decode(run: string): string | undefined {
  if (/^[A-Z]?[a-z/_-]*$/.test(run)) return undefined;
  const whole = run.replace(/=+$/, "").replaceAll("-", "+").replaceAll("_", "/");
  const bytes = /^([\da-f]{2})+$/i.test(run.slice(0, 4000))
    ? run.match(/../g)!.map((hex) => parseInt(hex, 16))
    : [...atob(whole.length % 4 === 1 ? whole.slice(0, -1) : whole)].map((it) => it.charCodeAt(0));
  return new TextDecoder().decode(Uint8Array.from(bytes));
}
