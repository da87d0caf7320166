/** What counts as a secret: by the words of its key, or by its shape. */

const SECRET_WORDS =
  / (pass(word|wd|phrase|code)s?|pwd|secrets?|authorization|cookies?|credentials?|jwt|bearer|ssn|cv[cv]|otp|(api|private|access|signing|encryption) ?keys?|session ?id|card ?number|(access|auth|refresh|id|api|csrf|xsrf|session) ?tokens?) /;
/** Scripts with no capitals to split words by. */
const SECRET_ENDINGS = /(비밀번호|패스워드|パスワード|密码|密碼)(확인|確認|确认)?$/;
/** A key that ends in one of these describes a secret, and does not hold it. */
const DESCRIBES =
  / (label|placeholder|errors?|hint|message|title|rules|length|strength|type|name|url|path|policy|consent|banner|count|at|in|status|visible) $/;
const DESIGN_TOKEN = / (design|theme|colou?r|css|style|spacing|size|font|ui|syntax) token $/;
const DESIGN_VALUE = /^(--|#[\da-f]{3,8}$|(var|rgba?|hsla?|oklch|calc)\(|[\d.]+(px|r?em|%)$)/i;

/** Whether the value under this key is a secret. `parent` is the key above it. */
export function isSecretKey(key: unknown, value: unknown, parent?: unknown): boolean {
  if (typeof key !== "string" || key.startsWith("--")) return false;
  if (SECRET_ENDINGS.test(key)) return true;
  const name = words(key);
  if (DESCRIBES.test(name)) return false;
  if (SECRET_WORDS.test(name)) return true;
  // A bare `token` may be a design token: a colour, a length, or a whole theme.
  if (typeof value !== "string" || DESIGN_VALUE.test(value)) return false;
  const above = typeof parent === "string" ? words(parent) : "";
  if (name.endsWith(" token ")) {
    return !DESIGN_TOKEN.test(name) && !DESIGN_TOKEN.test(above + "token ");
  }
  return / tokens? $/.test(above) && /^ (value|raw|access|refresh|id) $/.test(name) &&
    !DESIGN_TOKEN.test(above.replace(/s $/, " "));
}

/** `refreshToken` and `REFRESH_TOKEN2` both become ` refresh token `. */
function words(key: string): string {
  const split = key.slice(-80).replace(/([a-z])([A-Z])|([A-Z])([A-Z][a-z])/g, "$1$3 $2$4");
  return ` ${split.toLowerCase().replace(/[^a-z]+/g, " ").trim()} `;
}

/** A run that can fail to match has a bounded length, so that the time is linear in the text. */
const SECRET_SHAPES =
  /\beyJ([\w-]{6,200}\.[\w-]{2}|[\w-]{200})[\w-]*(\.[\w-]+){0,4}|\bBearer\s+[\w.~+/=-]{6,}|\bBasic [A-Za-z\d+/]{14,}=*|-----BEGIN [A-Z ]*PRIVATE KEY[^]*|\b([sr]k[_-](live|test|proj|ant)[_-]|gh[pousr]_|github_pat_|xox[abp]-)[\w-]{10,}|\bAKIA[A-Z\d]{16}|(?<=:\/\/[^\s/:@]{1,64}:)[^\s/@]+(?=@)/g;
/** What leads up to the value in `?token=…`, `PASSWORD="…"` and `"password":"…"`. */
const NAME = /(?:(?<![\w.-])([\w.-]{1,40})=|"([\w-]{1,40})": ?(?=["\d]))("?)/g;

/** What stands in for a secret. A write that holds it is refused. */
export const MASK = "<masked";

/** Masks the secrets that stand inside a text. */
export function scrub(text: string): string {
  text = text.replace(SECRET_SHAPES, `${MASK}>`);
  let masked = "";
  let done = 0;
  // Only names are matched, since a harmless value may hold a secret one: `?next=/in?token=…`.
  for (const { 0: all, 1: param, 2: key, 3: quote, index } of text.matchAll(NAME)) {
    const start = index + all.length;
    const value = (end?: number) =>
      (quote ? /^[^"\\]*(?:\\.[^"\\]*)*/ : /^[^&#;\s"']*/).exec(text.slice(start, end))![0];
    const head = value(start + 40);
    const inUrl = /^[?&#](code|key|sig|signature)$/.test(text[index - 1] + param) && head[15];
    if (start <= done || !head || !(inUrl || isSecretKey(param ?? key, head))) continue;
    masked += `${text.slice(done, start)}${MASK}>`;
    done = start + value().length;
  }
  return masked + text.slice(done);
}
