/** What counts as a secret: by the keys that lead to it, or by its shape. Every tool uses this one rule. */

const SECRET_WORDS =
  / (pass(word|wd|phrase|code)s?|pwd|secrets?|authorization|cookies?|credentials?|jwt|bearer|ssn|cv[cv]|otp|(api|private|access|signing|encryption) ?keys?|session ?id|card ?number|(access|auth|refresh|id|api|csrf|xsrf|session) ?tokens?) /;
/** Scripts with no capitals to split words by. */
const SECRET_ENDINGS = /(비밀번호|패스워드|パスワード|密码|密碼)(확인|確認|确认)?$/;
/** A key that ends in one of these describes a secret, and does not hold it. */
const DESCRIBES =
  / (label|placeholder|errors?|hint|message|title|rules|length|strength|type|name|url|path|policy|consent|banner|count|at|in|status|visible) $/;
/** Keys under which an app keeps what it tells the user about a field. */
const WORDING = /^(error(s|Bag|Message)?|labels?|placeholders?|hints?|rules?)$/;
const DESIGN_TOKEN = / (design|theme|colou?r|css|style|spacing|size|font|ui|syntax) tokens? $/;
const DESIGN_VALUE = /^(--|#[\da-f]{3,8}$|(var|rgba?|hsla?|oklch|calc)\(|[\d.]+(px|r?em|%)$)/i;

/** Whether a text is unlike an ordinary word, so that it can be told wherever it appears. */
export function isDistinctive(text: string): boolean {
  return /^\S{6,4000}$/.test(text) && (text.length > 11 || /[\d!#$%&*+?@^]/.test(text));
}

/** Whether the value at a path is a secret. An item of a list goes by the list's name. */
export function isSecretPath(keys: readonly unknown[], value: unknown): boolean {
  // A component's label, such as `JwtParser#1ab4`, says nothing of what it holds.
  const names = keys.filter((key) => typeof key === "string" && !/^\d+$|#\d\w+$/.test(key));
  const last = names.length - 1;
  return names.some((key, i) => isSecretKey(key, i === last ? value : undefined, names[i - 1])) &&
    !isWording(names as string[], value);
}

/** A field's error, or a translation, speaks of a password without being one. */
function isWording(names: string[], value: unknown): boolean {
  const placed = names[0].startsWith("$i18n") || names.slice(-2).some((name) => WORDING.test(name));
  return placed && typeof value === "string" && !/[a-z]\d|\d[a-z]|[\w-]{24}/i.test(value);
}

/** Whether the value under this key is a secret. `parent` is the key above it. */
export function isSecretKey(key: unknown, value: unknown, parent?: unknown): boolean {
  if (typeof key !== "string" || key.startsWith("--")) return false;
  if (SECRET_ENDINGS.test(key)) return true;
  const name = words(key);
  if (DESCRIBES.test(name)) return false;
  if (SECRET_WORDS.test(name)) return true;
  // The names below have other uses: a bare `token` may be a colour, a length, or a whole theme.
  if (typeof value !== "string" || DESIGN_VALUE.test(value)) return false;
  if (name.endsWith(" pass ")) return true;
  if (parent === "query" && /^(code|key|sig|signature)$/.test(key)) return isDistinctive(value);
  const above = typeof parent === "string" ? words(parent) : "";
  if (/ tokens? $/.test(name)) {
    return !DESIGN_TOKEN.test(name) && !DESIGN_TOKEN.test(above + "token ") &&
      (name.endsWith(" token ") || isDistinctive(value));
  }
  return / tokens? $/.test(above) && /^ (value|raw|access|refresh|id) $/.test(name) &&
    !DESIGN_TOKEN.test(above);
}

/** Whether any value under this key could be a secret. It is a quick test, to spare the whole rule. */
export function mayNameSecret(key: string): boolean {
  return /pass|pwd|secret|auth|cookie|cred|jwt|bearer|ssn|cv[cv]|otp|key|session|card|token|query|[^ -~]/i
    .test(key);
}

/** `refreshToken` and `REFRESH_TOKEN2` both become ` refresh token `. */
function words(key: string): string {
  const split = key.slice(-80).replace(/%5[bd]/gi, " ")
    .replace(/([a-z])([A-Z])|([A-Z])([A-Z][a-z])/g, "$1$3 $2$4");
  return ` ${split.toLowerCase().replace(/[^a-z]+/g, " ").trim()} `;
}

/** A run that can fail to match has a bounded length, so that the time is linear in the text. */
const SECRET_SHAPES =
  /\beyJ([\w-]{6,200}\.[\w-]{2}|[\w-]{200})[\w-]*(\.[\w-]+){0,4}|\bBearer\s+[\w.~+/=-]{6,}|\bBasic [A-Za-z\d+/]{14,}=*|-----BEGIN [A-Z ]*PRIVATE KEY[^]*|\b([sr]k[_-](live|test|proj|ant)[_-]|gh[pousr]_|github_pat_|xox[abp]-)[\w-]{10,}|\bAKIA[A-Z\d]{16}|(?<=:\/\/[^\s/:@]{0,64}:)[^\s/@]+(?=@)/g;
/**
 * What leads up to the value in `?user[token]=…`, `PASSWORD='…'`, `x-api-key: …` and `"tokens":["…`.
 * In JSON that stands inside a JSON string, a quote has backslashes before it.
 */
const NAME =
  /(?<![\w.%[\]-])([\w.%[\]-]{1,60})(?:\\{0,7}["'])?(=| = (?=["'])|: ?)(\[?)(\\{0,7}["'`]|)/g;

/** What stands in for a secret. A write that holds it is refused. */
export const MASK = "<masked";

/**
 * Masks the secrets that stand inside a text.
 * @param found Told of each secret that its name gave away.
 */
export function scrub(text: string, found?: (secret: string) => void): string {
  text = text.replace(SECRET_SHAPES, `${MASK}>`);
  let masked = "";
  let done = 0;
  // Only names are matched, since a harmless value may hold a secret one: `?next=/in?token=…`.
  for (const { 0: all, 1: name, 2: sign, 3: list, 4: quote, index } of text.matchAll(NAME)) {
    const start = index + all.length;
    if (start <= done) continue;
    const inUrl = /[?&#]/.test(text[index - 1] ?? "");
    const bare = sign !== "=" && !quote;
    const valueIn = (rest: string) => valueAt(rest, quote, Boolean(list), bare);
    const head = valueIn(text.slice(start, start + 60));
    if (!head || head.startsWith(MASK) || (bare && isProse(name, head))) continue;
    if (!isSecretKey(name, head.split(/["'\\]/)[0], inUrl ? "query" : undefined)) continue;
    const value = valueIn(text.slice(start));
    found?.(value);
    masked += `${text.slice(done, start)}${MASK}>`;
    done = start + value.length;
  }
  return masked + text.slice(done);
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
