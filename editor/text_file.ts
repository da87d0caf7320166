/** A file's bytes seen as numbered lines. Only the lines that are asked for are ever decoded. */
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { detectEncoding, type Encoding, unmarkedUtf16 } from "./encoding.ts";
import { UnreadableError } from "./error.ts";

/** Where a line lies, in bytes: its text is `start` to `end`, and its terminator `end` to `next`. */
export interface Line {
  number: number;
  start: number;
  end: number;
  next: number;
}

const LF = 10;
const CR = 13;
/** Bytes searched at a time. Even, so that no UTF-16 unit is split. */
const WINDOW = 65_536;
/** Only every so many lines' offsets are kept, so the index of a file of blank lines is small too. */
const STRIDE = 64;
/** Code units that are quicker to step through than to search. */
const SHORT_LINE = 4096;

/** The SHA-256 of content that comes in pieces. */
export function hashOf(pieces: Iterable<Uint8Array | string>): string {
  const hash = createHash("sha256");
  for (const piece of pieces) hash.update(piece);
  return hash.digest("hex");
}

/** One version of a text file. LF, CRLF and a lone CR each end a line; nothing else does. */
export class TextFile {
  readonly bytes: Uint8Array;
  readonly encoding: Encoding;
  /** Where the text starts: after the byte order mark, if there is one. */
  readonly origin: number;
  readonly lineCount: number;
  /** The offsets of lines 1, 1 + STRIDE, 1 + 2 × STRIDE and so on. */
  readonly #marks: number[];
  /** LF and CR, as `#units` shows them. */
  readonly #breaks: string[];
  #hash: string | undefined;

  /** @throws {UnreadableError} if the bytes are not text. `name` is for that message. */
  static async of(name: string, bytes: Uint8Array, named?: Encoding): Promise<TextFile> {
    const { encoding, markLength } = await detectEncoding(bytes, named);
    return new TextFile(name, bytes, encoding, markLength);
  }

  /** A version of this file with other content, in the same encoding. */
  with(bytes: Uint8Array): TextFile {
    return new TextFile("", bytes, this.encoding, this.origin);
  }

  private constructor(name: string, bytes: Uint8Array, encoding: Encoding, markLength: number) {
    this.bytes = bytes;
    this.encoding = encoding;
    this.origin = markLength;
    this.#marks = [markLength];
    const binary = (why: string) => {
      const advice = encoding.width === 1 ? unmarkedUtf16(bytes) : "";
      return new UnreadableError(`'${name}' is a binary file: ${why}.${advice}`);
    };
    if (bytes.length % encoding.width !== 0) throw binary("its length is odd for UTF-16");
    if (!encoding.certain && controlShare(bytes) > 0.05) {
      throw binary("it is full of control bytes");
    }

    const [lf, cr] = this.#breaks = ["\n", "\r"].map((text) => this.#units(encoding.ascii(text)));
    let terminated = 0;
    let lineStart = markLength;
    for (let from = markLength; from < bytes.length; from += WINDOW) {
      const units = this.#units(bytes.subarray(from, from + WINDOW));
      if (units.includes("\0")) throw binary("it holds NUL bytes");
      let nextLf = units.indexOf(lf);
      let nextCr = units.indexOf(cr);
      while (nextLf >= 0 || nextCr >= 0) {
        const isCr = nextCr >= 0 && (nextLf < 0 || nextCr < nextLf);
        const after = from + ((isCr ? nextCr : nextLf) + 1) * encoding.width;
        if (isCr) nextCr = units.indexOf(cr, nextCr + 1);
        else nextLf = units.indexOf(lf, nextLf + 1);
        if (isCr && this.unitAt(after) === LF) continue;
        lineStart = after;
        if (++terminated % STRIDE === 0) this.#marks.push(after);
      }
    }
    this.lineCount = terminated + (lineStart < bytes.length ? 1 : 0);
  }

  /** Identifies the whole content. */
  get hash(): string {
    return this.#hash ??= hashOf([this.bytes]);
  }

  /** The text between two offsets; by default, all of it. */
  text(start: number = this.origin, end: number = this.bytes.length): string {
    return this.encoding.decode(this.bytes.subarray(start, end));
  }

  /** Line `number`. The line after a final terminator is empty and lies at the end of the file. */
  line(number: number): Line {
    const mark = Math.min(Math.floor((number - 1) / STRIDE), this.#marks.length - 1);
    let line = this.#lineFrom(mark * STRIDE + 1, this.#marks[mark]);
    while (line.number < number) line = this.#lineFrom(line.number + 1, line.next);
    return line;
  }

  /** Those of lines `first` to `last` that exist. */
  *lines(first: number, last: number): Generator<Line> {
    let line: Line | undefined;
    for (let number = Math.max(first, 1); number <= Math.min(last, this.lineCount); number++) {
      yield line = line ? this.#lineFrom(number, line.next) : this.line(number);
    }
  }

  /** The line that holds the byte at `offset`. `hint`, a line at or before it, can save a scan. */
  lineAt(offset: number, hint?: Line): Line {
    let mark = 0;
    for (let high = this.#marks.length - 1; mark < high;) {
      const middle = (mark + high + 1) >> 1;
      if (this.#marks[middle] <= offset) mark = middle;
      else high = middle - 1;
    }
    let line = hint && hint.start >= this.#marks[mark] ? hint : this.line(mark * STRIDE + 1);
    while (line.next <= offset && line.next > line.end) {
      line = this.#lineFrom(line.number + 1, line.next);
    }
    return line;
  }

  /** The code unit at `offset`, or NaN outside the file. */
  unitAt(offset: number): number {
    const { bytes, encoding } = this;
    if (encoding.width === 1) return bytes[offset] ?? NaN;
    const [high, low] = encoding.name === "utf-16be" ? [0, 1] : [1, 0];
    return bytes[offset + high] * 256 + bytes[offset + low];
  }

  /** The length in bytes of the line terminator that starts at `offset`, or 0. */
  terminatorAt(offset: number): number {
    const { width } = this.encoding;
    const unit = this.unitAt(offset);
    if (unit === CR) return this.unitAt(offset + width) === LF ? 2 * width : width;
    return unit === LF ? width : 0;
  }

  /** Every offset where the bytes of `needle` start a character, in order. They may overlap. */
  *offsetsOf(needle: Uint8Array): Generator<number> {
    const { bytes, encoding } = this;
    const wanted = this.#units(needle);
    const step = Math.max(WINDOW, needle.length);
    let boundary = this.origin;
    for (let from = this.origin; from < bytes.length; from += step) {
      const units = this.#units(bytes.subarray(from, from + step + needle.length - encoding.width));
      for (let at = units.indexOf(wanted); at >= 0; at = units.indexOf(wanted, at + 1)) {
        const offset = from + at * encoding.width;
        // In Shift JIS the second byte of 表 is a backslash.
        while (encoding.overlaps && boundary < offset) boundary += encoding.stride(bytes[boundary]);
        if (!encoding.overlaps || boundary === offset) yield offset;
      }
    }
  }

  #lineFrom(number: number, start: number): Line {
    const { bytes, encoding: { width } } = this;
    const isEnd = (unit: number) => unit === LF || unit === CR;
    let end = start;
    for (let left = SHORT_LINE; end < bytes.length && !isEnd(this.unitAt(end)); end += width) {
      if (--left > 0) continue;
      // A long line: skip the windows that it fills.
      for (; end + WINDOW < bytes.length; end += WINDOW) {
        const units = this.#units(bytes.subarray(end + width, end + width + WINDOW));
        if (this.#breaks.some((unit) => units.includes(unit))) break;
      }
      left = Infinity;
    }
    return { number, start, end, next: end + this.terminatorAt(end) };
  }

  /** One character for each code unit, undecoded: V8 searches strings far faster than arrays. */
  #units(bytes: Uint8Array): string {
    return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
      .toString(this.encoding.width === 1 ? "latin1" : "utf16le");
  }
}

/** How much of the first bytes are control characters that text has no use for. */
function controlShare(bytes: Uint8Array): number {
  const head = bytes.subarray(0, 8192);
  const controls = head.filter((byte) => byte < 9 || (byte > 13 && byte < 32 && byte !== 27));
  return controls.length / head.length;
}
