/** Guesses the encoding of bytes that are not UTF-8, with chardet. */
import { Buffer } from "node:buffer";
import { analyse } from "chardet";

/** chardet's names for the encodings that are guessed, and ours. Any other is read as windows-1252. */
const LABELS: Record<string, string> = {
  "EUC-KR": "cp949",
  "Shift_JIS": "shift_jis",
  "EUC-JP": "euc-jp",
  "GB18030": "gbk",
  "Big5": "big5",
  "windows-1251": "windows-1251",
};

const SAMPLE_BYTES = 16_384;
/** chardet's score for an encoding that the bytes merely do not contradict. */
const POSSIBLE = 10;
/** About ten characters. Fewer can look like the common ones of any language. */
const ENOUGH_BYTES = 22;

/** The likeliest encoding, and whether the bytes leave no reasonable doubt. */
export function guessEncoding(bytes: Uint8Array): { label: string; certain: boolean } {
  const sample = sampleOf(bytes);
  if (isDamagedUtf8(sample)) return { label: "utf-8", certain: false };
  // chardet ranks nothing on ten characters or fewer, and a source file often has no more.
  const repeated = Buffer.concat(Array(sample.length < 256 ? 11 : 1).fill(sample));
  const [best, second] = analyse(repeated)
    .filter(({ name, confidence }) => name in LABELS && confidence > POSSIBLE);
  // A single-byte encoding never scores 100, since they all accept each other's text.
  const certain = best?.confidence === 100 && second?.confidence !== 100 &&
    sample.length > ENOUGH_BYTES;
  return { label: best ? LABELS[best.name] : "windows-1252", certain };
}

/** The stretches that are not ASCII, each with the byte on either side. Code would read as English. */
function sampleOf(bytes: Uint8Array): Uint8Array {
  const sample: number[] = [];
  for (let i = 0; i < bytes.length && sample.length < SAMPLE_BYTES; i++) {
    if (bytes[i] > 0x7f || bytes[i - 1] > 0x7f || bytes[i + 1] > 0x7f) sample.push(bytes[i]);
  }
  return Uint8Array.from([...sample, 0x20]);
}

/** A few stray bytes do not make UTF-8 another encoding. */
function isDamagedUtf8(sample: Uint8Array): boolean {
  const characters = new TextDecoder().decode(sample).match(/\P{ASCII}/gu) ?? [];
  return characters.filter((character) => character === "\ufffd").length < characters.length / 4;
}
