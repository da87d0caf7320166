/**
 * Finds the secrets that stand inside a text, for the page and the server alike. A run that can
 * fail to match has a bounded length, so that the time is linear in the text.
 */
import { isSecretKey, isSecretPath, mayNameSecret } from "./names.ts";
import { isCardNumber, isCode, isDistinctive, isRandom, isToken } from "./values.ts";

/** What stands in for a secret. A write that holds it is refused. */
export const MASK = "<masked";

const SHAPES =
  /\beyJ([\w-]{6,200}\.[\w-]{2}|[\w-]{200})[\w-]*(\.[\w-]+){0,4}|\bBearer\s+[\w.~+/=-]{6,}|\bBasic [A-Za-z\d+/]{14,}=*|-----BEGIN [A-Z ]{0,20}PRIVATE KEY[\w\s+/=\\:,-]*|\b([sr]k[_-](live|test|proj|ant)[_-]|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|whsec_|shpat_|sb_secret_|GOCSPX-|AIza|ya29\.)[\w-]{10,}|\b(sk-|npm_|hf_|SG\.[\w-]{22}\.)[A-Za-z\d]{30}[\w-]*|\bA[KS]IA[A-Z\d]{16}|\$(2[aby]|argon2id?)\$[\w$=,.+/]{20,}|(?<=:\/\/[^\s/:@]{0,64}:)[^\s/@]+(?=@)|(?<=:\/\/)[\w-]{20,200}(?=@)/g;
/** One id in ten passes the check of a card's number, so what is called an id is left alone. */
const CARD =
  /\b[2-6](?<![./#-].|([Ii]d|ID)s?\W{1,5}.)\d{3}([ -]?)\d{4,6}\2\d{4,5}(\2\d{4})?\b(?![.-]\d)/g;
/** What follows `/reset-password/` and its like, with room for a user's id in between. */
const TOKEN_PATH =
  /(password|reset|verif(y|ication)|confirm|activat(e|ion)|invit(e|ation)|magic|(log|sign)-?in|unsubscribe|recover|token|secret|webhooks|services\/T\w+)([-_]?(link|e?mail|account|confirm))?\/([\w-]{1,20}\/)?$/i;
/** A sentence or a tag that names what follows: "Invalid token …". */
const MENTION = /\b((?:token|secret|password|api.?key)(?: is)?[ >]["'`]?)([\w+/=-]{12,})/gi;
/**
 * What leads up to the value in `?user[token]=…`, `PASSWORD='…'`, `x-api-key: …`, `"tokens":["…`,
 * `["token", "…"]` and `key === "…"`. In JSON inside a JSON string, a quote has backslashes before it.
 */
const NAME =
  /(?<![\w.%[\]-])([\w.%[\]-]{1,60})(?:\\{0,7}["'])?( ?[!=]?==? ?(?:ref\()?(?=["'`])|=(?![=>])|: ?|(?<=["']), ?(?=\\{0,7}["']))(\[?)(\\{0,7}["'`]|)/g;

/** How a secret was told: by its own shape, or by a name before its quotes or before the bare value. */
export type Standing = "shape" | "quoted" | "bare";

/**
 * Masks the secrets that stand inside a text.
 * @param found Told of each. What it returns takes the secret's place.
 */
export function scrub(
  text: string,
  found?: (secret: string, standing: Standing) => string | void,
): string {
  const hide = (secret: string, standing: Standing) => found?.(secret, standing) ?? `${MASK}>`;
  text = text.replace(SHAPES, (it) => hide(it, "shape"))
    .replace(CARD, (it) => isCardNumber(it.replace(/\D/g, "")) ? hide(it, "shape") : it)
    .replace(MENTION, (all, name, it) => isToken(it) ? name + hide(it, "bare") : all)
    .replace(
      /(?<=\/)[\w.~=%-]{8,}/g,
      (it, at, all) => TOKEN_PATH.test(textBefore(all, at)) && isRandom(it) ? hide(it, "bare") : it,
    );
  let masked = "";
  let done = 0;
  // Only names are matched, since a harmless value may hold a secret one: `?next=/in?token=…`.
  for (const { 0: all, 1: name, 2: sign, 3: list, 4: quote, index } of text.matchAll(NAME)) {
    const start = index + all.length;
    if (start <= done || !mayNameSecret(textBefore(text, index, 24) + name)) continue;
    const bare = sign !== "=" && !quote;
    const valueIn = (rest: string) => valueAt(rest, quote, Boolean(list), bare);
    const head = valueIn(text.slice(start, start + 60));
    if (!head || head.startsWith(MASK) || (bare && isProse(name, head))) continue;
    if (!isNamed(textBefore(text, index), name, sign, head.split(/["'\\]/)[0])) continue;
    const value = valueIn(text.slice(start));
    const shown = hide(value, quote ? "quoted" : "bare");
    // A value that stays may hold a name too, but a long one is not gone through again.
    if (shown === value && value.length < 200) continue;
    masked += text.slice(done, start) + shown;
    done = start + value.length;
  }
  // An address may hold another, or JSON, with its punctuation encoded once or twice.
  return (masked + text.slice(done)).replace(/[\w.~*!+%-]{12,4000}/g, (run) => {
    if (!run.includes("%")) return run;
    const units = run.match(/%(25)?[2-7][\da-f]|./gi)!;
    const plain = units.map((it) => it[1] ? String.fromCharCode(+`0x${it.slice(-2)}`) : it)
      .join("").replaceAll("%", " ");
    scrub(plain, (secret, standing) => {
      const at = plain.indexOf(secret);
      const spelt = at < 0 ? "" : units.slice(at, at + secret.length).join("");
      if (spelt) run = run.replaceAll(spelt, () => hide(spelt, standing));
    });
    return run;
  });
}

function textBefore(text: string, index: number, length = 50): string {
  return text.slice(Math.max(0, index - length), index);
}

/** Whether a name, with the word before it, makes a secret of a value. */
function isNamed(before: string, name: string, sign: string, value: string): boolean {
  // `:token="…"` in a template is code, and `token.ts:12` is a place.
  if (/(\s|bind|model|update)[:@]$/.test(before)) return false;
  if (/\.([jt]sx?|vue)$/.test(name)) return false;
  const keys = name.split(/[.[\]]|%5[bd]/i).filter(Boolean);
  if (/[?&#]$/.test(before) && keys.length === 1) keys.unshift("query");
  // A list of fields is no pair, and an option's value is no secret.
  if (sign[0] === ",") {
    const last = value.replace(/^(Basic|Token) /, "");
    return /[[(] ?\\*["']$/.test(before) && isCode(last) && isSecretPath(keys, last);
  }
  const neighbour = /([\w-]+)\W{1,9}$/.exec(before)?.[1];
  return isSecretPath(keys, value) || (isCode(value) && isSecretKey(name, value, neighbour));
}

/** The value at the start of a text: the items of a list, a quoted string, a header's value or a word. */
function valueAt(text: string, quote: string, list: boolean, bare: boolean): string {
  const closing = quote.replaceAll("\\", "\\\\");
  const end = list ? `${closing}\\s?\\]` : quote ? `(?<!\\\\)${closing}` : undefined;
  const length = text.search(end ?? (bare ? /[\r\n,}"']/ : /[&#;\s"']/));
  return length < 0 ? text : text.slice(0, length);
}

/** After a colon, words are a sentence: "Invalid password: too short". */
function isProse(name: string, value: string): boolean {
  const [first, second = ""] = value.split(" ");
  if (/^(true|false|null|undefined|[{<].*)$/.test(first)) return true;
  if (isDistinctive(first) || /[-_]|^(cookie|authorization)$/i.test(name)) return false;
  return Boolean(second) || /^[A-Z]/.test(name);
}
