/** Which names hold a secret. The weaker a name, the more its value must look like one. */
import { isCode, isDistinctive, isRandom, isToken } from "./values.ts";

/** All that lies under one of these is a secret. */
const SECRET =
  / (pass(wor[dt]|wd|phrase|code)s?|pwd|secrets?|authorization|cookies?|credentials?|jwt|bearer|ssn|cv[cv]|otp|(api|priv(ate)?|access|signing|encryption) ?keys?|session ?id|(card|cc) ?num(ber)?|(recovery|backup|security|verification|one time) ?codes?|(seed|recovery) phrase|security answers?|(access|auth|refresh|id|api|csrf|xsrf|session) ?tokens?) /;
/** The same in other languages, some of which have no capitals to split words by. */
const SECRET_ENDINGS =
  /(비밀번호|패스워드|パスワード|密[码碼钥]|口令|пароль|contraseña|\bsenha|kennwort|wachtwoord|mot.?de.?passe)(.?확인|確認|确认)?[\s:：*]*$/i;
/** A key that ends in one of these describes a secret, and does not hold it. */
const DESCRIBES =
  / (label|placeholder|errors?|hint|message|title|rules|length|strength|type|name|url|path|policy|consent|banner|count|at|(?<!(sign|log) )in|status|visible|mode|icon|expiry|timeout|step|tab) $/;
const ID = /(?<! session) (uu)?ids? $/;
/** A key that says little without the one above it: `card.number`, `pin.value`. */
const VAGUE = /^(keys?|codes?|number|id|access|refresh|(value|raw))$/;
/** Keys under which an app keeps what it tells the user about a field. */
const WORDING = /^(error(s|Bag|Message)?|labels?|placeholders?|hints?|rules?)$/;
const DESIGN_TOKEN = / (design|theme|colou?r|css|style|spacing|size|font|ui|syntax) tokens? $/;
const DESIGN_VALUE = /^(--|#[\da-f]{3,8}$|(var|rgba?|hsla?|oklch|calc)\(|[\d.]+(px|r?em|%)$)/i;
/** An option of `fetch`, a date, an icon, a rule of validation, and a sentence about a password. */
const HARMLESS =
  /^(include|omit|same-origin|(mdi|fa|i-[a-z]+)[:-][a-z:-]+|required(\|.+)?|[A-Z][a-z]+ ([a-z]+ )*[Pp]assword\b\D*)$|^\d{4}-\d\d-\d\dT/;

/** Names that have other uses, each with the test of its value. The first that fits decides. */
const AMBIGUOUS: [name: RegExp, isSecret: (value: string) => boolean][] = [
  [
    / (pin|pin ?code|csc|totp|(sms|mfa|fa|totp) codes?) $/,
    (it) => /^\d{4,}$/.test(it) || isCode(it),
  ],
  [/ (cards? (number|no)|(credit|debit) card) $/, (it) => /^[\d -]{8,}$/.test(it)],
  [/ mnemonic $/, (it) => it.includes(" ")],
  [
    / (pass( wd| word)?|pw|token( access| refresh)?) $/,
    (it) => !/^([\d.]{0,3}|[A-Z]{3,5})$/.test(it),
  ],
  [/ tokens( access| refresh| id)? $/, isDistinctive],
  [
    / (auth|session|licen[cs]e|master|app|client|consumer|subscription|service|role|admin|shared|stream|product|activation|recovery|reset|invite|hmac|aes|ssh) ?keys? $| (auth|access|reset|activation|oob) codes? $/,
    isCode,
  ],
  [
    / (o?auth( access| refresh)?|session|sid|\w*sess(ion)? ?id|sig|signature|hmac|[cx]srf|\w+token|token id|licen[cs]e|code verifier|saml response) $/,
    isRandom,
  ],
  [/ keys key $/, isToken],
  // Longer than the ids that key a list.
  [
    /(?<!^| (public|cache|query|row|item|node|parent|active|current|object|file|idempotency|\w+ed)) key $/,
    (it) => it.length > 27 && isToken(it),
  ],
];

/** Whether the value at a path is a secret. An item of a list goes by the list's name. */
export function isSecretPath(keys: readonly unknown[], value: unknown): boolean {
  // A component's label, such as `JwtParser#1ab4`, says nothing of what it holds.
  const names = keys.filter((key) => typeof key === "string" && !/^\d+$|#\d\w+$/.test(key));
  return names.length > 0 && isSecretBelow(names as string[], value);
}

function isSecretBelow(names: string[], value: unknown): boolean {
  const own = isSecretKey(names.at(-1), value, names.at(-2));
  if (!own && !names.some((name) => isSecretKey(name))) return false;
  const last = words(names.at(-1)!);
  if (HARMLESS.test(String(value)) || (!own && ID.test(last))) return false;
  // A field's error, or a translation, speaks of a password without being one.
  const isWording = names[0].startsWith("$i18n") || DESCRIBES.test(last) ||
    names.slice(-2).some((name) => WORDING.test(name));
  return !isWording || /[a-z]\d|\d[a-z]|[\w-]{24}|\d{4}/i.test(String(value));
}

/** Whether the value under this key is a secret. `parent` is the key above it. */
export function isSecretKey(key: unknown, value?: unknown, parent = ""): boolean {
  if (typeof key !== "string" || key.startsWith("--") || !mayNameSecret(key + parent)) return false;
  if (SECRET_ENDINGS.test(key.slice(-80))) return true;
  const own = words(key);
  if (DESCRIBES.test(own)) return false;
  if (SECRET.test(own) && !ID.test(own)) return true;
  const text = typeof value === "number" && value > 999 ? String(value) : value;
  // A bare `token` may be a colour, a length, or a whole theme.
  if (typeof text !== "string" || DESIGN_VALUE.test(text)) return false;
  if (parent === "query" && /^(code|key|ticket|sig|signature)$/.test(key)) return isCode(text);
  const above = words(parent);
  const [vague, isWrapper] = VAGUE.exec(key)?.slice(1) ?? [];
  const name = isWrapper ? above : vague ? above + own.slice(1) : own;
  if (DESIGN_TOKEN.test(name) || DESIGN_TOKEN.test(above + own.slice(1))) return false;
  if (SECRET.test(name) && (isWrapper ? !DESCRIBES.test(name) : !SECRET.test(above))) {
    // `session.id` is as often a talk's or a chat's.
    return key === "id" ? isToken(text) : !ID.test(name);
  }
  const index = AMBIGUOUS.findIndex(([pattern]) => pattern.test(name));
  // `rows[0].key` is a row's, however it looks.
  if (index < 0 || (vague && !isWrapper && index === AMBIGUOUS.length - 1)) return false;
  return (text === value || index < 2) && AMBIGUOUS[index][1](text);
}

/** Whether any value under this key could be a secret. It is a quick test, to spare the whole rule. */
export function mayNameSecret(key: string): boolean {
  return /pass|pw|sec[ru]|auth|cookie|cred|jwt|bearer|ssn|cv[cv]|csc|otp|key|sess|card|cc.?n|token|query|ticket|pin|code|phrase|mnem|si[dg]|hmac|srf|licen|saml|senha|wo+r[dt]|[^\s!-~]/i
    .test(key);
}

/** `refreshToken` and `REFRESH_TOKEN2` both become ` refresh token `. */
function words(key: string): string {
  const split = key.slice(-80).replace(/([a-z])([A-Z])|([A-Z])([A-Z][a-z])/g, "$1$3 $2$4");
  return ` ${split.toLowerCase().replace(/[^a-z]+/g, " ").trim()} `;
}
