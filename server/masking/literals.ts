/** Which of the values that are written in a file are secrets, and which are code or wording. */
import { isSecretKey } from "../../protocol/secrets/names.ts";
import { scrub, type Standing } from "../../protocol/secrets/text.ts";
import { fingerprintOf, isCode, isRandom, isToken } from "../../protocol/secrets/values.ts";

/** The text between two quotes on one line. Each quote may open one, since a template nests them. */
const LITERAL = /(["'`])(?=([^"'`\r\n]{6,4000})\1)/g;
/** Files in which a value needs no quotes. */
const SETTINGS = /(\.(ya?ml|ini|properties|conf|cfg|(ba|z)?sh)|rc|dockerfile)$/i;
/** A placeholder, a call, a member, a variable, a type or a version. */
const EXPRESSION =
  /\$[{(]|\{\w*[{}]|^[$%]\w+%?$|^[<[({/]|^[!\w$.?]+[([<]|^[!(]*[\w$]+([?!]?\.[a-z_$][\w$]*)+\W*$|[;,)`]$|^[~^]?\d+\.[\dx]+/i;
/** A label, a rule, or the name of a field or of a storage key. */
const WORDING =
  /^[A-Z][a-z]*$|^[A-Z_]+$|\s|[^ -~]|^[\W_]*$|^[:.#@]|^.{0,3}$|^\D*(pass|pwd|token|secret|key|auth|cookie|cred|sess|code)\D*$|required|^(string|text|number|true|false|null|none)$/i;

/** Whether what stands under a secret's name, or has its shape, is one wherever it is quoted. */
export function isUnmistakable(value: string, standing: Standing): boolean {
  if (standing === "shape") return /\d|[a-z][A-Z].*[a-z][A-Z]/.test(value) && !/\$\{/.test(value);
  const last = value.replace(/^(Basic|Token) /, "");
  return isCode(last) && !EXPRESSION.test(last);
}

/**
 * The secrets of a file: by their name or shape, by a name nearby, or because a page holds them.
 * @param fingerprints Those of the page's secrets.
 */
export function secretsIn(path: string, text: string, fingerprints: Set<unknown>): string[] {
  const found: string[] = [];
  const needsQuotes = !SETTINGS.test(path);
  scrub(text, (value, standing) => {
    const isText = standing !== "bare" || !needsQuotes;
    const isSecret = isUnmistakable(value, standing)
      ? isText || isRandom(value)
      : isText && !EXPRESSION.test(value) && !WORDING.test(value);
    if (isSecret) found.push(value);
    return value;
  });
  for (const { 2: literal, index } of text.matchAll(LITERAL)) {
    const parts = fingerprints.size ? [literal, ...literal.match(/[\w+-]{6,}/g) ?? []] : [];
    found.push(...parts.filter((part) => fingerprints.has(fingerprintOf(part))));
    if (/^[\w+/=.~-]+$/.test(literal) && isToken(literal) && isNearName(text, index, literal)) {
      found.push(literal);
    }
  }
  return found;
}

/** Whether a literal follows a secret's name or shares its line, as in `apiKey ?? "…"` and `"…" === token`. */
function isNearName(text: string, index: number, literal: string): boolean {
  const end = index + literal.length + 2;
  const before = text.slice(Math.max(0, index - 80), index).trimEnd().split("\n").at(-1)!;
  const after = text.slice(end, end + 60).split("\n")[0];
  if (/(\bid|_id|I[dD]|[Hh]ash|\bkey|class|href|src)["']? ?[:=]+$/.test(before)) return false;
  if (/^sha\d+-/.test(literal) || EXPRESSION.test(literal)) return false;
  return `${before} ${after}`.split(/\W+/).some((name) => isSecretKey(name, literal));
}
