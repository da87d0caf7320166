/** Characters that look like others, or like nothing. */

const NAMES: Record<string, string> = {
  "": "ended",
  "\n": "a line break",
  "\t": "a tab",
  " ": "a space",
  "\u00a0": "a no-break space (U+00A0)",
  "\u200b": "a zero-width space (U+200B)",
  "\ufeff": "a byte order mark (U+FEFF)",
};

/** The character at an offset, in words that tell it from those that it looks like. */
export function characterAt(text: string, at: number): string {
  const rest = text.slice(at, at + 32);
  if (/^\\[nrt]/.test(rest)) return `a backslash and '${rest[1]}'`;
  const [{ segment = "" } = {}] = new Intl.Segmenter().segment(rest);
  if (segment in NAMES) return NAMES[segment];
  if (/^[!-~]$/.test(segment)) return `'${segment}'`;
  const codes = [...segment].map((character) =>
    `U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}`
  );
  return `'${segment.toWellFormed()}' (${codes.join(" ")})`;
}

/** A parser's message, with the character that it stopped at if the line would not show that. */
export function namingUnseen(message: string, text: string, at: number): string {
  const isUnseen = /^(?![ \t\n])[\p{Z}\p{Cc}\p{Cf}]/u.test(text.slice(at, at + 2));
  return isUnseen ? `${message.trimEnd()}: ${characterAt(text, at)}` : message;
}

/** The text as it is, then with its accents and Hangul composed and decomposed, where that differs. */
export function normalForms(text: string): string[] {
  return [...new Set([text, text.normalize("NFC"), text.normalize("NFD")])];
}
