/** Finds the known secrets in the other forms that an app gives them. */
import { mayNameSecret } from "../../protocol/secrets/names.ts";
import { MASK, scrub } from "../../protocol/secrets/text.ts";
import { isCode, isToken } from "../../protocol/secrets/values.ts";
import { fold, typedSecrets } from "./fields.ts";
import { isCommon, without } from "./mask.ts";

/** How much of each secret is searched for a part of it. */
const SEARCHED = 300;
/** Text that could be a secret's part, or its base64 or hex. */
const RUN = /[\w+-]{8,}={0,2}/g;
const BASE64 = /[\w+/-]{8,}={0,2}/g;
/** A value in a query or in JSON, after its name. */
const PAIR = /(?<![\w-])([\w-]{1,60})(=|": ?")(\w{3,14})(?=$|[&#"\s])/g;
/** The keys under which a common word has a meaning of its own, though it is a password too. */
const ORDINARY_KEY =
  /(user|login|account|owner|name|role|group|scope|permission|type|kind|label|title|placeholder|mode|env|tab|page|path|route|slug|layout|class|icon|status|autocomplete|^for|^field(?!s)|\bid|_id)s?$/i;
const UTF8 = new TextDecoder();

let last: [secrets: readonly string[], forms: Derived] | undefined;

/** The forms of some secrets. They are worked out again only when the secrets have changed. */
export function formsOf(secrets: readonly string[]): Derived {
  const isSame = last?.[0].length === secrets.length && last[0].every((it, i) => it === secrets[i]);
  if (!isSame) last = [secrets, new Derived(secrets)];
  return last![1];
}

/** Whether a value is a common word under a key such as `role`, where it is nobody's password. */
export function isOrdinary(value: unknown, keys: readonly unknown[]): boolean {
  if (!/^(string|number)$/.test(typeof value) || !isCommon(String(value))) return false;
  const key = String(keys.findLast((it) => !/^(\d+|value)$/.test(String(it))));
  return (ORDINARY_KEY.test(key) || /[a-z]Ids?$/.test(key)) && !mayNameSecret(key);
}

/** The forms of one set of secrets. */
export class Derived {
  readonly #folded: Set<string>;
  readonly #all: string;
  /** The secrets that are masked only where they are a whole value. */
  readonly #whole: Set<string>;
  /** Each secret, and in both letter cases those that are not found as one run. */
  readonly #spellings: string[];

  constructor(secrets: readonly string[]) {
    const whole = secrets.filter((it) => it.length < 6 || isCommon(it));
    this.#whole = new Set(whole.flatMap((it) => [it, it.toUpperCase()]));
    const broken = secrets.filter((it) => it.length < SEARCHED && !/^[\w+-]{8,}$/.test(it));
    const cased = broken.flatMap((it) => [it.toUpperCase(), it.toLowerCase()]);
    this.#spellings = [...new Set([...secrets, ...cased.filter((it) => /[^a-z]/i.test(it))])];
    const folded = secrets.filter((it) => it.length > 3).map(fold);
    this.#folded = new Set([
      ...secrets.filter((it) => it.length > 3 && !isCommon(it)).map(fold),
      ...folded.map((it) => [...it].reverse().join("")).filter((it) => !whole.includes(it)),
    ]);
    // An address that is a secret has ordinary parts.
    this.#all = folded.filter((it) => !it.includes("://"))
      .map((it) => it.length > SEARCHED ? it.slice(0, SEARCHED) + it.slice(-SEARCHED) : it)
      .join("\n");
  }

  /** Whether a whole value is a secret in another case or spacing, backwards, or a long part of one. */
  has(text: string): boolean {
    return (text.length > 3 && this.#whole.has(text)) || this.#hasAnywhere(text);
  }

  /** The same, for a run inside a text. */
  #hasAnywhere(text: string): boolean {
    if (!this.#all || text.length > 4000) return false;
    const folded = fold(text);
    return this.#folded.has(folded) ||
      (text.length > 7 && this.#all.includes(folded) && isTelling(text));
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
      .replace(BASE64, (run) => run.includes("/") && this.#encodes(run) ? `${MASK}>` : run)
      .replace(RUN, (run) => this.#hasAnywhere(run) || this.#encodes(run) ? `${MASK}>` : run)
      .replace(
        PAIR,
        (pair, name, sign, value) =>
          this.#whole.has(value) && !isOrdinary(value, [name]) ? `${name}${sign}${MASK}>` : pair,
      );
  }

  #maskPlain(text: string): string {
    text = without(this.#spellings, text);
    for (const secret of typedSecrets) {
      // The start of a password may well be an ordinary word.
      const least = Math.max(6, /^[A-Z]?[a-z]{0,12}/.exec(secret)![0].length + 1);
      if (secret.length >= least && !isCommon(secret)) text = withoutStarts(secret, least, text);
    }
    return text;
  }

  /** Whether a run is the base64 or the hex of a text with a secret in it. */
  #encodes(run: string): boolean {
    const plain = decode(run);
    if (!plain) return false;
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

/** A token may hold its user's id, and a short number or a uuid is no secret for that. */
function isTelling(part: string): boolean {
  return isCode(part) && (part.length !== 36 || isToken(part)) && !/^\d{0,11}$/.test(part);
}

/** The text that a run is the hex or the base64 of. Nearly all runs are of none. */
function decode(run: string): string | undefined {
  if (/^[A-Z]?[a-z/_-]*$/.test(run)) return undefined;
  const whole = run.replace(/=+$/, "").replaceAll("-", "+").replaceAll("_", "/");
  const bytes = /^([\da-f]{2})+$/i.test(run.slice(0, 4000))
    ? run.replace(/../g, (hex) => String.fromCharCode(parseInt(hex, 16)))
    : atob(whole.length % 4 === 1 ? whole.slice(0, -1) : whole);
  if (/[^\s -~\x80-\xff]/.test(bytes)) return undefined;
  const text = UTF8.decode(Uint8Array.from(bytes, (it) => it.charCodeAt(0)));
  // `btoa` takes each character for one byte.
  return text.includes("\ufffd") ? bytes : text;
}
