/** Which of the values that are written in a file are secrets, and which are code or wording. */
import { isSecretKey, isSecretPath } from "../../protocol/secrets/names.ts";
import { scrub, type Standing } from "../../protocol/secrets/text.ts";
import { fingerprintOf, isCode, isRandom, isToken } from "../../protocol/secrets/values.ts";
import type { Secret } from "./known.ts";
import { loginsIn, type Named, settingsIn } from "./unquoted.ts";

/** A bracket, or the text between two quotes. Each quote may open one, since a template nests them. */
const PIECE = /[[\]{}]|(["'`])(?=([^"'`\r\n]{6,4000})\1)/g;
/** The key or the variable that a value or a bracket is given to. */
const MEMBER =
  /(?:^|[{,]|\b(?:const|let|var))\s*["']?([\w$.-]+)["']?(?:: ?[\w.]+(?:<[^=]*>)?(?:\[\])? ?=|\s*[:=])\s*(?:[\w.]+\()?$/;
const ATTRIBUTE = /\s:?([\w-]+)=["']?$/;
/** A key that leaves it to its neighbours to say what the value is. */
const NEUTRAL = /^(default|initial|model)?-?(v|val(ue)?|content|text)?$/i;
/** Files in which every text has quotes. */
const SOURCE = /\.(vue|[cm]?[jt]sx?|json[c5]?|py|go|rs|rb|php|java|kt|cs|html?|s?css|less|svg)$/i;
/** Files in which a value needs no quotes. */
const SETTINGS = /(\.(ya?ml|ini|properties|conf|cfg|(ba|z)?sh|mk|[ct]sv)|rc|dockerfile|makefile)$/i;
const TRANSLATION = /[\\/](locales?|i18n|langs?|translations?)[\\/.]|messages[^\\/]*$/i;
/** A placeholder, a call, a member, a variable, a type or a version. */
const EXPRESSION =
  /\$[{(]|\{\w*[{}]|^[$%]\w+%?$|^[<[({/]|^[!\w$.?]+[([<]|^[!(]*[\w$]+([?!]?\.[a-z_$][\w$]*)+\W*$|[;,)`]$|^[~^>=]*\d+\.[\dx]+|^[~^]\d+$|^(workspace|catalog|npm|jsr|file|link|patch|github|git\+\w+):/i;
/** A label, a rule, or the name of a field or of a storage key. */
const WORDING =
  /^[a-z_]*$|\s|[^ -~]|^[\W_]*$|^[:.#@]|^.{0,3}$|^\D*(pass|pwd|token|secret|key|auth|cookie|cred|sess|code)\D*$|required/i;
/** A name under which even a word is a secret, and the words that are none. */
const PASSWORD = /(pass(word|wd)|_pass|pwd|secret)$/i;
const PASSWORD_WORD =
  /^(?!(string|text|number|true|false|null|none|required|optional|undefined|hidden)$|.*(pass|pwd|secret|wort|woord))[a-z]{4,}$/;

/** Whether what stands under a secret's name, or has its shape, is one wherever it is quoted. */
export function isUnmistakable(value: string, standing: Standing): boolean {
  if (standing === "shape") return /\d|[a-z][A-Z].*[a-z][A-Z]/.test(value) && !/\$\{/.test(value);
  const last = value.replace(/^(Basic|Token) /, "");
  return isCode(last) && !EXPRESSION.test(last) && isSecretPath(["password"], last);
}

/**
 * The secrets of a file: by their name or shape, by a name nearby, or because a page holds them.
 * @param fingerprints Those of the page's secrets.
 */
export function secretsIn(path: string, text: string, fingerprints: Set<unknown>): Secret[] {
  const found: Secret[] = [];
  const isSettings = SETTINGS.test(path);
  scrub(text, (value, standing) => {
    const isText = standing !== "bare" || isSettings;
    const isSecret = isUnmistakable(value, standing)
      ? isText || isRandom(value)
      : isText && !EXPRESSION.test(value) && !WORDING.test(value);
    if (isSecret) found.push({ value });
    return value;
  });
  const takesWords = !TRANSLATION.test(path);
  const add = ({ value, index }: Named) => {
    const lead = text.slice(Math.max(0, index - 30), index).split("\n").at(-1)!;
    found.push({ value, lead });
  };
  for (const each of [...loginsIn(text), ...SOURCE.test(path) ? [] : settingsIn(path, text)]) {
    if (isNamedSecret(each, takesWords && isSettings ? 4 : Infinity)) add(each);
  }
  for (const each of literalsIn(text)) {
    const { value, own } = each;
    const parts = fingerprints.size ? [value, ...value.match(/[\w+-]{6,}/g) ?? []] : [];
    for (const part of parts) {
      if (fingerprints.has(fingerprintOf(part))) found.push({ value: part });
    }
    const isSecret = isNamedSecret(each, takesWords && own ? 10 : Infinity) ||
      (NEUTRAL.test(own ?? "") && isNearName(text, each));
    if (isSecret) add(each);
  }
  return found;
}

/** @param wordLength How long a plain word must be to pass for a password. */
function isNamedSecret({ keys, value }: Named, wordLength: number): boolean {
  const own = keys.at(-1) ?? "";
  if (PASSWORD_WORD.test(value)) return value.length >= wordLength && PASSWORD.test(own);
  if (!isCode(value) || EXPRESSION.test(value)) return false;
  // No list is keyed by a constant such as `SERVICE_ROLE_KEY`.
  if (/(?<!PUBLIC|CACHE|STORAGE)_KEY$/.test(own) && /\d/.test(value) && isToken(value)) return true;
  return isSecretPath(keys, value) &&
    (isSecretKey(own, value, keys.at(-2)) || (isRandom(value) && !/[\\[(]/.test(value)));
}

/** Each text in quotes, with the keys of the brackets around it and its own. */
function* literalsIn(text: string): Generator<Named & { own?: string }> {
  const above: (string | undefined)[] = [];
  const ownAt = (index: number) => {
    const line = lineUpTo(text, index);
    return /[:=("']$/.test(line) ? (ATTRIBUTE.exec(line) ?? MEMBER.exec(line))?.[1] : undefined;
  };
  for (const { 0: piece, 2: value, index } of text.matchAll(PIECE)) {
    if (value) {
      const own = ownAt(index);
      const keys = [...above.slice(-4), own].filter((key) => key !== undefined);
      yield { keys, own, value, index: index + 1 };
    } else if ("{[".includes(piece)) above.push(ownAt(index));
    else above.pop();
  }
}

/** Whether a literal with no name of its own shares a line with a secret's, as in `apiKey ?? "…"`. */
function isNearName(text: string, { value, index }: Named): boolean {
  if (!/^[\w+/=.~-]+$/.test(value) || !isToken(value)) return false;
  if (/^sha\d+-/.test(value) || EXPRESSION.test(value)) return false;
  const before = lineUpTo(text, index - 1);
  if (/(\bid|_id|I[dD]|[Hh]ash|\bkey|\bsha)["']? ?[:=]+$/.test(before)) return false;
  const end = index + value.length + 1;
  const after = text.slice(end, end + 60).split("\n")[0];
  // A key that comes later names another value.
  const names = `${before} ${after.replace(/[\w$]+["']?:/g, "")}`.split(/\W+/);
  return names.some((name) => isSecretKey(name, value));
}

/** The end of the last line that has something on it before `index`. */
function lineUpTo(text: string, index: number): string {
  return text.slice(Math.max(0, index - 80), index).trimEnd().split("\n").at(-1)!;
}
