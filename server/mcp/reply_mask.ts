/** The last masking of a reply, for the text that never passed through a page. */
import { isSecretKey } from "../../protocol/secrets/names.ts";
import { withoutStarts } from "../../protocol/secrets/starts.ts";
import { scrub } from "../../protocol/secrets/text.ts";
import { fingerprintOf, isCode, isRandom, isToken } from "../../protocol/secrets/values.ts";

const MAX_FINGERPRINTS = 2000;
/** The text between two quotes on one line. Each quote may open one, since a template nests them. */
const LITERAL = /(["'`])(?=([^"'`\r\n]{4,4000})\1)/g;
/** A label, a rule, a path or a piece of code that stands under a secret's name. */
const NO_SECRET =
  /^[A-Z][a-z]*$|^[^\d\s]*\s\D*$|[^ -~]|^\D*([Pp]ass|[Tt]oken|[Ss]ecret)\D*$|required|\$\{|^\w+(\.\w+)+$/;

/** What one call has learnt of secrets, from the page and from the files that it may quote. */
export class ReplyMask {
  readonly #sources = new Set<string>();
  readonly #fingerprints = new Set<unknown>();

  /** Notes the text of a file that the reply may quote. */
  addSource(text: string): void {
    this.#sources.add(text);
  }

  /** Notes the secrets that a page holds. */
  addFingerprints(fingerprints: unknown): void {
    if (!Array.isArray(fingerprints)) return;
    for (const each of fingerprints.slice(0, MAX_FINGERPRINTS)) this.#fingerprints.add(each);
  }

  /** The text with its secrets masked. */
  apply(text: string): string {
    const written = new Set([...this.#sources].flatMap((source) => this.#secretsIn(source)));
    for (const secret of written) {
      // A quotation may be cut in the middle of one.
      if (isCode(secret)) text = withoutStarts(secret, isToken(secret) ? 10 : Infinity, text);
    }
    // The page has judged its own values by more than is known here, so a word among them stays.
    return scrub(
      text,
      (value) => written.has(value) || isCode(value.replace(/^(Basic|Token) /, "")),
    );
  }

  /** The literals of a file that are secrets: by their name, by a name nearby, or in the page. */
  #secretsIn(source: string): string[] {
    const found: string[] = [];
    const named = new Set<string>();
    scrub(source, (value) => void named.add(value));
    for (const { 2: literal, index } of source.matchAll(LITERAL)) {
      const parts = [literal, ...literal.match(/[\w+-]{6,}/g) ?? []];
      found.push(...parts.filter((part) => this.#fingerprints.has(fingerprintOf(part))));
      const isSecret = named.has(literal)
        ? isRandom(literal) || !NO_SECRET.test(literal)
        : isToken(literal) && isNearName(source, index, literal);
      if (isSecret) found.push(literal);
    }
    return found;
  }
}

/** Whether a literal shares its line with a secret's name, as in `apiKey ?? "…"` or `"…" === token`. */
function isNearName(source: string, index: number, literal: string): boolean {
  const end = index + literal.length + 2;
  const before = source.slice(Math.max(0, index - 80), index).split("\n").at(-1)!;
  const after = source.slice(end, end + 60).split("\n")[0];
  if (/(id|hash|key|class|href|src)["']? ?[:=]+ ?$/.test(before) || /I[dD]\W+$/.test(before)) {
    return false;
  }
  return `${before} ${after}`.split(/\W+/).some((name) => isSecretKey(name, literal));
}
