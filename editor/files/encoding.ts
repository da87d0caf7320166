/** Which encoding a file is in, and text to and from its bytes. */
import { Buffer, isAscii, isUtf8 } from "node:buffer";
import { EditorError, UnreadableError } from "../error.ts";

/** Names in common use that the Encoding Standard does not list. */
const ALIASES: Record<string, string> = {
  "cp949": "euc-kr",
  "uhc": "euc-kr",
  "cp932": "shift_jis",
  "cp936": "gbk",
  "cp950": "big5",
  "latin-1": "windows-1252",
  "utf-8-sig": "utf-8",
  "utf16le": "utf-16le",
  "utf16be": "utf-16be",
};
/**
 * Encodings that the Encoding Standard reads as a Windows superset, though Python and iconv do not.
 * Beyond ASCII, no byte of their own characters is below `floor`.
 */
const SUBSETS = [
  { name: "ascii", labels: /^(us-)?ascii$/, floor: 0x100 },
  { name: "iso-8859-1", labels: /^(iso-?8859-?1|l(atin-?)?1)$/, floor: 0xa0 },
  { name: "iso-8859-9", labels: /^(iso-?8859-?9|l(atin)?5)$/, floor: 0xa0 },
  { name: "iso-8859-11", labels: /^(iso-?8859-?11|tis-620)$/, floor: 0xa0 },
  { name: "euc-kr", labels: /^euc-kr$/, floor: 0xa1 },
  { name: "gb2312", labels: /^gb-?2312$/, floor: 0xa1 },
];
const STATEFUL = new Set(["iso-2022-jp", "x-user-defined"]);
const DOUBLE_BYTE = new Set(["euc-kr", "shift_jis", "gbk", "gb18030", "big5", "euc-jp"]);
const MARKS: [label: string, mark: number[]][] = [
  ["utf-32", [0xff, 0xfe, 0, 0]],
  ["utf-32", [0, 0, 0xfe, 0xff]],
  ["utf-8", [0xef, 0xbb, 0xbf]],
  ["utf-16le", [0xff, 0xfe]],
  ["utf-16be", [0xfe, 0xff]],
];

/** A text encoding, and whether the file is known to be in it. */
export class Encoding {
  /** The name that replies use. */
  readonly name: string;
  /** False for a guess. Then only ASCII may be written, which is the same in every candidate. */
  readonly certain: boolean;
  /** Bytes in a code unit. */
  readonly width: 1 | 2;
  /** Whether a character's later bytes can look like other characters, ASCII included. */
  readonly overlaps: boolean;
  readonly #decoder: TextDecoder;
  /** Set for one of the {@linkcode SUBSETS}, which is read as its superset but not written so. */
  readonly #floor: number | undefined;

  constructor(label: string, certain = true) {
    const key = label.trim().toLowerCase().replaceAll("_", "-");
    try {
      this.#decoder = new TextDecoder(ALIASES[key] ?? key, { ignoreBOM: true });
      if (STATEFUL.has(this.#decoder.encoding)) throw new RangeError();
    } catch {
      throw new EditorError(
        `The encoding '${label}' is not supported. Use utf-8, utf-16le, utf-16be, cp949, ` +
          "shift_jis, gbk, big5, euc-jp, windows-1252 or another single-byte one.",
      );
    }
    const { encoding } = this.#decoder;
    const subset = SUBSETS.find(({ labels }) => labels.test(key));
    this.name = subset?.name ?? (encoding === "euc-kr" ? "cp949" : encoding);
    this.#floor = subset?.floor;
    this.certain = certain;
    this.width = encoding.startsWith("utf-16") ? 2 : 1;
    this.overlaps = DOUBLE_BYTE.has(encoding);
  }

  /** Bytes that are not valid show as U+FFFD. */
  decode(bytes: Uint8Array): string {
    return this.#decoder.decode(bytes);
  }

  /** The bytes of ASCII text, such as a line ending. */
  ascii(text: string): Uint8Array {
    return this.width === 2 ? this.#utf16(text) : new TextEncoder().encode(text);
  }

  /** The bytes that read back as exactly `text`, or undefined if there are none. */
  async tryEncode(text: string): Promise<Uint8Array | undefined> {
    if (!text.isWellFormed()) return undefined;
    if (this.width === 2 || this.name === "utf-8" || isAsciiText(text)) return this.ascii(text);
    const { default: iconv } = await import("iconv-lite");
    const { encoding } = this.#decoder;
    if (!iconv.encodingExists(encoding)) return undefined;
    const bytes = new Uint8Array(iconv.encode(text, encoding));
    return this.decode(bytes) === text ? bytes : undefined;
  }

  /** The bytes to write for `text`. Throws rather than write anything else. */
  async encode(text: string): Promise<Uint8Array> {
    if (!text.isWellFormed()) {
      throw new EditorError("The new text holds a lone surrogate, which no file can store.");
    }
    if (text.includes("\0")) {
      throw new EditorError("The new text holds a NUL character, which would make a binary file.");
    }
    if (!this.certain && !isAsciiText(text)) {
      throw new EditorError(
        `The file's encoding is in doubt (it may be ${this.name}), so only ASCII can be written. ` +
          "Call set_file with encoding, then repeat the edit.",
      );
    }
    const bytes = await this.tryEncode(text);
    const floor = this.#floor;
    if (bytes && !floor) return bytes;
    for (const character of new Set(text.match(/\P{ASCII}/gu))) {
      if ((await this.tryEncode(character))?.every((byte) => byte >= (floor ?? 0))) continue;
      const code = character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0");
      throw new EditorError(
        `The file is in ${this.name}, which cannot hold '${character}' (U+${code}).`,
      );
    }
    if (bytes) return bytes;
    throw new EditorError(`The file is in ${this.name}, which cannot hold the new text.`);
  }

  /** In an encoding that {@linkcode overlaps}: the bytes to step over, given the first of them. */
  stride(byte: number): number {
    if (this.name === "shift_jis") return byte > 0x80 && (byte < 0xa0 || byte >= 0xe0) ? 2 : 1;
    if (this.name === "euc-jp" && byte === 0x8f) return 3;
    return byte > 0x80 ? 2 : 1;
  }

  #utf16(text: string): Uint8Array {
    const bytes = Buffer.from(text, "utf16le");
    return new Uint8Array(this.name === "utf-16be" ? bytes.swap16() : bytes);
  }
}

/**
 * The encoding of a file, and the length of its byte order mark. A mark outranks `named`, which
 * outranks the bytes.
 */
export async function detectEncoding(
  bytes: Uint8Array,
  named?: Encoding,
): Promise<{ encoding: Encoding; markLength: number }> {
  const marked = MARKS.find(([, mark]) => mark.every((byte, i) => bytes[i] === byte));
  if (marked?.[0] === "utf-32") {
    throw new UnreadableError("The file is in utf-32, which is not supported. Convert it first.");
  }
  if (marked) {
    const encoding = new Encoding(marked[0]);
    return { encoding, markLength: marked[1].length };
  }
  if (named) return { encoding: named, markLength: 0 };
  const declared = declaredEncoding(bytes);
  if (isAscii(bytes)) return { encoding: declared ?? new Encoding("utf-8"), markLength: 0 };
  if (isUtf8(bytes)) return { encoding: new Encoding("utf-8"), markLength: 0 };
  if (declared && declared.name !== "utf-8") return { encoding: declared, markLength: 0 };
  const { guessEncoding } = await import("./encoding_guess.ts");
  const { label, certain } = guessEncoding(bytes);
  return { encoding: new Encoding(label, certain), markLength: 0 };
}

/** Whether the bytes are UTF-8 beyond ASCII, which text in another encoding almost never is. */
export function isWideUtf8(bytes: Uint8Array): boolean {
  return !isAscii(bytes) && isUtf8(bytes);
}

/** For bytes that cannot be read: advice, if they look like UTF-16 without a byte order mark. */
export function unmarkedUtf16(bytes: Uint8Array): string {
  const zeros = [0, 0];
  for (const [i, byte] of bytes.subarray(0, 8192).entries()) if (byte === 0) zeros[i % 2]++;
  const [even, odd] = zeros;
  if (bytes.length % 2 !== 0 || Math.max(even, odd) <= 3 * Math.min(even, odd)) return "";
  return " It may be UTF-16 without a byte order mark: if so, call set_file with encoding " +
    `${odd > even ? "utf-16le" : "utf-16be"}.`;
}

/** The `coding:` comment of Python and Ruby. */
function declaredEncoding(bytes: Uint8Array): Encoding | undefined {
  const head = String.fromCharCode(...bytes.subarray(0, 256));
  const label = head.match(/^(?:.*\r?\n)?[ \t]*#.*?coding[:=][ \t]*([-\w.]+)/)?.[1];
  if (!label || label.toLowerCase().includes("ascii")) return undefined;
  try {
    const encoding = new Encoding(label);
    return encoding.width === 1 ? encoding : undefined;
  } catch {
    return undefined;
  }
}

function isAsciiText(text: string): boolean {
  return !/\P{ASCII}/u.test(text);
}
