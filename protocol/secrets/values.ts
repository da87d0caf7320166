/** What a value looks like, whatever its name. */

/** `sessions`, `oauth2Callback`, `EUR`, `2024`: one piece of a name that a person made up. */
const WORD = /^([a-z]{0,20}([A-Z]{1,4}[a-z]{2,16})*[A-Z]{0,4}|[A-Z]{5,20})$/;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
/** A date, an address, a path or a file. */
const ORDINARY = /^\d{4}-\d\d-\d\d|:\/\/|@.+\.|^\.*\/[a-z]*(\/|$)|\.[a-z]{2,4}$/;

/** Whether a text is unlike an ordinary word, so that it can be told wherever it appears. */
export function isDistinctive(text: string): boolean {
  return /^\S{6,4000}$/.test(text) && (text.length > 11 || /[\d!#$%&*+?@^]/.test(text));
}

/** Whether a text looks drawn at random, and not put together from words and small numbers. */
export function isRandom(text: string): boolean {
  if (!/^[!-~]{8,}$/.test(text) || ORDINARY.test(text = text.slice(0, 200))) return false;
  return text.split(/[\W_]/).some((piece) =>
    !/^\d{0,10}$/.test(piece) && !WORD.test(piece.replace(/\d{1,2}/, ""))
  );
}

/** Whether a text is random, or a code such as `ABCD-1234` or `hunter2`. */
export function isCode(text: string): boolean {
  return isRandom(text) ||
    (/^\S{6,200}$/.test(text) && /[\d!#$%&*?^]/.test(text) && !ORDINARY.test(text));
}

/** Whether a text is random, and is not what most apps have for an id. */
export function isToken(text: string): boolean {
  return text.length > 11 && isRandom(text) && !UUID.test(text);
}

/** Whether some digits have the length, the start and the check digit of a payment card's number. */
export function isCardNumber(digits: string): boolean {
  const sum = [...digits].reverse().reduce((sum, digit, index) => {
    return sum + (index % 2 ? (2 * +digit) % 9 || +digit : +digit);
  }, 0);
  return /^(3[0468]\d{12}|3[47]\d{13}|(4\d|5[1-5]|2[2-7]|6[0245]|35)\d{14})$/.test(digits) &&
    sum % 10 === 0;
}

/** A number by which the server knows a secret of the page's in a file, though it is never sent. */
export function fingerprintOf(text: string): number {
  let hash = text.length;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 16777619);
  return hash;
}
