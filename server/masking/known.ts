/** Finds secrets that are known already, whatever stands around them. */
import { isCode, isRandom, isToken } from "../../protocol/secrets/values.ts";

/** A secret. A word or a plain number has other uses, and is told by the `lead` before it. */
export interface Secret {
  value: string;
  lead?: string;
}

/** Where the page, a test runner or a compiler has cut a text short. */
const CUT = /(?=["']?(?:…|\.\.\.))/;

/** Whether a secret is so unlike any word that it can be masked wherever it stands. */
export function isTelling(value: string): boolean {
  return (isCode(value) && !/^\d{0,11}$/.test(value)) || /^[a-z]{12,}$/.test(value);
}

/** Makes a function that puts what `hide` gives in place of each secret, and of each part of one. */
export function hiderOf(
  secrets: Secret[],
  hide: (secret: string) => string,
): (text: string) => string {
  const usable = secrets.filter(({ value }) => value.length < 4000)
    .sort((a, b) => b.value.length - a.value.length);
  if (!usable.length) return (text) => text;
  const whole = new RegExp(usable.map(patternOf).join("|"), "g");
  const joined = usable.map(({ value, lead }) => lead ? "" : `\n${value}`).join("");
  const hidePart = (run: string) =>
    joined.includes(run) && (run.length > 15 || isRandom(run)) ? hide(run) : run;
  const hideStart = (text: string) => {
    const words = text.slice(-200).matchAll(/(?<![a-z\d])(?=([^\n]{4,})$)/gi);
    const start = words.find(([, it]) => joined.includes(`\n${it}`) && !/^[a-z]*$/i.test(it))?.[1];
    return start ? text.slice(0, -start.length) + hide(start) : text;
  };
  return (text) =>
    text.replace(whole, hide).split(CUT)
      .map((piece, index, { length }) => index < length - 1 ? hideStart(piece) : piece).join("")
      .replace(/(?<=["'])[^\s"']{8,}/g, hidePart)
      .replace(/[\w-]{8,}/g, hidePart);
}

function patternOf({ value, lead }: Secret): string {
  const escaped = RegExp.escape(value);
  if (lead) return `${escaped}(?<=${RegExp.escape(lead + value)})(?![a-z\\d])`;
  return isToken(value) ? escaped : `(?<![a-z\\d])${escaped}(?![a-z\\d])`;
}
