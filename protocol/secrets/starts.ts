import { MASK } from "./text.ts";

/**
 * Masks a secret wherever a text has it, or only its start.
 * @param least How many characters make a start.
 */
export function withoutStarts(secret: string, least: number, text: string): string {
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
